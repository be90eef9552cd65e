// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const variantStepPrefix = "PackageVariant."

// Variant is what a PackageVariant changes in a package.
type Variant struct {
	Name string
	// Context is set in the package context, and then RemoveKeys are deleted from it.
	Context    map[string]string
	RemoveKeys []string
	// Mutators and Validators go before the package's own.
	Mutators, Validators []Function
	// Inject chooses what goes into an injection point.
	Inject func(InjectionPoint) (Injection, error)
	// KeepMessages leaves the condition of a point that is still not filled as it is, whatever the cause is now.
	KeepMessages bool
}

// Function is an entry of a pipeline.
type Function struct {
	Image, Exec, ConfigPath, Name, Tag, When string
	ConfigMap                                map[string]string
	Selectors, Exclude                       []ResourceSelector
}

// ResourceSelector is an entry of a function's selectors or exclude.
type ResourceSelector struct {
	APIVersion, Kind, Name, Namespace string
	Labels, Annotations               map[string]string
}

// Apply returns the package with the variant's changes. Applying them again changes nothing.
func (v Variant) Apply(files content.Files) (content.Files, error) {
	changed := maps.Clone(files)
	if err := v.editContext(changed); err != nil {
		return nil, err
	}
	changed, err := editKptfile(changed, v.editPipeline)
	if err != nil {
		return nil, err
	}
	return v.inject(changed)
}

func (v Variant) editContext(files content.Files) error {
	if len(v.Context)+len(v.RemoveKeys) == 0 {
		return nil
	}
	stored, ok := files[contextFile]
	if !ok || stored.Mode == content.Symlink {
		return errors.New("the package has no " + contextFile + " to hold spec.packageContext")
	}
	file, err := new(yamldoc.Parser).Parse(contextFile, stored.Data)
	if err != nil {
		return err
	}
	editable := func(n *yaml.Node) bool { return isPackageContext(n) && yamldoc.IsMap(yamldoc.Get(n, injectedData)) }
	if !slices.ContainsFunc(file.Documents, func(doc *yamldoc.Document) bool { return editable(doc.Node) }) {
		return fmt.Errorf("%s must hold the ConfigMap %s, with a data map", contextFile, contextName)
	}
	return editFile(files, contextFile, file, func(n *yaml.Node) *yaml.Node {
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

func (v Variant) editPipeline(kptfile *yaml.Node) *yaml.Node {
	before := yamldoc.Get(kptfile, keyPipeline)
	after := v.prepend(before, keyMutators, v.Mutators)
	if after = v.prepend(after, keyValidators, v.Validators); after == before {
		return kptfile
	}
	return setSection(kptfile, keyPipeline, yamldoc.NilIfEmpty(after))
}

// stepIndex ends the name of a variant's function. What comes before it may hold dots.
var stepIndex = regexp.MustCompile(`\.[0-9]+$`)

func (v Variant) prepend(pipeline *yaml.Node, list string, functions []Function) *yaml.Node {
	prefix := variantStepPrefix + v.Name + "."
	before := yamldoc.Items(yamldoc.Get(pipeline, list))
	after := make([]*yaml.Node, 0, len(functions)+len(before))
	for i, f := range functions {
		f.Name = fmt.Sprintf("%s%s.%d", prefix, f.Name, i)
		after = append(after, f.node())
	}
	for _, step := range before {
		if rest, ours := strings.CutPrefix(yamldoc.Text(step, keyName), prefix); !ours || !stepIndex.MatchString(rest) {
			after = append(after, step)
		}
	}
	if slices.EqualFunc(before, after, yamldoc.Equal) {
		return pipeline
	}
	return yamldoc.SetBefore(pipeline, yamldoc.NilIfEmpty(yamldoc.List(after...)), list, keyValidators)
}

func (f Function) node() *yaml.Node {
	n := yamldoc.Map(keyImage, f.Image, "exec", f.Exec, "configPath", f.ConfigPath)
	n = yamldoc.Set(n, yamldoc.NilIfEmpty(mapNode(f.ConfigMap)), "configMap")
	n = yamldoc.WithContent(n, slices.Concat(n.Content, yamldoc.Map(keyName, f.Name, "tag", f.Tag, "when", f.When).Content))
	n = yamldoc.Set(n, selectorsNode(f.Selectors), "selectors")
	return yamldoc.Set(n, selectorsNode(f.Exclude), "exclude")
}

func selectorsNode(selectors []ResourceSelector) *yaml.Node {
	list := yamldoc.List()
	for _, s := range selectors {
		n := yamldoc.Map(keyAPIVersion, s.APIVersion, keyKind, s.Kind, keyName, s.Name, keyNamespace, s.Namespace)
		n = yamldoc.Set(n, yamldoc.NilIfEmpty(mapNode(s.Labels)), keyLabels)
		list.Content = append(list.Content, yamldoc.Set(n, yamldoc.NilIfEmpty(mapNode(s.Annotations)), keyAnnotations))
	}
	return yamldoc.NilIfEmpty(list)
}

// Undone reports whether a render took back all that was changed in a package: the files that differ between
// before and changed are, in rendered, as they were before.
func Undone(before, changed, rendered content.Files) bool {
	probe := maps.Clone(before)
	for name, file := range changed {
		if !file.Equal(before[name]) {
			copyFile(probe, rendered, name)
		}
	}
	return SameButStatus(before, probe)
}

// isVariantStep tells a function that a variant added. Its name must not change how the package's own are paired
// in an upgrade, or every change to upstream's pipeline would be a conflict.
func isVariantStep(step *yaml.Node) bool {
	return strings.HasPrefix(yamldoc.Text(step, keyName), variantStepPrefix)
}
