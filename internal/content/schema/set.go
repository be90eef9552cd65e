// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package schema

import (
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Set holds the schemas that one package can use. Its zero value has Kubernetes' own.
// It is not safe for concurrent use.
type Set struct {
	// versions are the entries of the CRDs' spec.versions, and custom their schemas, once they are needed.
	versions map[runtimeschema.GroupVersionKind]*yaml.Node
	custom   map[runtimeschema.GroupVersionKind]*Schema
	// served has the last version of each of those kinds.
	served map[runtimeschema.GroupKind]string
}

func kindOf(resource *yaml.Node) runtimeschema.GroupVersionKind {
	return runtimeschema.FromAPIVersionAndKind(
		yamldoc.Text(resource, krm.KeyAPIVersion), yamldoc.Text(resource, krm.KeyKind))
}

// Add takes in the kind that a resource defines, if it is a CRD.
func (s *Set) Add(resource *yaml.Node) {
	if yamldoc.Text(resource, krm.KeyKind) != "CustomResourceDefinition" ||
		yamldoc.Text(resource, krm.KeyAPIVersion) != "apiextensions.k8s.io/v1" {
		return
	}
	if s.versions == nil {
		s.versions = map[runtimeschema.GroupVersionKind]*yaml.Node{}
		s.custom = map[runtimeschema.GroupVersionKind]*Schema{}
		s.served = map[runtimeschema.GroupKind]string{}
	}
	spec := yamldoc.Get(resource, "spec")
	kind := runtimeschema.GroupKind{Group: yamldoc.Text(spec, "group"), Kind: yamldoc.Text(spec, "names", krm.KeyKind)}
	for _, version := range yamldoc.Items(yamldoc.Get(spec, "versions")) {
		if !isFalse(yamldoc.Get(version, "served")) {
			name := yamldoc.Text(version, krm.KeyName)
			s.versions[kind.WithVersion(name)], s.served[kind] = version, name
		}
	}
}

// Of returns the schema of a resource, or nil if its kind is unknown.
func (s *Set) Of(resource *yaml.Node) *Schema {
	kind := kindOf(resource)
	if goType := goTypes()[kind]; goType != nil {
		return ofGoType(goType)
	}
	if version := s.versions[kind]; version != nil && s.custom[kind] == nil {
		s.custom[kind] = ofOpenAPI(yamldoc.Get(version, "schema", "openAPIV3Schema"), true)
	}
	return s.custom[kind]
}

var openAPITypes = map[string]Type{
	"string": String, "integer": Integer, "number": Number, "boolean": Boolean, "object": Object, "array": List,
}

// ofOpenAPI reads a CRD's schema from its nodes. The API server's own validator would need the CRD decoded and
// converted twice, which costs more than all the rest of a render.
func ofOpenAPI(n *yaml.Node, isResource bool) *Schema {
	s := &Schema{typ: openAPITypes[yamldoc.Text(n, "type")], merge: mergingOf(n)}
	switch {
	case isTrue(yamldoc.Get(n, "x-kubernetes-int-or-string")):
		s.typ = IntOrString
	case s.typ == List:
		s.others = ofOpenAPI(yamldoc.Get(n, "items"), false)
	case s.typ == Object:
		s.readObject(n, isResource || isTrue(yamldoc.Get(n, "x-kubernetes-embedded-resource")))
	}
	return s
}

func (s *Schema) readObject(n *yaml.Node, isResource bool) {
	s.fields = map[string]*Schema{}
	// The API server fills these in, or lets them be null.
	excused := map[string]bool{}
	for key, property := range yamldoc.Fields(yamldoc.Get(n, "properties")) {
		s.fields[key.Value] = ofOpenAPI(property, false)
		excused[key.Value] = yamldoc.Get(property, "default") != nil || isTrue(yamldoc.Get(property, "nullable"))
	}
	for _, name := range yamldoc.Items(yamldoc.Get(n, "required")) {
		if !excused[name.Value] {
			s.required = append(s.required, name.Value)
		}
	}
	slices.Sort(s.required)
	s.required = slices.Compact(s.required)
	switch others := yamldoc.Get(n, "additionalProperties"); {
	case yamldoc.IsMap(others):
		s.others = ofOpenAPI(others, false)
	case isTrue(others) || isTrue(yamldoc.Get(n, "x-kubernetes-preserve-unknown-fields")):
		s.others = anything
	}
	if isResource {
		text := &Schema{typ: String}
		s.fields[krm.KeyAPIVersion], s.fields[krm.KeyKind] = text, text
		s.fields[krm.KeyMetadata] = ofGoType(reflect.TypeFor[metav1.ObjectMeta]())
	}
}

func isTrue(n *yaml.Node) bool {
	var value bool
	return n != nil && n.Decode(&value) == nil && value
}

func isFalse(n *yaml.Node) bool { return !yamldoc.IsNull(n) && !isTrue(n) }
