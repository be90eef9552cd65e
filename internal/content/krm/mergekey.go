// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package krm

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
	MergeKeyAnnotation = "internal.kpt.dev/upstream-identifier"
)

// MergeID returns the identity of a resource in upgrades.
func MergeID(n *yaml.Node) ID {
	id := IDOf(n)
	_, key, _ := strings.Cut(yamldoc.LineComment(n, KeyMetadata), mergeKeyComment)
	key, _, _ = strings.Cut(key, " #")
	if namespace, name, ok := strings.Cut(strings.TrimSpace(key), "/"); ok {
		id.Namespace, id.Name = namespace, name
	}
	return id
}

// WithMergeKey gives a resource its merge key, unless it has one.
func WithMergeKey(n *yaml.Node) *yaml.Node { return SetMergeKey(n, MergeID(n)) }

// SetMergeKey makes id the identity of a resource in upgrades.
func SetMergeKey(n *yaml.Node, id ID) *yaml.Node {
	key := id.Namespace + "/" + id.Name
	if Check(n) != nil || id.Name == "" || strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return n
	}
	identifier := strings.Join([]string{id.Group, id.Kind, cmp.Or(id.Namespace, "default"), id.Name}, "|")
	n = yamldoc.Set(n, yamldoc.String(identifier), KeyMetadata, KeyAnnotations, MergeKeyAnnotation)
	comment := yamldoc.LineComment(n, KeyMetadata)
	if strings.Contains(comment, mergeKeyComment) && MergeID(n) == id {
		return n
	}
	return yamldoc.SetLineComment(n, KeyMetadata, strings.TrimSpace(OwnComment(comment)+" "+mergeKeyComment+" "+key))
}

// WithoutMergeKey returns a resource as comparisons see it.
func WithoutMergeKey(n *yaml.Node) *yaml.Node {
	n = WithoutAnnotations(n, nil, func(key string) bool { return key == MergeKeyAnnotation })
	return yamldoc.SetLineComment(n, KeyMetadata, OwnComment(yamldoc.LineComment(n, KeyMetadata)))
}

// OwnComment returns the part of a comment that its author wrote.
func OwnComment(comment string) string {
	own, _, _ := strings.Cut(comment, mergeKeyComment)
	return strings.TrimSpace(own)
}
