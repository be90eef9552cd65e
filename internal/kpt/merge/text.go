// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// mergeText merges a file that holds no resources. It reports false if the file is one value.
func (f *fileMerger) mergeText() ([]byte, bool) {
	v := f.files
	for _, file := range []*content.File{v.local, v.upstream, cmp.Or(v.base, v.local)} {
		if f.replace || file == nil || file.Mode == content.Symlink {
			return nil, false
		}
	}
	data := mapVersions(v, func(file *content.File) []byte { return cmp.Or(file, &content.File{}).Data })
	keys := nodeMerger{
		fileMerger: f, document: document{file: f.name, known: f.schemas}, values: !isKustomization(f.name),
		secret: !isKustomization(f.name) && f.mayHoldSecret() && !f.inputs.values[f.name],
	}
	if f.inputs.values[f.name] || isKustomization(f.name) {
		if merged, ok := keys.mergeKeys(f.name, data, location{}); ok {
			return merged, true
		}
	}
	merged, overlaps, ok := f.mergeByLine(f.name, data)
	if ok && len(overlaps) == 0 {
		return merged, true
	}
	if isData(f.name) && !isTemplate(f.name) {
		if merged, ok := keys.mergeKeys(f.name, data, location{}); ok {
			return merged, true
		}
	}
	if !ok {
		return nil, false
	}
	hide := f.mayHoldSecret()
	for _, o := range overlaps {
		values := mapVersions(o.versions, func(lines []string) string {
			return strings.ToValidUTF8(joined(lines, lf), "?")
		})
		if hide {
			values = hidden(values)
		}
		field := lineRange{o.from, o.from + len(*o.of(f.winningSide()))}.String()
		f.conflicts = append(f.conflicts, newConflict(f.name, "", field, values, f.preferLocal))
	}
	return merged, true
}

// isTemplate reports whether a file that is hidden from the pipeline may only look like YAML.
func isTemplate(name string) bool { return strings.Contains("/"+name, "/templates/") }

func (r mergeRules) winningSide() side {
	if r.preferLocal {
		return localSide
	}
	return upstreamSide
}

// mergeByLine reports false unless each version is text, some line is in no conflict, and YAML or JSON stays that.
func (r mergeRules) mergeByLine(name string, data versions[[]byte]) ([]byte, []overlap, bool) {
	ok := true
	data.rendered = nil
	texts := mapVersions(data, func(data []byte) text {
		t, isText := readText(data)
		ok = ok && isText
		return t
	})
	if !ok {
		return nil, nil, false
	}
	merged, overlaps := mergeLines(texts, r.winningSide())
	if len(overlaps) == 1 && len(overlaps[0].base) == len(texts.base.lines) {
		return nil, nil, false
	}
	parses := func(data []byte) bool {
		_, err := new(yamldoc.Parser).Parse(name, data)
		return err == nil
	}
	result := merged.bytes()
	return result, overlaps, !isData(name) || parses(result) || !parses(data.local) || !parses(data.upstream)
}

// mergeEmbedded merges a file in a field, such as a key of a ConfigMap: a generator's values by key, and other text by
// line if no line is in conflict.
func (m nodeMerger) mergeEmbedded(v versions[*yaml.Node], at location) (*yaml.Node, bool) {
	if m.replace || yamldoc.Text(v.local) == "" || yamldoc.Text(v.upstream) == "" {
		return nil, false
	}
	data := mapVersions(v, func(n *yaml.Node) []byte { return []byte(yamldoc.Text(n)) })
	if m.values && krm.IsYAML(at.key) {
		if merged, ok := m.mergeKeys(at.key, data, location{path: at.path}); ok {
			return yamldoc.Restore(v.local, yamldoc.String(string(merged))), true
		}
	}
	if !strings.Contains(yamldoc.Text(v.base), lf) {
		return nil, false
	}
	merged, overlaps, ok := m.mergeByLine(at.key, data)
	return yamldoc.Restore(v.local, yamldoc.String(string(merged))), ok && len(overlaps) == 0
}

// mergeKeys reports false unless each text is one mapping, or has only comments.
func (m nodeMerger) mergeKeys(name string, data versions[[]byte], at location) ([]byte, bool) {
	ok := true
	files := mapVersions(data, func(text []byte) *yamldoc.File {
		file, err := new(yamldoc.Parser).Parse(name, text)
		ok = ok && err == nil && (len(file.Documents) == 0 || len(file.Documents) == 1 &&
			yamldoc.IsMap(file.Documents[0].Node))
		return file
	})
	if !ok {
		return nil, false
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
		return data.local, true
	}
	doc, err := files.local.Write(docs.local, merged)
	if err != nil {
		return nil, false
	}
	result, err := files.local.Assemble([]*yamldoc.Document{doc})
	return result, err == nil
}
