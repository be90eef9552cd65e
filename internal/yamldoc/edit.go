// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// ToMap returns the fields of a mapping as they are spelled, or nil if it has none.
func ToMap(n *yaml.Node) map[string]string {
	if !IsMap(NilIfEmpty(n)) {
		return nil
	}
	fields := map[string]string{}
	for key, value := range Fields(n) {
		fields[key.Value] = Text(value)
	}
	return fields
}

// FromMap returns a mapping of text, in the order of its keys.
func FromMap(fields map[string]string) *yaml.Node {
	n := Map()
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		n.Content = append(n.Content, String(key), String(fields[key]))
	}
	return n
}

// Edit returns n with the value at a path edited.
func Edit(n *yaml.Node, edit func(*yaml.Node) *yaml.Node, at ...string) *yaml.Node {
	return Set(n, edit(Get(n, at...)), at...)
}

// EditItems edits each element of a list, if there is one.
func EditItems(n *yaml.Node, edit func(*yaml.Node) *yaml.Node, at ...string) *yaml.Node {
	return Edit(n, func(list *yaml.Node) *yaml.Node {
		if !IsList(list) {
			return list
		}
		items := make([]*yaml.Node, len(list.Content))
		for i, item := range list.Content {
			items[i] = edit(item)
		}
		return WithContent(list, items)
	}, at...)
}
