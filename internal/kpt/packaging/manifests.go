// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packaging

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

var globCharacter = regexp.MustCompile(`[*?[\]\\]`)

// FromManifests returns a package of a tree's files, but for those whose names start with a dot. It also returns the
// YAML and JSON files that it has hidden from the pipeline, because they are no manifests. A manifest with a mistake
// is not among them, so the render reports it.
func FromManifests(tree Tree, o Options) (files content.Files, hidden []string, err error) {
	names, err := tree.Paths()
	if err != nil {
		return nil, nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return strings.Contains("/"+strings.TrimSuffix(name, krm.IgnoreFile), "/.")
	})
	// As manifests, patches and templates would be published beside what they are meant to change.
	own := slices.DeleteFunc(slices.Clone(names), inSubpackage(names))
	if err := cmp.Or(choiceAmong(own, Kustomization), choiceAmong(own, Chart)); err != nil {
		return nil, nil, err
	}
	if files, err = (&reader{tree: tree, limits: o.Limits}).keep(names); err != nil {
		return nil, nil, err
	}
	layout, found := krm.LayoutOf(files), false
	var parser yamldoc.Parser
	for _, name := range slices.DeleteFunc(own, func(name string) bool { return !layout.HoldsResources(name) }) {
		switch file, err := parser.Parse(name, files[name].Data); {
		case err != nil || slices.ContainsFunc(file.Documents, isManifest):
			found = true
		case len(file.Documents) > 0:
			hidden = append(hidden, name)
		}
	}
	if !found {
		return nil, nil, cmp.Or(choiceAmong(names, Package),
			errors.New("it has no Kptfile, Chart.yaml or kustomization.yaml, and no manifest in a .yaml or .json file"))
	}
	hide(files, hidden)
	files, err = complete(files, krm.NewKptfile(o.Name), o)
	return files, hidden, err
}

func inSubpackage(names []string) func(name string) bool {
	listed := content.Files{}
	for _, name := range names {
		listed[name] = content.File{}
	}
	layout := krm.LayoutOf(listed)
	return func(name string) bool { return layout.Owner(name) != krm.Root }
}

// isManifest reports whether a document was meant as a resource, though it may lack a field.
func isManifest(doc *yamldoc.Document) bool {
	has := func(key string) bool { return yamldoc.Get(doc.Node, key) != nil }
	return has(krm.KeyKind) || has(krm.KeyAPIVersion) && has(krm.KeyMetadata)
}

func hide(files content.Files, names []string) {
	if len(names) == 0 {
		return
	}
	var text strings.Builder
	if rules := strings.TrimRight(content.Text(files[krm.IgnoreFile].Data), "\n"); rules != "" {
		text.WriteString(rules + "\n")
	}
	for _, name := range names {
		text.WriteString("/" + globCharacter.ReplaceAllString(name, `\$0`) + "\n")
	}
	files[krm.IgnoreFile] = content.File{Data: []byte(text.String())}
}
