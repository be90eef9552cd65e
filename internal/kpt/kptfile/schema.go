// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kptfile

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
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
	Pipeline  Pipeline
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

// Pipeline is the functions of a package, in order.
type Pipeline struct{ Mutators, Validators []Function }

// Decode checks a Kptfile strictly and returns its pipeline.
func Decode(doc *yamldoc.Document) (Pipeline, error) {
	apiVersion, kind := yamldoc.Text(doc.Node, krm.KeyAPIVersion), yamldoc.Text(doc.Node, krm.KeyKind)
	if apiVersion != krm.KptfileAPIVersion || kind != krm.KptfileName {
		return Pipeline{}, fmt.Errorf("apiVersion and kind must be %s and %s, not %q and %q", krm.KptfileAPIVersion,
			krm.KptfileName, apiVersion, kind)
	}
	if hasHugeMapping(doc.Node) {
		return Pipeline{}, fmt.Errorf("a mapping has more than the limit of %d keys", maxKptfileKeys)
	}
	var kptfile kptfileSchema
	err := yamldoc.DecodeText(doc.Source(), &kptfile)
	return kptfile.Pipeline, err
}

func hasHugeMapping(n *yaml.Node) bool {
	return yamldoc.Any(n, func(n *yaml.Node) bool { return yamldoc.IsMap(n) && len(n.Content) > 2*maxKptfileKeys })
}
