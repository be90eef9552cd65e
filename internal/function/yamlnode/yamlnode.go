// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package yamlnode reads and edits YAML nodes in place. Unlike kyaml's accessors, it takes a null
// for an absent field, keeps comments, and leaves a node alone when it already has the value.
package yamlnode

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// oldKeyword matches the booleans and base-60 numbers of YAML 1.1.
var oldKeyword = regexp.MustCompile(`^((?i:y|n|yes|no|on|off)|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?)$`)

var (
	quoted = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	block  = yaml.LiteralStyle | yaml.FoldedStyle
)

// IsNull tells whether the node is absent or null.
func IsNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.ShortTag() == yaml.NodeTagNull
}

// Get follows keys through mappings, and returns nil if one is missing.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		node = child(node, key)
	}
	return node
}

func child(node *yaml.Node, key string) *yaml.Node {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return nil
}

// Text is the scalar at keys as it is written, or "" if there is none.
func Text(node *yaml.Node, keys ...string) string {
	if node = Get(node, keys...); IsNull(node) {
		return ""
	}
	return node.Value
}

// Ensure is like Get, but adds what is missing: mappings on the way, and a null at the end.
// It returns nil if a list or a scalar is in the way.
func Ensure(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if !Become(node, yaml.MappingNode) {
			return nil
		}
		next := child(node, key)
		if next == nil {
			next = Null()
			node.Content = append(node.Content, String(key), next)
		}
		node = next
	}
	return node
}

// Become turns a null into an empty mapping or list, and tells whether the node is now of that kind.
func Become(node *yaml.Node, kind yaml.Kind) bool {
	if node == nil {
		return false
	}
	if IsNull(node) {
		// A block collection has no line of its own for a comment.
		*node = yaml.Node{Kind: kind, HeadComment: node.HeadComment, FootComment: node.FootComment}
		node.Tag = node.ShortTag()
	}
	return node.Kind == kind
}

// Null returns a new null.
func Null() *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null"}
}

// String returns a new scalar that every YAML reader takes for a string.
func String(text string) *yaml.Node {
	node := &yaml.Node{}
	SetString(node, text)
	return node
}

// SetString makes the node a string, and tells whether that changed it.
func SetString(node *yaml.Node, text string) bool {
	ambiguous := TagOf(text) != yaml.NodeTagString || IsOldKeyword(text)
	needsQuotes := ambiguous && node.Style&(quoted|block) == 0
	if node.Kind == yaml.ScalarNode && node.Value == text && node.ShortTag() == yaml.NodeTagString && !needsQuotes {
		return false
	}
	setScalar(node, text)
	node.Tag = yaml.NodeTagString
	if ambiguous && node.Style == 0 {
		node.Style = yaml.DoubleQuotedStyle
	}
	return true
}

// SetInferred writes text as if it were typed over the old value: a string if that had quotes,
// and otherwise whatever the text looks like.
func SetInferred(node *yaml.Node, text string) {
	if text == "" || node.Style&(quoted|block) != 0 {
		SetString(node, text)
		return
	}
	setScalar(node, text)
	node.Tag = TagOf(text)
}

// IsOldKeyword tells whether text without quotes is a string only since YAML 1.2.
// Kubernetes reads YAML 1.1, where a bare "no" is false.
func IsOldKeyword(text string) bool { return oldKeyword.MatchString(text) }

// TagOf is the type that text has when it is written without quotes.
func TagOf(text string) string {
	return (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag()
}

func setScalar(node *yaml.Node, text string) {
	node.Kind, node.Value, node.Content = yaml.ScalarNode, text, nil
	if strings.Contains(text, "\n") {
		node.Style &= quoted | block
	} else {
		node.Style &= quoted
	}
}

// Replace gives the node a copy of another's value. It keeps its own comments.
func Replace(node, with *yaml.Node) {
	fresh := yaml.CopyYNode(with)
	node.Kind, node.Tag, node.Style, node.Value, node.Content = fresh.Kind, fresh.Tag, fresh.Style, fresh.Value, fresh.Content
}
