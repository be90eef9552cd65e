// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"bytes"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// locationAnnotations are those with which kyaml notes where it read a resource.
var locationAnnotations = []string{
	krm.PathAnnotation, krm.IndexAnnotation, krm.LegacyPathAnnotation, krm.LegacyIndexAnnotation,
}

// WithoutLocations removes the path and index annotations that a client left on the resources that it sends.
// A file that has none, or that cannot be read or rewritten, stays as it is.
func WithoutLocations(files content.Files) content.Files {
	plain, layout := maps.Clone(files), krm.LayoutOf(files)
	var parser yamldoc.Parser
	for _, name := range files.Paths() {
		data := files[name].Data
		mentioned := func(key string) bool { return bytes.Contains(data, []byte(key)) }
		if !slices.ContainsFunc(locationAnnotations, mentioned) || !layout.HoldsResources(name) {
			continue
		}
		// The render reports what is wrong with a file.
		if file, err := parser.Parse(name, data); err == nil {
			_ = krm.EditFile(plain, name, file, withoutLocation)
		}
	}
	return plain
}

func withoutLocation(n *yaml.Node) *yaml.Node {
	if krm.IsList(n) {
		n = yamldoc.EditItems(n, withoutLocation, krm.KeyItems)
	}
	return krm.WithoutAnnotations(n, nil, func(key string) bool { return slices.Contains(locationAnnotations, key) })
}
