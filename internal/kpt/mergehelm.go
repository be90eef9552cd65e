// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// withoutOutput returns files without what their last render made of charts.
func withoutOutput(files content.Files) content.Files {
	l, inputs := layoutOf(files), withoutOwnNotes(files)
	generates := map[string]bool{}
	for dir := range l.ignores {
		generates[dir] = rendersCharts(kptfileNode(files, dir))
	}
	var parser yamldoc.Parser
	for name, stored := range files {
		dir := l.owner(name)
		if !generates[dir] || !l.holdsResources(name) || !bytes.Contains(stored.Data, []byte(helm.ChecksumAnnotation)) {
			continue
		}
		// A file that does not parse is left for the render to report, and dropping documents cannot fail.
		if file, err := parser.Parse(name, stored.Data); err == nil {
			_ = storeFile(inputs, name, file, slices.DeleteFunc(slices.Clone(file.Documents), func(doc *yamldoc.Document) bool {
				return isOutput(relative(dir, name), doc.Node)
			}))
		}
	}
	return inputs
}

// restoreOutput gives a merged package back what withoutOutput took from local to leave inputs.
// The render that follows then changes only what it must, and keeps the package's passwords.
func restoreOutput(merged, local, inputs content.Files) content.Files {
	generates := map[string]bool{}
	merged = editNotes(merged, func(dir string, notes map[string]string) {
		generates[dir] = rendersCharts(kptfileNode(merged, dir))
		for key, value := range notesOf(kptfileNode(local, dir)) {
			if generates[dir] && strings.HasPrefix(key, helm.RandomNote) {
				notes[key] = value
			}
		}
	})
	l := layoutOf(local)
	for name, file := range local {
		_, isInput := inputs[name]
		if _, taken := merged[name]; !isInput && !taken && generates[l.owner(name)] {
			merged[name] = file
		}
	}
	return merged
}

// helmInputs are what the Helm steps of a package and its subpackages read.
type helmInputs struct {
	valuesFiles map[string]bool
	// charts are folders.
	charts     map[string]bool
	valuesFrom []helm.ValuesFrom
}

func helmInputsOf(sides ...content.Files) helmInputs {
	inputs := helmInputs{valuesFiles: map[string]bool{}, charts: map[string]bool{}}
	for _, files := range sides {
		for dir := range layoutOf(files).ignores {
			for _, r := range releasesOf(files, dir) {
				inputs.charts[path.Join(dir, r.Dir())] = true
				inputs.valuesFrom = append(inputs.valuesFrom, r.Options.Values.From...)
				for _, name := range r.Options.Values.Files {
					inputs.valuesFiles[path.Join(dir, name)] = true
				}
			}
		}
	}
	return inputs
}

// paths returns the values files and the charts' files that any side has.
func (h helmInputs) paths(sides ...content.Files) []string {
	names := slices.Collect(maps.Keys(h.valuesFiles))
	for chart := range h.charts {
		for _, files := range sides {
			for name := range files {
				if within(chart, name) || strings.HasPrefix(name, chart+"-") && path.Ext(name) == ".tgz" {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// holdsValues allows for a function that has added to the resource's name.
func (h helmInputs) holdsValues(id resourceID) bool {
	return id.kind == helm.ConfigKind || slices.ContainsFunc(h.valuesFrom, func(from helm.ValuesFrom) bool {
		return (from.Kind == "" || from.Kind == id.kind) && id.kind != KptfileName && strings.Contains(id.name, from.Name)
	})
}

// settleCharts takes a chart whole from one side if each has moved to another version, since a mix would be neither.
func (m *merger) settleCharts(settled map[string]bool) {
	for _, dir := range slices.Sorted(maps.Keys(m.helm.charts)) {
		name := path.Join(dir, helm.ChartFile)
		version := mapVersions(m.files, func(files content.Files) string {
			file, err := new(yamldoc.Parser).Parse(name, files[name].Data)
			if err != nil || len(file.Documents) == 0 {
				return ""
			}
			return yamldoc.Text(file.Documents[0].Node, keyVersion)
		})
		distinct := slices.Compact(slices.Sorted(slices.Values([]string{version.base, version.local, version.upstream})))
		if m.replace || settled[name] || len(distinct) < 3 || version.local == "" || version.upstream == "" {
			continue
		}
		m.conflicts = append(m.conflicts, newConflict(name, "", keyVersion, version, false))
		for _, file := range m.paths {
			if within(dir, file) {
				if settled[file] = true; !m.preferLocal {
					copyFile(m.out, m.files.upstream, file)
				}
			}
		}
	}
}

// helmElementID identifies the elements of the lists in a RenderHelmChart.
func helmElementID(v versions[*yaml.Node], key string) func(*yaml.Node) string {
	switch key {
	case "valuesFiles", "apiVersions":
		return func(n *yaml.Node) string { return yamldoc.Text(n) }
	case "valuesFrom":
		return byFields(keyKind, keyName, "fieldPath")
	case keyHelmCharts:
		chart := func(n *yaml.Node) string { return yamldoc.Text(n, keyChartArgs, keyName) }
		if _, unique := elementsOf(v, chart); unique {
			return chart
		}
		return func(n *yaml.Node) string {
			return chart(n) + "," + byFields("releaseName", keyNamespace)(yamldoc.Get(n, "templateOptions"))
		}
	}
	return nil
}

// mergeValuesFile merges a values file key by key, though it is no resource.
func (f *fileMerger) mergeValuesFile() (*content.File, bool) {
	v := f.files
	if !f.helm.valuesFiles[f.name] || v.local == nil || v.upstream == nil || v.local.Mode == content.Symlink || v.upstream.Mode == content.Symlink {
		return nil, false
	}
	texts := mapVersions(v, func(file *content.File) string { return string(cmp.Or(file, &content.File{}).Data) })
	merged, ok := nodeMerger{fileMerger: f, values: true}.mergeValues(texts, location{})
	return &content.File{Data: []byte(merged), Mode: v.local.Mode}, ok
}

// mergeEmbeddedValues does the same for a values file in a field, such as a ConfigMap's values.yaml.
func (m nodeMerger) mergeEmbeddedValues(v versions[*yaml.Node], at location) (*yaml.Node, bool) {
	if !m.values || !isYAML(at.key) || yamldoc.Text(v.local) == "" || yamldoc.Text(v.upstream) == "" {
		return nil, false
	}
	merged, ok := m.mergeValues(mapVersions(v, func(n *yaml.Node) string { return yamldoc.Text(n) }), location{path: at.path})
	return yamldoc.Restore(v.local, yamldoc.String(merged)), ok
}

// mergeValues reports false unless each text is one mapping, or has only comments.
func (m nodeMerger) mergeValues(texts versions[string], at location) (string, bool) {
	ok := !m.replace
	files := mapVersions(texts, func(text string) *yamldoc.File {
		file, err := new(yamldoc.Parser).Parse("values.yaml", []byte(text))
		ok = ok && err == nil && (len(file.Documents) == 0 || len(file.Documents) == 1 && yamldoc.IsMap(file.Documents[0].Node))
		return file
	})
	if !ok {
		return "", false
	}
	docs := mapVersions(files, func(file *yamldoc.File) *yamldoc.Document {
		if len(file.Documents) == 0 {
			return nil
		}
		return file.Documents[0]
	})
	values := mapVersions(docs, func(doc *yamldoc.Document) *yaml.Node {
		if doc == nil {
			return yamldoc.Map()
		}
		return doc.Node
	})
	merged := m.merge(values, at)
	if yamldoc.Identical(merged, values.local) {
		return texts.local, true
	}
	doc, err := files.local.Write(docs.local, merged)
	if err != nil {
		return "", false
	}
	data, err := files.local.Assemble([]*yamldoc.Document{doc})
	return string(data), err == nil
}
