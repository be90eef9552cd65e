// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package krm

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// LocalConfigAnnotation marks a resource that is there for functions, and is not deployed.
const LocalConfigAnnotation = "config.kubernetes.io/local-config"

// Enabled is the value that switches an annotation on.
const Enabled = "true"

// AnnotationOf returns the value of an annotation, or "".
func AnnotationOf(n *yaml.Node, key string) string {
	return yamldoc.Text(n, KeyMetadata, KeyAnnotations, key)
}

// WithoutAnnotations removes the annotations that match. If that leaves none,
// the field becomes what it is in before: absent, null or {}.
func WithoutAnnotations(n, before *yaml.Node, match func(key string) bool) *yaml.Node {
	annotations := yamldoc.Get(n, KeyMetadata, KeyAnnotations)
	var kept []*yaml.Node
	for key, value := range yamldoc.Fields(annotations) {
		if !match(key.Value) {
			kept = append(kept, key, value)
		}
	}
	switch {
	case !yamldoc.IsMap(annotations) || len(kept) == len(annotations.Content):
		return n
	case len(kept) > 0:
		return yamldoc.Set(n, yamldoc.WithContent(annotations, kept), KeyMetadata, KeyAnnotations)
	}
	empty := yamldoc.Get(before, KeyMetadata, KeyAnnotations)
	if yamldoc.NilIfEmpty(empty) != nil {
		empty = nil
	}
	n = yamldoc.Set(n, empty, KeyMetadata, KeyAnnotations)
	if yamldoc.NilIfEmpty(yamldoc.Get(n, KeyMetadata)) == nil {
		// A Kustomization needs no metadata, and may have got it only to carry annotations.
		n = yamldoc.Set(n, yamldoc.Get(before, KeyMetadata), KeyMetadata)
	}
	return n
}

// Annotations that resources carry only while a function has them.
const (
	internalPrefix        = "internal.config.kubernetes.io/"
	PathAnnotation        = internalPrefix + "path"
	IndexAnnotation       = internalPrefix + "index"
	IDAnnotation          = internalPrefix + "id"
	SeqIndentAnnotation   = internalPrefix + "seqindent"
	PackagePathAnnotation = internalPrefix + "package-path"
	SelectedAnnotation    = internalPrefix + "kpt-resource-id"
	LegacyPathAnnotation  = "config.kubernetes.io/path"
	LegacyIndexAnnotation = "config.kubernetes.io/index"
	LegacyIDAnnotation    = "config.k8s.io/id"
)

// WithoutRunAnnotations is WithoutAnnotations for those that only functions see.
func WithoutRunAnnotations(n, before *yaml.Node) *yaml.Node {
	return WithoutAnnotations(n, before, isRunAnnotation)
}

func isRunAnnotation(key string) bool {
	return strings.HasPrefix(key, internalPrefix) || key == LegacyPathAnnotation || key == LegacyIndexAnnotation ||
		key == LegacyIDAnnotation
}

// IsLocalConfig reports whether a resource stays out of the cluster.
func IsLocalConfig(n *yaml.Node) bool {
	value := AnnotationOf(n, LocalConfigAnnotation)
	return value != "" && value != "false"
}

// SetAnnotation returns the resource with an annotation.
func SetAnnotation(n *yaml.Node, key, value string) *yaml.Node {
	return yamldoc.Set(n, yamldoc.String(value), KeyMetadata, KeyAnnotations, key)
}
