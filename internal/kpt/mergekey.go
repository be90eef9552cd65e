// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"cmp"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// A merge key records what a resource was called upstream, so that an upgrade finds it after a rename.
const (
	mergeKeyComment    = "# kpt-merge:"
	mergeKeyAnnotation = "internal.kpt.dev/upstream-identifier"
)

// mergeID returns the identity of a resource in upgrades.
func mergeID(n *yaml.Node) resourceID {
	id := idOf(n)
	_, key, _ := strings.Cut(yamldoc.LineComment(n, keyMetadata), mergeKeyComment)
	key, _, _ = strings.Cut(key, " #")
	if namespace, name, ok := strings.Cut(strings.TrimSpace(key), "/"); ok {
		id.namespace, id.name = namespace, name
	}
	return id
}

// withMergeKey gives a resource its merge key, unless it has one.
func withMergeKey(n *yaml.Node) *yaml.Node { return setMergeKey(n, mergeID(n)) }

func setMergeKey(n *yaml.Node, id resourceID) *yaml.Node {
	key := id.namespace + "/" + id.name
	if checkKRM(n) != nil || id.name == "" || strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return n
	}
	identifier := strings.Join([]string{id.group, id.kind, cmp.Or(id.namespace, "default"), id.name}, "|")
	n = yamldoc.Set(n, yamldoc.String(identifier), keyMetadata, keyAnnotations, mergeKeyAnnotation)
	comment := yamldoc.LineComment(n, keyMetadata)
	if strings.Contains(comment, mergeKeyComment) && mergeID(n) == id {
		return n
	}
	return yamldoc.SetLineComment(n, keyMetadata, strings.TrimSpace(ownComment(comment)+" "+mergeKeyComment+" "+key))
}

// withoutMergeKey returns a resource as comparisons see it.
func withoutMergeKey(n *yaml.Node) *yaml.Node {
	n = withoutAnnotations(n, nil, func(key string) bool { return key == mergeKeyAnnotation })
	return yamldoc.SetLineComment(n, keyMetadata, ownComment(yamldoc.LineComment(n, keyMetadata)))
}

// ownComment returns the part of a comment that its author wrote.
func ownComment(comment string) string {
	own, _, _ := strings.Cut(comment, mergeKeyComment)
	return strings.TrimSpace(own)
}
