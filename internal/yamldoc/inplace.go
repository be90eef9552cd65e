// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The functions of this file change nodes in place, so they are for code that owns a Copy, as a builtin does.
// Unlike kyaml's, they take a null for an absent field, keep comments, and leave alone what has the value already.

var (
	quotedStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	blockStyles  = yaml.LiteralStyle | yaml.FoldedStyle
)

// Ensure is like Get, but adds what is missing: mappings on the way, and a null at the end.
// It returns nil if a list or a scalar is in the way.
func Ensure(n *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		if !Become(n, yaml.MappingNode) {
			return nil
		}
		next := Get(n, key)
		if next == nil {
			name := &yaml.Node{}
			SetString(name, key)
			next = Null()
			n.Content = append(n.Content, name, next)
		}
		n = next
	}
	return n
}

// Become turns a null into an empty mapping or list, and reports whether n is now of that kind.
func Become(n *yaml.Node, kind yaml.Kind) bool {
	if n == nil {
		return false
	}
	if IsNull(n) {
		// A block collection has no line of its own for a comment.
		*n = yaml.Node{Kind: kind, HeadComment: n.HeadComment, FootComment: n.FootComment}
		n.Tag = n.ShortTag()
	}
	return n.Kind == kind
}

// Null returns a new null.
func Null() *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null"}
}

// SetString makes n a string for every YAML reader, and reports whether that changed it.
func SetString(n *yaml.Node, text string) bool {
	ambiguous := TagOf(text) != yaml.NodeTagString || IsOldKeyword(text)
	needsQuotes := ambiguous && n.Style&(quotedStyles|blockStyles) == 0
	if n.Kind == yaml.ScalarNode && n.Value == text && n.ShortTag() == yaml.NodeTagString && !needsQuotes {
		return false
	}
	setScalar(n, text)
	n.Tag = yaml.NodeTagString
	if ambiguous && n.Style == 0 {
		n.Style = yaml.DoubleQuotedStyle
	}
	return true
}

// SetInferred writes text as if it were typed over the old value: a string if that had quotes,
// and otherwise whatever the text looks like.
func SetInferred(n *yaml.Node, text string) {
	if text == "" || n.Style&(quotedStyles|blockStyles) != 0 {
		SetString(n, text)
		return
	}
	setScalar(n, text)
	n.Tag = TagOf(text)
}

// IsOldKeyword reports whether text without quotes is a string only since YAML 1.2.
// Kubernetes reads YAML 1.1, where a bare "no" is false.
func IsOldKeyword(text string) bool {
	return slices.Contains(oldBools, text) || sexagesimal.MatchString(text)
}

// IsOldBool reports whether Kubernetes reads n as true or false, though YAML 1.2 takes it for a string.
func IsOldBool(n *yaml.Node) bool { return isOldBool(n) }

// TagOf is the type that text has when it is written without quotes.
func TagOf(text string) string {
	return (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag()
}

func setScalar(n *yaml.Node, text string) {
	n.Kind, n.Value, n.Content = yaml.ScalarNode, text, nil
	if strings.Contains(text, lf) {
		n.Style &= quotedStyles | blockStyles
	} else {
		n.Style &= quotedStyles
	}
}

// Replace gives n a copy of another node's value. It keeps its own comments.
func Replace(n, with *yaml.Node) {
	fresh := Copy(with)
	n.Kind, n.Tag, n.Style, n.Value, n.Content = fresh.Kind, fresh.Tag, fresh.Style, fresh.Value, fresh.Content
}
