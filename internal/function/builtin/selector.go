// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// resourceID matches the resources that have each of its fields that is set.
type resourceID struct {
	Group     string `yaml:"group"`
	Version   string `yaml:"version"`
	Kind      string `yaml:"kind"`
	Name      string `yaml:"name"`
	Namespace string `yaml:"namespace"`
}

func (id resourceID) matches(item resource) bool {
	group, version := resid.ParseGroupVersion(item.apiVersion())
	return matchesIfSet(id.Kind, item.kind()) && matchesIfSet(id.Name, item.name()) &&
		matchesIfSet(id.Group, group) && matchesIfSet(id.Version, version) &&
		(id.Namespace == "" || id.Namespace == item.identity().namespace && !item.groupKind().isClusterScoped())
}

func (id resourceID) String() string {
	var set []string
	for _, pair := range [][2]string{
		{"group", id.Group}, {"version", id.Version}, {"kind", id.Kind}, {"name", id.Name}, {"namespace", id.Namespace},
	} {
		if pair[1] != "" {
			set = append(set, pair[0]+": "+pair[1])
		}
	}
	return "{" + strings.Join(set, ", ") + "}"
}

// selector is an entry of a replacement target's select or reject.
type selector struct {
	resourceID  `yaml:",inline"`
	Labels      labelSelector `yaml:"labelSelector"`
	Annotations labelSelector `yaml:"annotationSelector"`
}

func (s selector) matchesMetadata(item resource) bool {
	return s.Labels.matches(yamldoc.Get(item.node, yaml.MetadataField, yaml.LabelsField)) &&
		s.Annotations.matches(item.annotations())
}

// rejects goes by the id fields or by the two selectors, as kustomize does: either is enough.
func (s selector) rejects(item resource) bool {
	return s.resourceID != resourceID{} && s.matches(item) ||
		cmp.Or(s.Labels.parsed, s.Annotations.parsed) != nil && s.matchesMetadata(item)
}

// labelSelector is a selector in kubectl's syntax. The zero value matches everything.
type labelSelector struct{ parsed *labels.Selector }

// UnmarshalYAML parses the selector with the config, so that a bad one fails whatever the package holds.
func (s *labelSelector) UnmarshalYAML(node *yaml.Node) error {
	var text string
	if err := node.Decode(&text); err != nil {
		return err
	}
	return s.parse(text)
}

func (s *labelSelector) parse(text string) error {
	if text == "" {
		return nil
	}
	parsed, err := labels.Parse(text)
	if err != nil {
		return fmt.Errorf("selector %q: %w", text, err)
	}
	s.parsed = &parsed
	return nil
}

func (s labelSelector) matches(entries *yaml.Node) bool {
	return s.parsed == nil || (*s.parsed).Matches(labels.Set(stringMap(entries)))
}

func (t replacementTarget) selectFrom(items []resource) ([]resource, error) {
	if t.Select == nil {
		return nil, errors.New("a target needs a select")
	}
	var selected []resource
	for _, item := range items {
		wanted := t.Select.matches(item) && t.Select.matchesMetadata(item)
		for _, reject := range t.Reject {
			wanted = wanted && !reject.rejects(item)
		}
		if wanted {
			selected = append(selected, item)
		}
	}
	return selected, nil
}
