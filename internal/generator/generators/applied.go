// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package generators

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Inputs are what the generators of a package and its subpackages read, by the directory of their package.
type Inputs map[string][]generator.Input

// InputsOf covers the steps of all the versions of a package that it is given.
func InputsOf(versions ...content.Files) Inputs {
	all := Inputs{}
	for _, files := range versions {
		for _, dir := range krm.LayoutOf(files).Packages() {
			for _, g := range All {
				for _, config := range g.Terms().Configs(files, dir) {
					all[dir] = append(all[dir], g.Input(config, krm.FilesOf(files, dir)))
				}
			}
		}
	}
	return all
}

// Reads reports whether a generator reads the file.
func (in Inputs) Reads(name string) bool {
	for dir := name; dir != krm.Root; {
		dir = path.Dir(dir)
		for _, input := range in[dir] {
			if input.Reads != nil && input.Reads(krm.Relative(dir, name)) {
				return true
			}
		}
	}
	return false
}

// Sorter tells what a site applies of a package from what is only there to make it.
type Sorter struct {
	krm.Layout
	configs []string
}

// SorterOf reads a package's Kptfiles.
func SorterOf(files content.Files) Sorter {
	s := Sorter{Layout: krm.LayoutOf(files)}
	for _, dir := range s.Packages() {
		s.configs = append(s.configs, krm.ConfigFiles(files, dir)...)
	}
	return s
}

// Applies reports whether a resource of a file is meant for the cluster. A function's configuration is not, unless
// its local-config annotation says false.
func (s Sorter) Applies(file string, n *yaml.Node) bool {
	group := krm.IDOf(n).Group
	forTools := group == "kpt.dev" && krm.IsKptfile(file) || strings.HasSuffix("."+group, ".fn.kpt.dev") ||
		group == krm.KustomizationGroup || krm.IsPackageContext(n)
	configures := slices.Contains(s.configs, file) && krm.AnnotationOf(n, krm.LocalConfigAnnotation) == ""
	return s.HoldsResources(file) && krm.Check(n) == nil && !forTools && !configures && !krm.IsLocalConfig(n)
}

// Applied returns all that a site applies of a package and its subpackages, in the order of the files.
func Applied(files content.Files) ([]schema.Resource, error) {
	sorter := SorterOf(files)
	held, err := Held(files)
	return slices.DeleteFunc(held, func(r schema.Resource) bool { return !sorter.Applies(r.File, r.Node) }), err
}

// Held returns every resource that a render would read, in the order of the files.
func Held(files content.Files) (held []schema.Resource, _ error) {
	layout := krm.LayoutOf(files)
	var parser yamldoc.Parser
	for _, name := range files.Paths() {
		if !layout.HoldsResources(name) {
			continue
		}
		file, err := parser.Parse(name, files[name].Data)
		if err != nil {
			return nil, err
		}
		for _, doc := range file.Documents {
			for _, n := range krm.Unwrap(doc.Node) {
				held = append(held, schema.Resource{File: name, Node: n})
			}
		}
	}
	return held, nil
}
