// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// stringOnlyPath matches the dotted paths of names, namespaces, labels and annotations, for kinds without a schema.
var stringOnlyPath = regexp.MustCompile(`(^|\.)(metadata\.(name|namespace|(labels|annotations)\..+)|matchLabels\..+)$`)

// schemaAt returns the schema of a field, by Kubernetes' kinds and the CRDs among the items. It may be nil.
func (in *invocation) schemaAt(item resource, path ...string) *schema.Schema {
	if in.schemas == nil {
		in.schemas = &schema.Set{}
		for _, other := range in.items {
			in.schemas.Add(other.node)
		}
	}
	found := in.schemas.Of(item.node)
	for _, segment := range path {
		found = found.Child(segment)
	}
	return found
}

// placeAt is the place of a value that is known by its path.
func (in *invocation) placeAt(item resource, path []string, value *yaml.Node) place {
	return place{path: strings.Join(path, "."), value: value, schema: in.schemaAt(item, path...)}
}

// write puts text in place of a scalar, with the type that the field must have, or else as if it were typed there.
func (at place) write(text string) {
	switch at.wantedType() {
	case schema.String, schema.Bytes:
		yamldoc.SetString(at.value, text)
	default:
		yamldoc.SetInferred(at.value, text)
		at.conform()
	}
}

func (at place) wantedType() schema.Type {
	if at.schema.Type() == schema.Any && stringOnlyPath.MatchString(at.path) {
		return schema.String
	}
	return at.schema.Type()
}

// conform adds or removes quotes, here and below, where that gives a value the type that its field must have.
func (at place) conform() {
	node := at.value
	for _, element := range yamldoc.Items(node) {
		place{value: element, schema: at.schema.Child("")}.conform()
	}
	for key, value := range yamldoc.Fields(node) {
		place{path: joinPath(at.path, key.Value), value: value, schema: at.schema.Child(key.Value)}.conform()
	}
	if isCollection(node) || yamldoc.IsNull(node) {
		return
	}
	bare := &yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
	switch wanted, plain := at.wantedType(), schema.TypeOf(bare); {
	case wanted == schema.Any:
	case wanted == schema.Quantity && wanted.Takes(schema.TypeOf(node)):
	case plain != schema.String && wanted.Takes(plain):
		node.Style = 0
		yamldoc.SetInferred(node, node.Value)
	case wanted.Takes(schema.String):
		yamldoc.SetString(node, node.Value)
	}
}
