// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// maxKptfileKeys bounds one mapping of a Kptfile, because decoding compares each key with every other.
const maxKptfileKeys = 2000

// kptfileSchema lists every field that a Kptfile may have.
type kptfileSchema struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct {
		Name, Namespace     string
		Labels, Annotations map[string]string
	}
	Upstream struct {
		Type           string
		Git            struct{ Repo, Directory, Ref string }
		UpdateStrategy string `yaml:"updateStrategy"`
	}
	UpstreamLock struct {
		Type    string
		Git     Lock
		Generic struct {
			StoreID         string `yaml:"storeID"`
			ResourceID      string `yaml:"resourceID"`
			ResourceVersion string `yaml:"resourceVersion"`
		}
	} `yaml:"upstreamLock"`
	Info struct {
		Site, License, Description, Man string
		LicenseFile                     string `yaml:"licenseFile"`
		Emails, Keywords                []string
		ReadinessGates                  []struct {
			ConditionType string `yaml:"conditionType"`
		} `yaml:"readinessGates"`
	}
	Pipeline  pipeline
	Inventory struct {
		Namespace, Name     string
		InventoryID         string `yaml:"inventoryID"`
		Labels, Annotations map[string]string
	}
	Status struct {
		Conditions []Condition
		// RenderStatus is about to be replaced, so whatever another version of kpt wrote there is fine.
		RenderStatus yaml.Node `yaml:"renderStatus"`
	}
}

type pipeline struct{ Mutators, Validators []stepSpec }

// stepSpec is one function of a pipeline.
type stepSpec struct {
	Name, Image, Tag, Exec, When string
	ConfigPath                   string            `yaml:"configPath"`
	ConfigMap                    map[string]string `yaml:"configMap"`
	Selectors, Exclude           []selector
}

// decodeKptfile checks a Kptfile strictly and returns its pipeline.
func decodeKptfile(doc *yamldoc.Document) (pipeline, error) {
	apiVersion, kind := yamldoc.Text(doc.Node, keyAPIVersion), yamldoc.Text(doc.Node, keyKind)
	if apiVersion != kptfileAPIVersion || kind != KptfileName {
		return pipeline{}, fmt.Errorf("apiVersion and kind must be %s and %s, not %q and %q", kptfileAPIVersion, KptfileName, apiVersion, kind)
	}
	if hasHugeMapping(doc.Node) {
		return pipeline{}, fmt.Errorf("a mapping has more than the limit of %d keys", maxKptfileKeys)
	}
	var kptfile kptfileSchema
	err := yamldoc.DecodeText(doc.Source(), &kptfile)
	return kptfile.Pipeline, err
}

func hasHugeMapping(n *yaml.Node) bool {
	return yamldoc.Any(n, func(n *yaml.Node) bool { return yamldoc.IsMap(n) && len(n.Content) > 2*maxKptfileKeys })
}

func (s stepSpec) validate() error {
	switch {
	case s.Image == "" && s.Exec == "":
		return errors.New("must specify `image`")
	case s.Image != "" && s.Exec != "":
		return errors.New("must not specify both `image` and `exec`")
	case s.Exec != "":
		return errors.New("an `exec` function must run with `--allow-exec` option, which Porch does not offer; use `image`")
	case s.ConfigPath != "" && len(s.ConfigMap) > 0:
		return errors.New("must not specify both `configMap` and `configPath`")
	case path.IsAbs(s.ConfigPath):
		return fmt.Errorf("configPath %q must be relative", s.ConfigPath)
	case slices.Contains(strings.Split(path.Clean(s.ConfigPath), "/"), ".."):
		return fmt.Errorf("configPath %q must not be outside the package", s.ConfigPath)
	}
	return nil
}

// selector matches the resources that have all of its values.
type selector struct {
	APIVersion            string `yaml:"apiVersion"`
	Kind, Name, Namespace string
	Labels, Annotations   map[string]string
}

func (s selector) isEmpty() bool {
	return s.APIVersion+s.Kind+s.Name+s.Namespace == "" && len(s.Labels)+len(s.Annotations) == 0
}

func (s selector) matches(n *yaml.Node) bool {
	is := func(want string, field ...string) bool { return want == "" || want == yamldoc.Text(n, field...) }
	has := func(want map[string]string, field string) bool {
		for key, value := range want {
			if got := yamldoc.Get(n, keyMetadata, field, key); got == nil || yamldoc.Text(got) != value {
				return false
			}
		}
		return true
	}
	return is(s.APIVersion, keyAPIVersion) && is(s.Kind, keyKind) && is(s.Name, keyMetadata, keyName) &&
		is(s.Namespace, keyMetadata, keyNamespace) && has(s.Labels, keyLabels) && has(s.Annotations, keyAnnotations)
}

func (s stepSpec) hasSelectors() bool { return len(s.Selectors)+len(s.Exclude) > 0 }

func (s stepSpec) selects(n *yaml.Node) bool {
	included := len(s.Selectors) == 0 || slices.ContainsFunc(s.Selectors, func(in selector) bool { return in.matches(n) })
	return included && !slices.ContainsFunc(s.Exclude, func(out selector) bool { return !out.isEmpty() && out.matches(n) })
}
