// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package applied

import (
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/generator/kustomize"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// ownKustomization is one that a person wrote. It decides what is applied of its folder.
type ownKustomization struct {
	file string
	// includes are the files and folders that it builds on.
	includes  []string
	component bool
}

// Package is a package and its subpackages, as an agent sees them.
type Package struct {
	files     content.Files
	sorter    generators.Sorter
	resources []schema.Resource
	// own are by their folder.
	own map[string]ownKustomization
}

// NewPackage takes files, and every resource that they hold.
func NewPackage(files content.Files, resources []schema.Resource) Package {
	p := Package{
		files: files, sorter: generators.SorterOf(files), resources: resources, own: map[string]ownKustomization{},
	}
	var inputs generators.Inputs
	for _, name := range files.Paths() {
		dir := path.Dir(name)
		if !kustomize.IsKustomization(name) || p.isGenerated(name) || p.isHidden(name) {
			continue
		}
		if inputs == nil {
			inputs = generators.InputsOf(files)
		}
		// One that does not parse is for its build to report.
		var n *yaml.Node
		if file, err := new(yamldoc.Parser).Parse(name, files[name].Data); err == nil && len(file.Documents) > 0 {
			n = file.Documents[0].Node
		}
		// Flux has a Kustomization too, which is a resource like any other.
		isResource := yamldoc.Text(n, krm.KeyAPIVersion) != "" && krm.IDOf(n).Group != krm.KustomizationGroup
		if isResource || inputs.Reads(name) {
			continue
		}
		own := ownKustomization{file: name, component: krm.IDOf(n).Kind == "Component"}
		for _, key := range []string{keyResources, "bases", "components"} {
			for _, entry := range yamldoc.Items(yamldoc.Get(n, key)) {
				own.includes = append(own.includes, path.Join(dir, entry.Value))
			}
		}
		p.own[dir] = own
	}
	return p
}

func (p Package) isGenerated(name string) bool {
	return p.sorter.IsPackage(path.Dir(name)) && krm.IsGeneratedKustomization(name, p.files[name])
}

// isHidden reports whether a kustomization is hidden along with its folder. Many packages hide only the file, since
// it is no resource, and it still says how to read its neighbours.
func (p Package) isHidden(name string) bool {
	dir, owner := path.Dir(name), p.sorter.Owner(name)
	return dir != owner && p.sorter.Hides(owner, krm.Relative(owner, name)) &&
		!slices.ContainsFunc(p.resources, func(r schema.Resource) bool { return krm.Within(dir, r.File) })
}

// outermost returns the folders below dir whose kustomizations are no part of another, in order.
func (p Package) outermost(dir string) []string {
	below := func(folder string) bool { return folder != dir && krm.Within(dir, folder) }
	parts := map[string]bool{}
	for folder, own := range p.own {
		for _, included := range own.includes {
			parts[included] = parts[included] || below(folder)
		}
	}
	var folders []string
	for folder, own := range p.own {
		if below(folder) && !own.component && !parts[folder] && !p.hasOwnAbove(dir, folder) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders
}

// hasOwnAbove reports whether a person's kustomization decides on a path, in a folder below dir.
func (p Package) hasOwnAbove(dir, name string) bool {
	for at := path.Dir(name); at != dir && at != krm.Root; at = path.Dir(at) {
		if _, ok := p.own[at]; ok {
			return true
		}
	}
	return false
}

// reach adds all that the build of a folder includes.
func (p Package) reach(folder string, reached map[string]bool) {
	for _, included := range p.own[folder].includes {
		if !reached[included] {
			reached[included] = true
			p.reach(included, reached)
		}
	}
}
