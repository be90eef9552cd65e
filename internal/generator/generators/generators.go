// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package generators lists the generators, and answers what concerns them all. It is the only package that rendering
// and merging use which names one.
package generators

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/generator/helm"
)

// All is every generator.
var All = []generator.Generator{helm.Generator{}}

// Find returns the first generator whose terms match, or nil.
func Find(matches func(generator.Terms) bool) generator.Generator {
	for _, g := range All {
		if matches(g.Terms()) {
			return g
		}
	}
	return nil
}

// OwnsAnnotation reports whether an annotation is some generator's mark or note.
func OwnsAnnotation(key string) bool {
	return Find(func(t generator.Terms) bool { return t.Owns(key) }) != nil
}

// Marking returns the generator whose mark a resource has, or nil.
func Marking(n *yaml.Node) generator.Generator {
	return Find(func(t generator.Terms) bool { return t.IsMarked(n) })
}

// WithoutOwnNotes returns a package without the notes that neither a clone nor an upgrade hands on.
func WithoutOwnNotes(files content.Files) content.Files {
	isOwn := func(key string) bool {
		g := Find(func(t generator.Terms) bool { return t.Owns(key) })
		return g != nil && (key == g.Terms().OutputNote() || g.Lifetime(key) == generator.Private)
	}
	return krm.EditKptfiles(files, func(_ string, kptfile *yaml.Node) *yaml.Node {
		return krm.WithoutAnnotations(kptfile, nil, isOwn)
	})
}
