// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package variant

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Withdraws reports whether Apply would remove or alter a mutator. What that has done to the files would stay.
func (v Variant) Withdraws(files content.Files) (bool, error) {
	file, err := new(yamldoc.Parser).Parse(krm.KptfileName, files[krm.KptfileName].Data)
	if err != nil || len(file.Documents) == 0 {
		return false, err
	}
	mutators := func(n *yaml.Node) []*yaml.Node {
		return yamldoc.Items(yamldoc.Get(n, krm.KeyPipeline, krm.KeyMutators))
	}
	before := file.Documents[0].Node
	after := mutators(v.editPipeline(before))
	return slices.ContainsFunc(mutators(before), func(step *yaml.Node) bool {
		return !slices.ContainsFunc(after, func(kept *yaml.Node) bool { return yamldoc.Equal(step, kept) })
	}), nil
}
