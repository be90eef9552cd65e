// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"path"
	"slices"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/generator/kustomize"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// ordinary is a resource that is applied unless its file says otherwise.
var ordinary = yamldoc.Set(yamldoc.Map(krm.KeyAPIVersion, "v1", krm.KeyKind, "Pod"), yamldoc.Map(krm.KeyName, "pod"),
	krm.KeyMetadata)

// reassigned returns the files that are as they were, and that a Kptfile or a .krmignore now treats differently.
func reassigned(sides [2]*side, differ []File) (files []File) {
	for _, name := range sides[1].files.Paths() {
		stored := sides[1].files[name]
		if _, existed := sides[0].files[name]; existed &&
			sides[0].Applies(name, ordinary) != sides[1].Applies(name, ordinary) &&
			!slices.ContainsFunc(differ, func(file File) bool { return file.Path == name }) {
			files = append(files, File{Path: name, Action: Changed, Role: Other, before: &stored, after: &stored})
		}
	}
	return files
}

// builtOnSite returns a person's kustomizations and all that they read. No output in the package stands for those.
func builtOnSite(inputs generators.Inputs, versions ...content.Files) map[string]bool {
	built := map[string]bool{}
	for _, files := range versions {
		for name, stored := range files {
			if !kustomize.IsKustomization(name) || krm.IsGeneratedKustomization(name, stored) || inputs.Reads(name) {
				continue
			}
			dir := path.Dir(name)
			input, err := kustomize.Gather(kustomize.InPackage(files), dir)
			for read := range input.Files {
				built[read] = true
			}
			if err == nil {
				continue
			}
			// It may read anything in its folder.
			for near := range files {
				built[near] = built[near] || (krm.Within(dir, near) && !krm.IsKptfile(near) && !inputs.Reads(near))
			}
		}
	}
	return built
}
