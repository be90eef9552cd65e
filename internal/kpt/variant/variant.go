// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package variant makes a PackageVariant's edits to a package: its context, its functions and its injected values.
package variant

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Variant is what a PackageVariant changes in a package.
type Variant struct {
	Name string
	// Context is set in the package context, and then RemoveKeys are deleted from it.
	Context    map[string]string
	RemoveKeys []string
	// Mutators and Validators go before the package's own.
	Mutators, Validators []kptfile.Function
	// Inject chooses what goes into an injection point.
	Inject func(InjectionPoint) (Injection, error)
	// KeepMessages leaves the condition of a point that is still not filled as it is, whatever the cause is now.
	KeepMessages bool
}

// Apply returns the package with the variant's changes. Applying them again changes nothing.
func (v Variant) Apply(files content.Files) (content.Files, error) {
	changed := maps.Clone(files)
	if err := v.editContext(changed); err != nil {
		return nil, err
	}
	changed, err := krm.EditKptfile(changed, v.editPipeline)
	if err != nil {
		return nil, err
	}
	return v.inject(changed)
}

func (v Variant) editContext(files content.Files) error {
	if len(v.Context)+len(v.RemoveKeys) == 0 {
		return nil
	}
	stored, ok := files[krm.ContextFile]
	if !ok || stored.Mode == content.Symlink {
		return errors.New("the package has no " + krm.ContextFile + " to hold spec.packageContext")
	}
	file, err := new(yamldoc.Parser).Parse(krm.ContextFile, stored.Data)
	if err != nil {
		return err
	}
	editable := func(n *yaml.Node) bool {
		return krm.IsPackageContext(n) &&
			yamldoc.IsMap(yamldoc.Get(n, injectedData))
	}
	if !slices.ContainsFunc(file.Documents, func(doc *yamldoc.Document) bool { return editable(doc.Node) }) {
		return fmt.Errorf("%s must hold the ConfigMap %s, with a data map", krm.ContextFile, krm.ContextName)
	}
	return krm.EditFile(files, krm.ContextFile, file, func(n *yaml.Node) *yaml.Node {
		if !editable(n) {
			return n
		}
		for _, key := range slices.Sorted(maps.Keys(v.Context)) {
			n = yamldoc.Set(n, yamldoc.String(v.Context[key]), injectedData, key)
		}
		for _, key := range v.RemoveKeys {
			n = yamldoc.Set(n, nil, injectedData, key)
		}
		return n
	})
}

func (v Variant) editPipeline(n *yaml.Node) *yaml.Node {
	before := yamldoc.Get(n, krm.KeyPipeline)
	after := v.prepend(before, krm.KeyMutators, v.Mutators)
	if after = v.prepend(after, krm.KeyValidators, v.Validators); after == before {
		return n
	}
	return krm.SetSection(n, krm.KeyPipeline, yamldoc.NilIfEmpty(after))
}

// stepIndex ends the name of a variant's function. What comes before it may hold dots.
var stepIndex = regexp.MustCompile(`\.[0-9]+$`)

func (v Variant) prepend(pipeline *yaml.Node, list string, functions []kptfile.Function) *yaml.Node {
	prefix := kptfile.VariantPrefix + v.Name + "."
	before := yamldoc.Items(yamldoc.Get(pipeline, list))
	after := make([]*yaml.Node, 0, len(functions)+len(before))
	for i, f := range functions {
		f.Name = fmt.Sprintf("%s%s.%d", prefix, f.Name, i)
		after = append(after, f.Node())
	}
	for _, step := range before {
		if rest, ours := strings.CutPrefix(yamldoc.Text(step, krm.KeyName), prefix); !ours ||
			!stepIndex.MatchString(rest) {
			after = append(after, step)
		}
	}
	if slices.EqualFunc(before, after, yamldoc.Equal) {
		return pipeline
	}
	return yamldoc.SetBefore(pipeline, yamldoc.NilIfEmpty(yamldoc.List(after...)), list, krm.KeyValidators)
}

// Undone reports whether a render took back all that was changed in a package: the files that differ between
// before and changed are, in rendered, as they were before.
func Undone(before, changed, rendered content.Files) bool {
	probe := maps.Clone(before)
	for name, file := range changed {
		if !file.Equal(before[name]) {
			krm.CopyFile(probe, rendered, name)
		}
	}
	return kptfile.SameButStatus(before, probe)
}

// IsStep tells a function that a variant added. Its name must not change how the package's own are paired
// in an upgrade, or every change to upstream's pipeline would be a conflict.
func IsStep(step *yaml.Node) bool {
	return strings.HasPrefix(yamldoc.Text(step, krm.KeyName), kptfile.VariantPrefix)
}
