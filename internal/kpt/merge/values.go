// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// mergeValuesFile merges a values file key by key, though it is no resource.
func (f *fileMerger) mergeValuesFile() (*content.File, bool) {
	v := f.files
	if !f.inputs.values[f.name] || v.local == nil || v.upstream == nil || v.local.Mode == content.Symlink ||
		v.upstream.Mode == content.Symlink {
		return nil, false
	}
	texts := mapVersions(v, func(file *content.File) string { return string(cmp.Or(file, &content.File{}).Data) })
	merged, ok := nodeMerger{fileMerger: f, values: true}.mergeValues(texts, location{})
	return &content.File{Data: []byte(merged), Mode: v.local.Mode}, ok
}

// mergeEmbeddedValues does the same for a values file in a field, such as a ConfigMap's values.yaml.
func (m nodeMerger) mergeEmbeddedValues(v versions[*yaml.Node], at location) (*yaml.Node, bool) {
	if !m.values || !krm.IsYAML(at.key) || yamldoc.Text(v.local) == "" || yamldoc.Text(v.upstream) == "" {
		return nil, false
	}
	merged, ok := m.mergeValues(mapVersions(v, func(n *yaml.Node) string { return yamldoc.Text(n) }),
		location{path: at.path})
	return yamldoc.Restore(v.local, yamldoc.String(merged)), ok
}

// mergeValues reports false unless each text is one mapping, or has only comments.
func (m nodeMerger) mergeValues(texts versions[string], at location) (string, bool) {
	ok := !m.replace
	files := mapVersions(texts, func(text string) *yamldoc.File {
		file, err := new(yamldoc.Parser).Parse("values.yaml", []byte(text))
		ok = ok && err == nil && (len(file.Documents) == 0 || len(file.Documents) == 1 &&
			yamldoc.IsMap(file.Documents[0].Node))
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
