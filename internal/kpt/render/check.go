// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import "github.com/porch-operator/porch/internal/content/schema"

// check finds what a cluster would refuse in the output of a render that passed.
func (r *run) check() {
	pkg := schema.Package{Resources: r.tree.output(), Files: r.tree.files, Deployment: r.deployment}
	r.findings = append(r.findings, schema.Check(pkg)...)
}
