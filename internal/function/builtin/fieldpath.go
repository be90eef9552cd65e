// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// splitFieldPath splits a replacement's path. Only segments that pick list elements keep their brackets.
func splitFieldPath(path string) []string {
	segments := utils.SmarterPathSplitter(path, ".")
	for i, segment := range segments {
		if yaml.IsListIndex(segment) && !strings.Contains(segment, "=") {
			segments[i] = segment[1 : len(segment)-1]
		}
	}
	return segments
}

// lookupPath returns the nodes at a path. With create, it adds a missing one as a null.
//
// Kyaml's PathMatcher is not used. It takes [name=web] for a regular expression that "web-canary" matches too.
func lookupPath(root *yaml.Node, segments []string, create bool) []*yaml.Node {
	nodes := []*yaml.Node{root}
	for _, segment := range segments {
		next := make([]*yaml.Node, 0, len(nodes))
		for _, node := range nodes {
			next = append(next, lookupSegment(node, segment, create)...)
		}
		nodes = next
	}
	return nodes
}

func lookupSegment(node *yaml.Node, segment string, create bool) []*yaml.Node {
	index, err := strconv.Atoi(segment)
	isIndex := err == nil && index >= 0 && node.Kind != yaml.MappingNode
	if create && (isIndex || yaml.IsListIndex(segment)) {
		yamldoc.Become(node, yaml.SequenceNode)
	}
	isList := node.Kind == yaml.SequenceNode

	var found *yaml.Node
	switch {
	case segment == "*" && isList:
		return node.Content
	case yaml.IsListIndex(segment) && isList:
		return matchingElements(node, segment, create)
	case segment == "*" || yaml.IsListIndex(segment):
	case isIndex && isList:
		if create && index == len(node.Content) {
			node.Content = append(node.Content, yamldoc.Null())
		}
		if index < len(node.Content) {
			found = node.Content[index]
		}
	case create:
		found = yamldoc.Ensure(node, segment)
	default:
		found = yamldoc.Get(node, segment)
	}
	if found == nil {
		return nil
	}
	return []*yaml.Node{found}
}

// matchingElements resolves [key=value], or [=value] in a list of scalars.
// If no element has that very value, it is tried as a regular expression over the whole value.
func matchingElements(list *yaml.Node, segment string, create bool) []*yaml.Node {
	key, want, _ := strings.Cut(segment[1:len(segment)-1], "=")
	var keys []string
	if key != "" {
		keys = []string{key}
	}
	having := func(matches func(string) bool) []*yaml.Node {
		return slices.DeleteFunc(slices.Clone(list.Content), func(element *yaml.Node) bool {
			value := yamldoc.Get(element, keys...)
			return value == nil || isCollection(value) || !matches(value.Value)
		})
	}

	found := having(func(value string) bool { return value == want })
	if expression, err := regexp.Compile("^(?:" + want + ")$"); len(found) == 0 && err == nil {
		found = having(expression.MatchString)
	}
	if len(found) == 0 && create {
		element := yamldoc.Null()
		yamldoc.SetInferred(yamldoc.Ensure(element, keys...), want)
		list.Content = append(list.Content, element)
		found = append(found, element)
	}
	return found
}
