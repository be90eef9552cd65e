// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package generators lists the generators, and answers what concerns them all. It is the only package that rendering
// and merging use which names one.
package generators

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/kustomize"
)

// All is every generator.
var All = []generator.Generator{helm.Generator{}, kustomize.Generator{}}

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

// WithoutOwnSecrets is WithoutOwnNotes for a clone, which also leaves behind the Secrets that private notes may have
// gone into. Its first render makes them again, with values of its own.
func WithoutOwnSecrets(files content.Files) content.Files {
	l, cleared := krm.LayoutOf(files), WithoutOwnNotes(files)
	keepers := map[string][]generator.Terms{}
	for _, dir := range l.Packages() {
		kptfile := krm.KptfileNode(files, dir)
		for _, g := range All {
			isPrivate := func(key string) bool { return g.Lifetime(key) == generator.Private }
			if t := g.Terms(); t.RendersIn(kptfile) &&
				slices.ContainsFunc(slices.Collect(maps.Keys(t.Annotations(kptfile))), isPrivate) {
				keepers[dir] = append(keepers[dir], t)
			}
		}
	}
	for name := range files {
		dir := l.Owner(name)
		if len(keepers[dir]) == 0 || !l.HoldsResources(name) {
			continue
		}
		// A file that does not parse is left for the render to report.
		_ = krm.EditStored(cleared, name, func(n *yaml.Node) *yaml.Node {
			made := func(t generator.Terms) bool { return t.IsOutput(krm.Relative(dir, name), n) }
			if krm.IDOf(n).Kind == krm.SecretKind && slices.ContainsFunc(keepers[dir], made) {
				return nil
			}
			return n
		})
	}
	return cleared
}
