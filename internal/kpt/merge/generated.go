// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// rendering returns the generators whose output each package's pipeline makes, by its directory.
func rendering(files content.Files) map[string][]generator.Terms {
	all := map[string][]generator.Terms{}
	for _, dir := range krm.LayoutOf(files).Packages() {
		n := krm.KptfileNode(files, dir)
		for _, g := range generators.All {
			if g.Terms().RendersIn(n) {
				all[dir] = append(all[dir], g.Terms())
			}
		}
	}
	return all
}

func mayHoldOutput(file content.File, of []generator.Terms) bool {
	return slices.ContainsFunc(of,
		func(t generator.Terms) bool { return bytes.Contains(file.Data, []byte(t.ChecksumMark())) })
}

// withoutOutput returns files without what generators made in their last render.
func withoutOutput(files content.Files) content.Files {
	l, inputs, renders := krm.LayoutOf(files), generators.WithoutOwnNotes(files), rendering(files)
	var parser yamldoc.Parser
	for name, stored := range files {
		dir := l.Owner(name)
		if dir == path.Dir(name) && krm.IsGeneratedKustomization(name, stored) {
			delete(inputs, name)
		}
		if !mayHoldOutput(stored, renders[dir]) || !l.HoldsResources(name) {
			continue
		}
		isOutput := func(doc *yamldoc.Document) bool {
			return slices.ContainsFunc(renders[dir], func(t generator.Terms) bool {
				return t.IsOutput(krm.Relative(dir, name), doc.Node)
			})
		}
		// A file that does not parse is left for the render to report, and dropping documents cannot fail.
		if file, err := parser.Parse(name, stored.Data); err == nil {
			_ = krm.StoreFile(inputs, name, file, slices.DeleteFunc(slices.Clone(file.Documents), isOutput))
		}
	}
	return inputs
}

// restoreOutput gives a merged package back what withoutOutput took from local to leave inputs.
// The render that follows then changes only what it must, and keeps the package's passwords.
func restoreOutput(merged, local, inputs content.Files) content.Files {
	merged = krm.EditKptfiles(merged, func(dir string, n *yaml.Node) *yaml.Node {
		for _, g := range generators.All {
			if terms := g.Terms(); terms.RendersIn(n) {
				notes := terms.Annotations(krm.KptfileNode(local, dir))
				maps.DeleteFunc(notes, func(key, _ string) bool { return g.Lifetime(key) != generator.Private })
				maps.Copy(notes, terms.Annotations(n))
				n = terms.SetAnnotations(n, notes)
			}
		}
		return n
	})
	l, renders := krm.LayoutOf(local), rendering(merged)
	for name, file := range local {
		_, isInput := inputs[name]
		if _, taken := merged[name]; isInput || taken {
			continue
		}
		_, stays := merged[path.Join(path.Dir(name), krm.KptfileName)]
		if mayHoldOutput(file, renders[l.Owner(name)]) || stays && krm.IsGeneratedKustomization(name, file) {
			merged[name] = file
		}
	}
	return merged
}

// generatorInputs are what the generators of a package and its subpackages read.
type generatorInputs struct {
	generators.Inputs
	// values and versioned are as in generator.Input, with paths from the root.
	values, versioned map[string]bool
}

func generatorInputsOf(sides ...content.Files) generatorInputs {
	all := generatorInputs{generators.InputsOf(sides...), map[string]bool{}, map[string]bool{}}
	for dir, steps := range all.Inputs {
		for _, input := range steps {
			for _, name := range input.Values {
				all.values[path.Join(dir, name)] = true
			}
			for _, name := range input.Versioned {
				all.versioned[path.Join(dir, name)] = true
			}
		}
	}
	return all
}

// paths returns the files of any side that a generator reads.
func (in generatorInputs) paths(sides ...content.Files) []string {
	paths := make([][]string, len(sides))
	for i, files := range sides {
		paths[i] = files.Paths()
	}
	return slices.DeleteFunc(slices.Concat(paths...), func(name string) bool { return !in.Reads(name) })
}

func (in generatorInputs) holdsValues(id krm.ID) bool {
	for _, steps := range in.Inputs {
		for _, input := range steps {
			if input.HoldsValues != nil && input.HoldsValues(id) {
				return true
			}
		}
	}
	return configuredBy(id) != nil
}

// configuredBy returns the generator that a resource is the typed config of, or nil.
func configuredBy(id krm.ID) generator.Generator {
	return generators.Find(func(t generator.Terms) bool { return id.Kind != "" && t.ConfigKind == id.Kind })
}

// settleVersioned takes a generator's folder whole from one side if each has moved to another version.
func (m *merger) settleVersioned(settled map[string]bool) {
	const keyVersion = "version"
	for _, name := range slices.Sorted(maps.Keys(m.inputs.versioned)) {
		version := mapVersions(m.files, func(files content.Files) string {
			file, err := new(yamldoc.Parser).Parse(name, files[name].Data)
			if err != nil || len(file.Documents) == 0 {
				return ""
			}
			return yamldoc.Text(file.Documents[0].Node, keyVersion)
		})
		distinct := slices.Compact(slices.Sorted(slices.Values([]string{
			version.base, version.local, version.upstream,
		})))
		if m.replace || settled[name] || len(distinct) < 3 || version.local == "" || version.upstream == "" {
			continue
		}
		m.conflicts = append(m.conflicts, newConflict(name, "", keyVersion, version, m.preferLocal))
		for _, file := range m.paths {
			if krm.Within(path.Dir(name), file) {
				if settled[file] = true; !m.preferLocal {
					krm.CopyFile(m.out, m.files.upstream, file)
				}
			}
		}
	}
}
