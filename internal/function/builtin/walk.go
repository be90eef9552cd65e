// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"fmt"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// visitor is called with a value and its dotted path. The key is nil for an element of a list.
type visitor func(path string, key, value *yaml.Node) error

// walk visits every value that the item's file holds, parents first.
func walk(item resource, visit visitor) error {
	annotations := item.annotations()
	var descend visitor
	descend = func(path string, key, node *yaml.Node) error {
		// What the visitor puts in is not visited: a setter's value could name the setter again.
		children := node.Content
		if err := visit(path, key, node); err != nil {
			return fmt.Errorf("%s: %s: %w", item, path, err)
		}
		for i, child := range children {
			var err error
			switch {
			case node.Kind == yaml.SequenceNode:
				err = descend(fmt.Sprintf("%s[%d]", path, i), nil, child)
			case i%2 == 1 && (node != annotations || !isBookkeeping(children[i-1].Value)):
				err = descend(joinPath(path, children[i-1].Value), children[i-1], child)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return descend("", nil, item.node)
}

// stringOnlyPath matches the dotted paths of names, namespaces, labels and annotations.
var stringOnlyPath = regexp.MustCompile(`(^|\.)(metadata\.(name|namespace|(labels|annotations)\..+)|matchLabels\..+)$`)

// retype writes text over a scalar and infers its type anew, except where Kubernetes takes only strings.
func retype(path string, node *yaml.Node, text string) {
	if stringOnlyPath.MatchString(path) {
		yamldoc.SetString(node, text)
	} else {
		yamldoc.SetInferred(node, text)
	}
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
