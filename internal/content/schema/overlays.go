// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package schema

import (
	"path"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// overlays are the kustomizations that a package leaves for its sites to build. Their patches are not whole
// resources, and each is built alone, so two may well hold the same resource.
type overlays struct{ dirs, patches map[string]bool }

func isKustomization(r Resource) bool { return krm.IDOf(r.Node).Group == krm.KustomizationGroup }

func overlaysOf(pkg Package) overlays {
	o := overlays{dirs: map[string]bool{}, patches: map[string]bool{}}
	// One without an apiVersion is no resource. A file that cannot be read has nothing to tell.
	parser := &yamldoc.Parser{}
	for name, stored := range pkg.Files {
		if krm.IsGeneratedKustomization(name, stored) {
			continue // It is part of its parent's build.
		}
		if base := path.Base(name); base == krm.KustomizationFile || base == "kustomization.yml" {
			if file, err := parser.Parse(name, stored.Data); err == nil && len(file.Documents) > 0 {
				o.add(Resource{File: name, Node: file.Documents[0].Node})
			}
		}
	}
	for _, r := range pkg.Resources {
		if isKustomization(r) {
			o.add(r)
		}
	}
	return o
}

func (o overlays) add(kustomization Resource) {
	dir := path.Dir(kustomization.File)
	o.dirs[dir] = true
	for _, patch := range yamldoc.Items(yamldoc.Get(kustomization.Node, "patches")) {
		o.patches[path.Join(dir, yamldoc.Text(patch, "path"))] = true
	}
	for _, patch := range yamldoc.Items(yamldoc.Get(kustomization.Node, "patchesStrategicMerge")) {
		o.patches[path.Join(dir, yamldoc.Text(patch))] = true
	}
}

func (o overlays) isInput(r Resource) bool { return o.patches[r.File] || isKustomization(r) }

// owner returns the nearest directory above a file that has a kustomization, or else the root.
func (o overlays) owner(file string) string {
	const root = "."
	if len(o.dirs) == 0 {
		return root
	}
	dir := path.Dir(file)
	for !o.dirs[dir] && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	return dir
}
