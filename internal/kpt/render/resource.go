// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// resource is one KRM object during a render. Like its node, it is replaced and never changed.
type resource struct {
	node *yaml.Node
	// file is relative to the root package.
	file  string
	index int
	// origin is nil for a resource that a function made.
	origin *origin
}

// origin is where a resource was read.
type origin struct {
	file string
	doc  *yamldoc.Document
	// node is what functions were first given, and stored is what the file has.
	node, stored *yaml.Node
	wideLists    bool
}

// resourcesOf returns the resources of a file, as functions see them.
func resourcesOf(name string, file *yamldoc.File) ([]*resource, error) {
	if err := krm.CheckFile(name, file); err != nil {
		return nil, err
	}
	var resources []*resource
	for _, doc := range file.Documents {
		wideLists := doc.WideLists()
		for _, stored := range krm.Unwrap(doc.Node) {
			n := krm.WithoutRunAnnotations(stored, nil)
			if name == krm.KptfileName {
				// Otherwise the results of one render would be input to the next.
				n = kptfile.WithoutRenderStatus(n)
			}
			from := &origin{file: name, doc: doc, node: n, stored: stored, wideLists: wideLists}
			resources = append(resources, &resource{node: n, file: name, index: len(resources), origin: from})
		}
	}
	return resources, nil
}

func (r *resource) with(n *yaml.Node) *resource {
	return &resource{node: n, file: r.file, index: r.index, origin: r.origin}
}
