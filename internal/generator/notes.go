// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package generator

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Notes are the annotations of a Kptfile in which a generator keeps what it must know in the next render.

// OutputNote is a checksum of the list of generated resources. The renderer writes it. Whatever replaces the input
// removes it, so a package that has it has the input and the notes of its last render.
func (t Terms) OutputNote() string { return t.Prefix + "output" }

// Annotations returns the generator's notes in a Kptfile, or its marks on a resource.
func (t Terms) Annotations(n *yaml.Node) map[string]string {
	annotations := map[string]string{}
	for key, value := range yamldoc.Fields(yamldoc.Get(n, krm.KeyMetadata, krm.KeyAnnotations)) {
		if t.Owns(key.Value) {
			annotations[key.Value] = yamldoc.Text(value)
		}
	}
	return annotations
}

// SetAnnotations makes annotations all that a Kptfile or a resource has of the generator's.
func (t Terms) SetAnnotations(n *yaml.Node, annotations map[string]string) *yaml.Node {
	n = krm.WithoutAnnotations(n, nil, func(key string) bool { return t.Owns(key) && annotations[key] == "" })
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if annotations[key] != "" {
			n = krm.SetAnnotation(n, key, annotations[key])
		}
	}
	return n
}
