// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package applied hands a GitOps agent what it is to apply of a package: as a kustomization that lists it, or as one
// stream. Which resources those are is for generators.Sorter to say.
package applied

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const keyResources = "resources"

// listing is what the kustomization of one package names. Paths are from the root.
type listing struct {
	dir string
	// folders have a person's kustomization.
	folders []string
	// files have the positions of their resources in Package.resources.
	files map[string][]int
	// findings are reasons why kustomize would not build it as meant.
	findings []finding.Finding
}

func (p Package) list(dir string) listing {
	l := listing{dir: dir, folders: p.outermost(dir), files: map[string][]int{}}
	builders := map[string]string{}
	for _, folder := range l.folders {
		reached := map[string]bool{}
		p.reach(folder, reached)
		for _, part := range slices.Sorted(maps.Keys(reached)) {
			own, isFolder := p.own[part]
			if first, shared := builders[part]; shared && isFolder && !own.component {
				l.findings = append(l.findings, finding.Finding{
					Kind: finding.Collision, File: p.own[folder].file, Cause: first, Message: fmt.Sprintf(
						"%s is built on %s too, and an agent would apply both. List the folder that this site does "+
							"not use in %s", first, part, krm.IgnoreFile),
				})
			}
			builders[part] = cmp.Or(builders[part], folder)
		}
	}
	wanted := map[string]bool{}
	for i, r := range p.resources {
		if krm.Within(dir, r.File) && !p.hasOwnAbove(dir, r.File) && !isWithinAny(builders, r.File) {
			l.files[r.File] = append(l.files[r.File], i)
			wanted[r.File] = wanted[r.File] || p.sorter.Applies(r.File, r.Node)
		}
	}
	maps.DeleteFunc(l.files, func(name string, _ []int) bool { return !wanted[name] })
	return l
}

func isWithinAny(parts map[string]string, name string) bool {
	for ; name != krm.Root; name = path.Dir(name) {
		if _, ok := parts[name]; ok {
			return true
		}
	}
	return false
}

// held returns every resource of the listed files, in order.
func (p Package) held(l listing) []schema.Resource {
	var resources []schema.Resource
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		for _, i := range l.files[name] {
			resources = append(resources, p.resources[i])
		}
	}
	return resources
}

// kustomization returns the listing as kustomize reads it.
func (p Package) kustomization(l listing) (*yaml.Node, error) {
	names := slices.AppendSeq(slices.Clone(l.folders), maps.Keys(l.files))
	slices.Sort(names)
	entries := make([]*yaml.Node, len(names))
	for i, name := range names {
		// Kustomize would take these for an address.
		if name = krm.Relative(l.dir, name); strings.ContainsAny(name, ":@") || strings.HasPrefix(name, "github.com") {
			name = "./" + name
		}
		entries[i] = yamldoc.String(name)
	}
	n := yamldoc.Set(krm.NewKustomization(), yamldoc.List(entries...), keyResources)
	if len(entries) == 0 {
		// Kustomize 5.2 refuses an empty list with nothing beside it.
		n = yamldoc.Set(n, yamldoc.List(yamldoc.String("originAnnotations")), "buildMetadata")
	}
	// Kustomize drops local config by itself, and must be told of anything else that shares a file with the applied.
	var patches []*yaml.Node
	for _, r := range p.held(l) {
		if p.sorter.Applies(r.File, r.Node) || krm.IsLocalConfig(r.Node) {
			continue
		}
		id := krm.IDOf(r.Node)
		patch, err := yamldoc.Encode(yamldoc.Set(
			yamldoc.Map("$patch", "delete", krm.KeyAPIVersion, yamldoc.Text(r.Node, krm.KeyAPIVersion),
				krm.KeyKind, id.Kind),
			yamldoc.Map(krm.KeyName, id.Name, krm.KeyNamespace, id.Namespace), krm.KeyMetadata))
		if err != nil {
			return nil, err
		}
		patches = append(patches, yamldoc.Map("patch", patch))
	}
	return krm.MarkKustomization(yamldoc.Set(n, yamldoc.NilIfEmpty(yamldoc.List(patches...)), "patches")), nil
}
