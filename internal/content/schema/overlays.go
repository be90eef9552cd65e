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

func isKustomization(r Resource) bool { return krm.IDOf(r.Node).Group == "kustomize.config.k8s.io" }

func overlaysOf(resources []Resource) overlays {
	o := overlays{dirs: map[string]bool{}, patches: map[string]bool{}}
	for _, r := range resources {
		if !isKustomization(r) {
			continue
		}
		dir := path.Dir(r.File)
		o.dirs[dir] = true
		for _, patch := range yamldoc.Items(yamldoc.Get(r.Node, "patches")) {
			o.patches[path.Join(dir, yamldoc.Text(patch, "path"))] = true
		}
		for _, patch := range yamldoc.Items(yamldoc.Get(r.Node, "patchesStrategicMerge")) {
			o.patches[path.Join(dir, yamldoc.Text(patch))] = true
		}
	}
	return o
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
