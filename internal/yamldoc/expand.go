// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const (
	mergeKey = "<<"
	maxDepth = 200
	// maxExpansion bounds the Size that aliases may add to everything that one Parser reads.
	maxExpansion = 1 << 20
)

// expander resolves aliases and merge keys. It copies only what holds one.
type expander struct {
	// line is added to the lines of nodes in messages.
	line  int
	added int
	// targets replaces what anchors stand for.
	targets     map[*yaml.Node]*yaml.Node
	lastKeyWins bool
}

// Expand returns a node from elsewhere in the form that this package works on.
func Expand(n *yaml.Node) (*yaml.Node, error) {
	if n.Kind == yaml.DocumentNode && len(n.Content) == 1 {
		n = n.Content[0]
	}
	return (&expander{}).expand(n, 0, false)
}

func (e *expander) errorf(at *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", at.Line+e.line, fmt.Sprintf(format, args...))
}

func (e *expander) expand(n *yaml.Node, depth int, aliased bool) (*yaml.Node, error) {
	if depth > maxDepth {
		return nil, e.errorf(n, "values are nested more than %d levels deep", maxDepth)
	}
	if aliased {
		if e.added += len(n.Value) + 1; e.added > maxExpansion {
			return nil, e.errorf(n, "aliases expand to more than the limit of %d bytes", maxExpansion)
		}
	}
	if n.Kind == yaml.AliasNode {
		return e.alias(n, depth)
	}
	expanded := n
	for i, child := range n.Content {
		plain, err := e.expand(child, depth+1, aliased)
		if err != nil {
			return nil, err
		}
		if plain != child {
			if expanded == n {
				copied := *n
				copied.Content = slices.Clone(n.Content)
				expanded = &copied
			}
			expanded.Content[i] = plain
		}
	}
	if n.Anchor != "" {
		copied := *expanded
		// Nothing reads the Alias of a node that is none, so it is free for AnchorOf.
		copied.Anchor, copied.Alias = "", n
		expanded = &copied
	}
	if n.Kind == yaml.MappingNode {
		return e.flatten(expanded)
	}
	return expanded, nil
}

func (e *expander) alias(n *yaml.Node, depth int) (*yaml.Node, error) {
	target, replaced := e.targets[n.Alias]
	if !replaced {
		target = n.Alias
	}
	if target == nil {
		return nil, e.errorf(n, "alias *%s has no anchor", n.Value)
	}
	plain, err := e.expand(target, depth+1, true)
	if err != nil {
		return nil, err
	}
	copied := *plain
	copied.HeadComment, copied.LineComment, copied.FootComment = n.HeadComment, n.LineComment, n.FootComment
	return &copied, nil
}

func isMergeKey(key *yaml.Node) bool {
	return key.Value == mergeKey && key.Tag == yaml.MergeTag
}

// flatten replaces merge keys with the fields that they bring, and drops a field that only repeats another.
func (e *expander) flatten(n *yaml.Node) (*yaml.Node, error) {
	position := finder(n)
	fields := make([]*yaml.Node, 0, len(n.Content))
	inherited := map[string]bool{}
	for key, value := range Fields(n) {
		first := position(key.Value)
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, e.errorf(key, "a key must be a single value; quote text that starts with {{")
		case isMergeKey(key):
			for _, source := range mergeSources(value) {
				if !IsMap(source) {
					return nil, e.errorf(key, "<< needs a mapping or a list of mappings")
				}
				for k, v := range Fields(source) {
					if position(k.Value) < 0 && !inherited[k.Value] {
						inherited[k.Value] = true
						fields = append(fields, k, v)
					}
				}
			}
		case n.Content[first] == key:
			fields = append(fields, key, value)
		case e.lastKeyWins:
			fields[slices.Index(fields, n.Content[first])+1] = value
		case !Equal(n.Content[first+1], value):
			return nil, e.errorf(key, "key %q already has another value on line %d", key.Value,
				n.Content[first].Line+e.line)
		}
	}
	return WithContent(n, fields), nil
}

func mergeSources(value *yaml.Node) []*yaml.Node {
	if IsList(value) {
		return value.Content
	}
	return []*yaml.Node{value}
}
