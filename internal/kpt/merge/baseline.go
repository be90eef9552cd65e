// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// baseline tells what the local pipeline wrote from what the user did, by running it on upstream's revisions.
type baseline struct {
	// run returns files after as much of their pipelines as succeeds.
	run func(content.Files) (content.Files, error)
	// local is the package without the output of its generators, and stored with it.
	local, stored content.Files
	// misfit is how a pipeline that works failed on upstream's files. err is any other failure, and ends the upgrade.
	misfit, err error
}

// of returns what the local package would be, had it come from a revision and its user touched only the pipeline and
// its inputs.
func (b *baseline) of(revision content.Files) content.Files {
	rendered, failure := b.render(revision)
	if failure == nil || b.err != nil {
		return rendered
	}
	if !function.IsUnavailable(failure) {
		// A function may need a value that a blueprint leaves for its sites to fill in.
		_, err := b.run(b.stored)
		if err == nil {
			b.misfit = cmp.Or(b.misfit, failure)
			return rendered
		}
		failure = err
	}
	b.err = fmt.Errorf("the current package's pipeline must run, to tell what it wrote from your edits: %w", failure)
	return rendered
}

// render returns the pipeline's inputs without the user's edits, so that these still show as edits.
func (b *baseline) render(revision content.Files) (content.Files, error) {
	probe, configs := withLocalPipelines(revision, b.local)
	borrowed := []string{krm.ContextFile}
	for name := range configs {
		if _, ok := revision[name]; !ok {
			borrowed = append(borrowed, name)
		}
	}
	// Without the hidden input that the local pipeline expects, it would stop at a generator's step.
	borrowed = append(borrowed, generatorInputsOf(b.local).paths(revision, b.local)...)
	first, failure := b.renderWith(probe, borrowed, revision)

	var edited, own []string
	l := krm.LayoutOf(b.local)
	var parser yamldoc.Parser
	for name, file := range b.local {
		_, shared := revision[name]
		switch {
		case krm.IsKptfile(name) || name == krm.ContextFile || file.Equal(first[name]):
		case configs[name] || l.HoldsResources(name) && holdsOnlyLocalConfig(&parser, name, file):
			edited = append(edited, name)
		case !shared && l.HoldsResources(name):
			own = append(own, name)
		}
	}
	rendered := first
	if len(edited) > 0 && !function.IsUnavailable(failure) {
		rendered, failure = b.renderWith(probe, slices.Concat(borrowed, edited), first)
	}
	// A step may read a resource that only the local package has.
	if len(own) > 0 && failure != nil && !function.IsUnavailable(failure) {
		rendered, failure = b.renderWith(probe, slices.Concat(borrowed, edited, own), first)
	}
	return rendered, failure
}

// renderWith renders probe with the named local files, and then sets those to what they are in reset.
func (b *baseline) renderWith(probe content.Files, names []string, reset content.Files) (content.Files, error) {
	probe = maps.Clone(probe)
	for _, name := range names {
		krm.CopyFile(probe, b.local, name)
	}
	rendered, failure := b.run(probe)
	rendered = withoutOutput(rendered)
	for _, name := range names {
		krm.CopyFile(rendered, reset, name)
	}
	return rendered, failure
}

// lookahead is the new upstream as the local pipeline would leave it. It is rendered only if a merge asks.
type lookahead struct {
	render func() content.Files
	// resources are by their merge key, in their file and in none.
	resources map[[2]string]*yaml.Node
}

// find returns what becomes of one of upstream's resources, or nil.
func (l *lookahead) find(file string, n *yaml.Node) *yaml.Node {
	if l == nil {
		return nil
	}
	// A JSON file has no merge keys, and only one resource.
	keyOf := func(name string, n *yaml.Node) string {
		if !krm.IsYAML(name) {
			return name
		}
		return idText(krm.MergeID(n))
	}
	if l.resources == nil {
		l.resources = map[[2]string]*yaml.Node{}
		rendered := newDraft(l.render())
		layout := krm.LayoutOf(rendered.files)
		for _, name := range rendered.files.Paths() {
			if !layout.HoldsResources(name) {
				continue
			}
			for _, doc := range rendered.documents(name) {
				key := keyOf(name, doc.Node)
				l.resources[[2]string{name, key}], l.resources[[2]string{"", key}] = doc.Node, doc.Node
			}
		}
	}
	return cmp.Or(l.resources[[2]string{file, keyOf(file, n)}], l.resources[[2]string{"", keyOf(file, n)}])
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
