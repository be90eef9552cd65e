// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"maps"
	"path"
	"slices"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/generator/applied"
)

// A kustomization lists files, and those are settled only when the last function of the outermost package has run. So
// its step only asks for one, and no function sees it.

// noteKustomization remembers a step that has just passed, if it asks for a kustomization.
func (r *run) noteKustomization(a attempt) {
	if generator.IsFunction(a.step.Image, krm.KustomizationFunction) && !a.record.Skipped {
		r.kustomizations[a.pkg.dir] = len(r.steps) - 1
	}
}

// keepKustomizations writes those that were asked for into files, and removes those that nothing would keep true.
func (r *run) keepKustomizations(files content.Files) error {
	kept := content.Files{}
	if len(r.kustomizations) > 0 {
		pkg := applied.NewPackage(files, r.tree.output())
		for _, dir := range slices.Sorted(maps.Keys(r.kustomizations)) {
			outcome, err := pkg.Keep(dir)
			if err != nil {
				return err
			}
			if outcome.File != nil {
				kept[path.Join(dir, krm.KustomizationFile)] = *outcome.File
			}
			record := &r.steps[r.kustomizations[dir]]
			record.Results = []function.Result{{Severity: function.SeverityInfo, Message: outcome.Summary}}
			r.findings = append(r.findings, outcome.Findings...)
		}
	}
	for dir := range r.tree.packages {
		if name := path.Join(dir, krm.KustomizationFile); krm.IsGeneratedKustomization(name, files[name]) {
			delete(files, name)
		}
	}
	maps.Copy(files, kept)
	return nil
}

// output returns the resources as they are now.
func (t *tree) output() []schema.Resource {
	resources := t.packages[krm.Root].gather(nil)
	output := make([]schema.Resource, len(resources))
	for i, r := range resources {
		output[i] = schema.Resource{File: r.file, Node: r.node}
	}
	return output
}
