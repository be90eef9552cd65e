// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package schema knows the fields of Kubernetes' own kinds, and of those that a package's CRDs define.
// It needs no cluster and no network.
package schema

import (
	"math"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// Type is what a field holds, in the words of a message.
type Type string

// The types. Any takes every value, and says nothing of what is below it.
const (
	Any         Type = ""
	String      Type = "a string"
	Bytes       Type = "a string in base64"
	Integer     Type = "a whole number"
	Number      Type = "a number"
	Boolean     Type = "true or false"
	IntOrString Type = "a whole number or a string"
	Quantity    Type = "a quantity, such as 500m or 2Gi"
	Object      Type = "a map"
	List        Type = "a list"
)

// Schema describes one value. A nil one describes any.
type Schema struct {
	typ    Type
	fields map[string]*Schema
	// required is sorted.
	required []string
	// others describes a list's elements, or a map's values beside its fields. A map without it has no other keys.
	others *Schema
	merge  merging
}

var anything = &Schema{}

// Type returns what the value holds.
func (s *Schema) Type() Type {
	if s == nil {
		return Any
	}
	return s.typ
}

// Child returns the schema of a key of a map, or of the elements of a list, whatever the key.
func (s *Schema) Child(key string) *Schema {
	if s == nil {
		return nil
	}
	if field := s.fields[key]; field != nil {
		return field
	}
	return s.others
}

// TypeOf returns what Kubernetes takes a value for: Object, List, String, Boolean, Integer or Number.
func TypeOf(n *yaml.Node) Type {
	switch n.Kind {
	case yaml.MappingNode:
		return Object
	case yaml.SequenceNode:
		return List
	}
	switch n.ShortTag() {
	case yaml.NodeTagInt:
		return Integer
	case yaml.NodeTagFloat:
		// On its way to JSON, 1.0 becomes 1.
		if number := 0.0; n.Decode(&number) == nil && number == math.Trunc(number) {
			return Integer
		}
		return Number
	case yaml.NodeTagBool:
		return Boolean
	}
	if yamldoc.IsOldBool(n) {
		return Boolean
	}
	return String
}

// Takes reports whether a field of this type can hold a value of a type that TypeOf returned.
func (t Type) Takes(value Type) bool {
	switch t {
	case Any, value:
		return true
	case Bytes:
		return value == String
	case Number:
		return value == Integer
	case IntOrString:
		return value == Integer || value == String
	case Quantity:
		return value == Integer || value == Number || value == String
	}
	return false
}
