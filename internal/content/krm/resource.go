// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package krm is the document model that rendering, merging and the generators share: what identifies a resource,
// which files of a package hold resources, and how to edit one without disturbing its text.
package krm

import (
	"encoding/base64"
	"fmt"
	"maps"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// Keys of a resource.
const (
	KeyAPIVersion  = "apiVersion"
	KeyKind        = "kind"
	KeyMetadata    = "metadata"
	KeyName        = "name"
	KeyNamespace   = "namespace"
	KeyLabels      = "labels"
	KeyAnnotations = "annotations"
	KeyItems       = "items"
)

// SecretKind is the kind whose values no message may show.
const SecretKind = "Secret"

// ID tells resources apart within one file.
type ID struct{ Group, Kind, Namespace, Name string }

// IDOf returns the identity that a resource has now.
func IDOf(n *yaml.Node) ID {
	id := ID{Kind: yamldoc.Text(n, KeyKind), Namespace: yamldoc.Text(n, KeyMetadata, KeyNamespace), Name: NameOf(n)}
	if group, _, ok := strings.Cut(yamldoc.Text(n, KeyAPIVersion), "/"); ok {
		id.Group = group
	}
	return id
}

func (id ID) String() string {
	parts := []string{id.Kind}
	for _, part := range []string{id.Namespace, id.Name} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "/")
}

// NameOf returns metadata.name.
func NameOf(n *yaml.Node) string { return yamldoc.Text(n, KeyMetadata, KeyName) }

// IsList reports whether n only wraps other resources, as the output of kubectl get does.
func IsList(n *yaml.Node) bool {
	return strings.HasSuffix(yamldoc.Text(n, KeyKind), "List") && NameOf(n) == "" && yamldoc.Get(n, KeyItems) != nil
}

// Unwrap returns the resources of a document.
func Unwrap(n *yaml.Node) []*yaml.Node {
	if IsList(n) {
		return yamldoc.Items(yamldoc.Get(n, KeyItems))
	}
	return []*yaml.Node{n}
}

// Check refuses a document that is not a Kubernetes-style resource.
func Check(n *yaml.Node) error {
	var problem string
	id, annotations := IDOf(n), yamldoc.Get(n, KeyMetadata, KeyAnnotations)
	switch {
	case !yamldoc.IsMap(n):
		problem = "the document is not a mapping"
	case yamldoc.Text(n, KeyAPIVersion) == "":
		problem = "apiVersion is missing"
	case id.Kind == "":
		problem = "kind is missing"
	case id.Name == "" && id.Group != KustomizationGroup:
		problem = "metadata.name is missing"
	case !yamldoc.IsNull(annotations) && !yamldoc.IsMap(annotations):
		problem = "metadata.annotations is not a mapping"
	default:
		return nil
	}
	return fmt.Errorf("input resource list must contain only KRM resources: %s", problem)
}

// ByFields identifies the elements of a list by those of the fields that they have.
func ByFields(keys ...string) func(*yaml.Node) string {
	return func(n *yaml.Node) string {
		var parts []string
		for _, key := range keys {
			// A port is the same whether or not it spells out the default protocol.
			if value := yamldoc.Text(n, key); value != "" && (key != "protocol" || value != "TCP") {
				parts = append(parts, key+"="+value)
			}
		}
		return strings.Join(parts, ",")
	}
}

// ConfigMap returns a new ConfigMap.
func ConfigMap(metadata, data *yaml.Node) *yaml.Node {
	n := yamldoc.Set(yamldoc.Map(KeyAPIVersion, "v1", KeyKind, "ConfigMap"), metadata, KeyMetadata)
	return yamldoc.Set(n, data, "data")
}

// SecretValues returns what a cluster would hold under each key of a Secret, or nil for another resource.
func SecretValues(n *yaml.Node) map[string]string {
	if yamldoc.Text(n, KeyKind) != SecretKind {
		return nil
	}
	values := map[string]string{}
	for key, text := range yamldoc.ToMap(yamldoc.Get(n, "data")) {
		values[key] = text
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			values[key] = string(decoded)
		}
	}
	maps.Copy(values, yamldoc.ToMap(yamldoc.Get(n, "stringData")))
	return values
}
