// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// place is a value in a resource.
type place struct {
	// path is dotted, and key is nil for an element of a list.
	path       string
	key, value *yaml.Node
	// schema is nil where nothing is known of the field.
	schema *schema.Schema
}

// walk visits every value that the item's file holds, parents first.
func (in *invocation) walk(item resource, visit func(place) error) error {
	annotations := item.annotations()
	var descend func(place) error
	descend = func(at place) error {
		// What the visitor puts in is not visited: a setter's value could name the setter again.
		children := at.value.Content
		if err := visit(at); err != nil {
			return fmt.Errorf("%s: %s: %w", item, at.path, err)
		}
		for i, child := range children {
			var err error
			switch {
			case at.value.Kind == yaml.SequenceNode:
				err = descend(place{fmt.Sprintf("%s[%d]", at.path, i), nil, child, at.schema.Child("")})
			case i%2 == 1 && (at.value != annotations || !isBookkeeping(children[i-1].Value)):
				key := children[i-1]
				err = descend(place{joinPath(at.path, key.Value), key, child, at.schema.Child(key.Value)})
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return descend(place{value: item.node, schema: in.schemaAt(item)})
}

// stringMap reads a map of scalars, such as labels.
func stringMap(node *yaml.Node) map[string]string {
	entries := map[string]string{}
	if node != nil && node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			entries[pair[0].Value] = yamldoc.Text(pair[1])
		}
	}
	return entries
}
