// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"maps"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// WithoutBookkeeping returns a package as a reviewer compares it: with no merge keys, and no record of the last
// render. A file that cannot be read or rewritten stays as it is.
func WithoutBookkeeping(files content.Files) content.Files {
	plain, l := maps.Clone(files), krm.LayoutOf(files)
	var parser yamldoc.Parser
	for name, stored := range files {
		if !l.HoldsResources(name) {
			continue
		}
		file, err := parser.Parse(name, stored.Data)
		if err != nil {
			continue
		}
		_ = krm.EditFile(plain, name, file, func(n *yaml.Node) *yaml.Node {
			if krm.Check(n) != nil {
				return n
			}
			if krm.IsKptfile(name) {
				n = kptfile.WithoutRenderStatus(n)
			}
			return krm.WithoutMergeKey(n)
		})
	}
	return plain
}
