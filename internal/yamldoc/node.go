// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package yamldoc reads YAML and JSON files, and writes changes back with the least damage to their text.
//
// Nodes are values here: they hold no aliases, are shared freely, and only a Copy is changed in place.
package yamldoc

import (
	"iter"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// IsMap reports whether n is a mapping. Like every reader here, it accepts nil.
func IsMap(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }

// IsList reports whether n is a sequence.
func IsList(n *yaml.Node) bool { return n != nil && n.Kind == yaml.SequenceNode }

// IsNull reports whether n is absent or null.
func IsNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagNull
}

// Fields yields the keys and values of a mapping.
func Fields(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if !IsMap(n) {
			return
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i], n.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns the elements of a sequence.
func Items(n *yaml.Node) []*yaml.Node {
	if !IsList(n) {
		return nil
	}
	return slices.Clip(n.Content)
}

// Get returns the value at a path of keys, or nil.
func Get(n *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		i := find(n, key)
		if i < 0 {
			return nil
		}
		n = n.Content[i+1]
	}
	return n
}

// Text returns the scalar at a path of keys as it is spelled, or "".
func Text(n *yaml.Node, path ...string) string {
	if n = Get(n, path...); IsNull(n) {
		return ""
	}
	return n.Value
}

// Set returns n with value at the path, making mappings on the way. A nil value removes the field.
// A value that replaces another takes over its comments and style.
func Set(n, value *yaml.Node, path ...string) *yaml.Node {
	if len(path) == 0 {
		return Restore(n, value)
	}
	old := Get(n, path[0])
	if value = Set(old, value, path[1:]...); value == old {
		return n
	}
	if !IsMap(n) {
		n = Restore(n, Map())
	}
	fields := slices.Clone(n.Content)
	switch i := find(n, path[0]); {
	case i < 0:
		fields = append(fields, String(path[0]), value)
	case value == nil:
		fields = slices.Delete(fields, i, i+2)
	default:
		fields[i+1] = value
	}
	return WithContent(n, fields)
}

// SetBefore is Set for one key, which if it is new goes before the first of the later keys.
func SetBefore(n, value *yaml.Node, key string, later ...string) *yaml.Node {
	if value == nil || find(n, key) >= 0 || !IsMap(n) {
		return Set(n, value, key)
	}
	at := 0
	for at < len(n.Content) && !slices.Contains(later, n.Content[at].Value) {
		at += 2
	}
	return WithContent(n, slices.Insert(slices.Clone(n.Content), at, String(key), value))
}

// WithContent returns the collection n with other children.
func WithContent(n *yaml.Node, children []*yaml.Node) *yaml.Node {
	if slices.Equal(n.Content, children) {
		return n
	}
	changed := *n
	changed.Content = children
	if len(n.Content) == 0 {
		// {} and [] are the only way to spell an empty collection, so they show no taste for flow style.
		changed.Style &^= yaml.FlowStyle
	}
	return &changed
}

// LineComment returns the comment on the line of a mapping's key.
func LineComment(n *yaml.Node, key string) string {
	i := find(n, key)
	if i < 0 {
		return ""
	}
	return lineComment(n.Content[i], n.Content[i+1])
}

// SetLineComment returns n with the comment on the line of a key that it has.
func SetLineComment(n *yaml.Node, key, comment string) *yaml.Node {
	i := find(n, key)
	if i < 0 {
		return n
	}
	fields := slices.Clone(n.Content)
	fields[i], fields[i+1] = withLineComment(fields[i], fields[i+1], comment)
	return WithContent(n, fields)
}

// The parser hangs a field's comment on its key or on its value, depending on the value's style.
func lineComment(key, value *yaml.Node) string {
	if value.LineComment != "" {
		return value.LineComment
	}
	return key.LineComment
}

func withLineComment(key, value *yaml.Node, comment string) (*yaml.Node, *yaml.Node) {
	if lineComment(key, value) == comment {
		return key, value
	}
	k, v := *key, *value
	k.LineComment, v.LineComment = comment, ""
	return &k, &v
}

// String returns a node that every YAML version reads as the text s.
func String(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: strings.ToValidUTF8(s, "\uFFFD")}
	if isOldBool(n) || s == mergeKey || sexagesimal.MatchString(s) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// Map returns a mapping of text, given as keys and values in turn. Empty values are left out.
func Map(pairs ...string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			n.Content = append(n.Content, String(pair[0]), String(pair[1]))
		}
	}
	return n
}

// List returns a sequence.
func List(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Content: items}
}

// NilIfEmpty turns a collection without children into nil, which Set takes as "remove".
func NilIfEmpty(n *yaml.Node) *yaml.Node {
	if n == nil || len(n.Content) == 0 {
		return nil
	}
	return n
}

// Copy returns a copy that shares nothing with n, for code that changes nodes in place.
func Copy(n *yaml.Node) *yaml.Node {
	copied := *n
	copied.Content = slices.Clone(n.Content)
	for i, child := range n.Content {
		copied.Content[i] = Copy(child)
	}
	return &copied
}

// Any reports whether test holds for n or a node below it.
func Any(n *yaml.Node, test func(*yaml.Node) bool) bool {
	return n != nil && (test(n) || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool {
		return Any(child, test)
	}))
}

// Size returns about the fewest bytes that n takes as text.
func Size(n *yaml.Node) int64 {
	size := int64(len(n.Value)) + 1
	for _, child := range n.Content {
		size += Size(child)
	}
	return size
}

// find returns the position of a key in a mapping's content, or -1.
func find(n *yaml.Node, key string) int {
	if IsMap(n) {
		for i := 0; i+1 < len(n.Content); i += 2 {
			if n.Content[i].Value == key {
				return i
			}
		}
	}
	return -1
}

// finder is find for many look-ups in one mapping, which would otherwise take quadratic time.
func finder(n *yaml.Node) func(key string) int {
	const small = 32
	if len(n.Content) <= small {
		return func(key string) int { return find(n, key) }
	}
	positions := make(map[string]int, len(n.Content)/2)
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		positions[n.Content[i].Value] = i + 1
	}
	return func(key string) int { return positions[key] - 1 }
}

func isBlock(n *yaml.Node) bool {
	return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0
}
