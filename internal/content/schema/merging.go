// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package schema

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// ListType says how the entries of a list are told apart. It is empty where a schema does not say.
type ListType string

// The types of list, as x-kubernetes-list-type has them.
const (
	AtomicList ListType = "atomic"
	SetList    ListType = "set"
	MapList    ListType = "map"
)

// merging is what a merge needs to know of a value.
type merging struct {
	name        string
	listType    ListType
	listKeys    []string
	choices     [][]string
	validations []string
}

func (s *Schema) merging() merging {
	if s == nil {
		return merging{}
	}
	return s.merge
}

// Name returns that of the Go type, if the value is one of Kubernetes' own structs.
func (s *Schema) Name() string { return s.merging().name }

// ListKeys returns the type of a list, and for a MapList the fields that identify an entry.
func (s *Schema) ListKeys() (ListType, []string) { return s.merging().listType, s.merging().listKeys }

// Choices returns groups of fields, of which a CRD wants exactly one.
func (s *Schema) Choices() [][]string { return s.merging().choices }

// Validations returns the CEL rules that a CRD has for the value.
func (s *Schema) Validations() []string { return s.merging().validations }

// IsMap reports whether all keys are the user's to choose, with values of one type.
func (s *Schema) IsMap() bool {
	return s.Type() == Object && len(s.fields) == 0 && s.others.Type() != Any
}

// secondKeys complete the merge keys that struct tags have, which can name only one field.
var secondKeys = map[string][]string{
	"port": {"protocol"}, "containerPort": {"protocol"}, "topologyKey": {"whenUnsatisfiable"},
}

// keyed returns the schema of a struct's field, with its keys if it is a list.
func keyed(s *Schema, field reflect.StructField) *Schema {
	if field.Type.Kind() != reflect.Slice || s.typ == Bytes {
		return s
	}
	list := &Schema{typ: List, others: convert(field.Type.Elem()), merge: merging{listType: AtomicList}}
	key := field.Tag.Get("patchMergeKey")
	if field.Type == reflect.TypeFor[[]corev1.ResourceClaim]() {
		key = "name" // Only a comment says so.
	}
	if key != "" {
		list.merge = merging{listType: MapList, listKeys: append([]string{key}, secondKeys[key]...)}
	} else if slices.Contains(strings.Split(field.Tag.Get("patchStrategy"), ","), "merge") {
		list.merge.listType = SetList
	}
	return list
}

func mergingOf(openAPI *yaml.Node) merging {
	texts := func(list *yaml.Node, path ...string) (all []string) {
		for _, item := range yamldoc.Items(list) {
			all = append(all, yamldoc.Text(item, path...))
		}
		return all
	}
	m := merging{
		listType:    ListType(yamldoc.Text(openAPI, "x-kubernetes-list-type")),
		listKeys:    texts(yamldoc.Get(openAPI, "x-kubernetes-list-map-keys")),
		validations: texts(yamldoc.Get(openAPI, "x-kubernetes-validations"), "rule"),
	}
	for _, choice := range yamldoc.Items(yamldoc.Get(openAPI, "oneOf")) {
		if required := texts(yamldoc.Get(choice, "required")); len(required) > 0 {
			m.choices = append(m.choices, required)
		}
	}
	return m
}
