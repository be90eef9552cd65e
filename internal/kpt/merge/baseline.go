// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// renderBase returns what the local package would be had its user touched only the pipeline and its inputs.
// Those inputs are returned without the user's edits, so that these still show as edits.
func renderBase(base, local content.Files, render func(content.Files) content.Files) content.Files {
	probe, configs := withLocalPipelines(base, local)
	borrowed := []string{krm.ContextFile}
	for name := range configs {
		if _, ok := base[name]; !ok {
			borrowed = append(borrowed, name)
		}
	}
	// Without the hidden input that the local pipeline expects, it would stop at a generator's step.
	borrowed = append(borrowed, generatorInputsOf(local).paths(base, local)...)
	first := renderWith(probe, local, borrowed, base, render)

	inputs := slices.Clone(borrowed)
	l := krm.LayoutOf(local)
	var parser yamldoc.Parser
	for name, file := range local {
		if krm.IsKptfile(name) || name == krm.ContextFile || file.Equal(first[name]) {
			continue
		}
		if configs[name] || l.HoldsResources(name) && holdsOnlyLocalConfig(&parser, name, file) {
			inputs = append(inputs, name)
		}
	}
	if len(inputs) == len(borrowed) {
		return first
	}
	return renderWith(probe, local, inputs, first, render)
}

// renderWith renders probe with the named files of local, and then sets those to what they are in reset.
func renderWith(
	probe, local content.Files, names []string, reset content.Files, render func(content.Files,
	) content.Files) content.Files {
	probe = maps.Clone(probe)
	for _, name := range names {
		krm.CopyFile(probe, local, name)
	}
	rendered := render(probe)
	for _, name := range names {
		krm.CopyFile(rendered, reset, name)
	}
	return rendered
}

// withLocalPipelines returns base with the pipelines of local, and the files that these name as configuration.
func withLocalPipelines(base, local content.Files) (content.Files, map[string]bool) {
	probe, configs := maps.Clone(base), map[string]bool{}
	var parser yamldoc.Parser
	for _, dir := range krm.LayoutOf(base).Packages() {
		name, kptfile := path.Join(dir, krm.KptfileName), krm.KptfileNode(local, dir)
		file, err := krm.ReadKptfile(&parser, base, name)
		if err != nil || kptfile == nil {
			continue
		}
		err = krm.EditFile(probe, name, file, func(n *yaml.Node) *yaml.Node {
			return krm.SetSection(n, krm.KeyPipeline, yamldoc.Get(kptfile, krm.KeyPipeline))
		})
		if err != nil {
			continue
		}
		for _, config := range krm.ConfigFiles(local, dir) {
			configs[config] = true
		}
	}
	return probe, configs
}

// holdsOnlyLocalConfig reports whether a file is there to feed functions, and not to be deployed.
func holdsOnlyLocalConfig(parser *yamldoc.Parser, name string, stored content.File) bool {
	file, err := parser.Parse(name, stored.Data)
	return err == nil && !slices.ContainsFunc(file.Documents,
		func(doc *yamldoc.Document) bool { return !krm.IsLocalConfig(doc.Node) })
}
