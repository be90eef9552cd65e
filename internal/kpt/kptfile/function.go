// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kptfile

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Function is one function of a pipeline.
type Function struct {
	Name, Image, Tag, Exec, When string
	ConfigPath                   string            `yaml:"configPath"`
	ConfigMap                    map[string]string `yaml:"configMap"`
	Selectors, Exclude           []Selector
}

// VariantPrefix starts the name of each function that a PackageVariant adds.
const VariantPrefix = "PackageVariant."

// FromVariant reports whether a PackageVariant added the function.
func (f Function) FromVariant() bool { return strings.HasPrefix(f.Name, VariantPrefix) }

// Validate refuses a function that Porch cannot run.
func (f Function) Validate() error {
	switch {
	case f.Image == "" && f.Exec == "":
		return errors.New("must specify `image`")
	case f.Image != "" && f.Exec != "":
		return errors.New("must not specify both `image` and `exec`")
	case f.Exec != "":
		return errors.New("an `exec` function must run with `--allow-exec` option, which Porch does not offer; use " +
			"`image`")
	case f.ConfigPath != "" && len(f.ConfigMap) > 0:
		return errors.New("must not specify both `configMap` and `configPath`")
	case path.IsAbs(f.ConfigPath):
		return fmt.Errorf("configPath %q must be relative", f.ConfigPath)
	case slices.Contains(strings.Split(path.Clean(f.ConfigPath), "/"), ".."):
		return fmt.Errorf("configPath %q must not be outside the package", f.ConfigPath)
	}
	return nil
}

// Selector matches the resources that have all of its values.
type Selector struct {
	APIVersion            string `yaml:"apiVersion"`
	Kind, Name, Namespace string
	Labels, Annotations   map[string]string
}

func (s Selector) isEmpty() bool {
	return s.APIVersion+s.Kind+s.Name+s.Namespace == "" && len(s.Labels)+len(s.Annotations) == 0
}

func (s Selector) matches(n *yaml.Node) bool {
	is := func(want string, field ...string) bool { return want == "" || want == yamldoc.Text(n, field...) }
	has := func(want map[string]string, field string) bool {
		for key, value := range want {
			if got := yamldoc.Get(n, krm.KeyMetadata, field, key); got == nil || yamldoc.Text(got) != value {
				return false
			}
		}
		return true
	}
	return is(s.APIVersion, krm.KeyAPIVersion) && is(s.Kind, krm.KeyKind) && is(s.Name, krm.KeyMetadata, krm.KeyName) &&
		is(s.Namespace, krm.KeyMetadata, krm.KeyNamespace) && has(s.Labels, krm.KeyLabels) &&
		has(s.Annotations, krm.KeyAnnotations)
}

// HasSelectors reports whether the function may get only some resources.
func (f Function) HasSelectors() bool { return len(f.Selectors)+len(f.Exclude) > 0 }

// Selects reports whether the function gets a resource.
func (f Function) Selects(n *yaml.Node) bool {
	included := len(f.Selectors) == 0 ||
		slices.ContainsFunc(f.Selectors, func(in Selector) bool { return in.matches(n) })
	return included && !slices.ContainsFunc(f.Exclude,
		func(out Selector) bool { return !out.isEmpty() && out.matches(n) })
}

// Node returns the function as a pipeline holds it.
func (f Function) Node() *yaml.Node {
	n := yamldoc.Map(krm.KeyImage, f.Image, "exec", f.Exec, krm.KeyConfigPath, f.ConfigPath)
	n = yamldoc.Set(n, yamldoc.NilIfEmpty(yamldoc.FromMap(f.ConfigMap)), krm.KeyConfigMap)
	n = yamldoc.WithContent(n,
		slices.Concat(n.Content, yamldoc.Map(krm.KeyName, f.Name, "tag", f.Tag, "when", f.When).Content))
	n = yamldoc.Set(n, selectorsNode(f.Selectors), "selectors")
	return yamldoc.Set(n, selectorsNode(f.Exclude), "exclude")
}

func selectorsNode(selectors []Selector) *yaml.Node {
	list := yamldoc.List()
	for _, s := range selectors {
		n := yamldoc.Map(krm.KeyAPIVersion, s.APIVersion, krm.KeyKind, s.Kind, krm.KeyName, s.Name, krm.KeyNamespace,
			s.Namespace)
		n = yamldoc.Set(n, yamldoc.NilIfEmpty(yamldoc.FromMap(s.Labels)), krm.KeyLabels)
		list.Content = append(list.Content,
			yamldoc.Set(n, yamldoc.NilIfEmpty(yamldoc.FromMap(s.Annotations)), krm.KeyAnnotations))
	}
	return yamldoc.NilIfEmpty(list)
}
