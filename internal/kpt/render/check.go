// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
)

// check finds what a cluster would refuse in the output of a render that passed.
func (r *run) check() {
	resources := r.tree.packages[krm.Root].gather(nil)
	pkg := schema.Package{
		Resources: make([]schema.Resource, len(resources)), Files: r.tree.files, Deployment: r.deployment,
	}
	for i, output := range resources {
		pkg.Resources[i] = schema.Resource{File: output.file, Node: output.node}
	}
	r.findings = append(r.findings, schema.Check(pkg)...)
}
