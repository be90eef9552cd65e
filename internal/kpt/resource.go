// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// resource is one KRM object during a render. Like its node, it is replaced and never changed.
type resource struct {
	node *yaml.Node
	// file is relative to the root package.
	file  string
	index int
	// origin is nil for a resource that a function made.
	origin *origin
}

// origin is where a resource was read.
type origin struct {
	file string
	doc  *yamldoc.Document
	// node is what functions were first given, and stored is what the file has.
	node, stored *yaml.Node
	wideLists    bool
}

// resourceID tells resources apart within one file.
type resourceID struct{ group, kind, namespace, name string }

func idOf(n *yaml.Node) resourceID {
	id := resourceID{kind: yamldoc.Text(n, keyKind), namespace: yamldoc.Text(n, keyMetadata, keyNamespace), name: nameOf(n)}
	if group, _, ok := strings.Cut(yamldoc.Text(n, keyAPIVersion), "/"); ok {
		id.group = group
	}
	return id
}

func (id resourceID) String() string {
	parts := []string{id.kind}
	for _, part := range []string{id.namespace, id.name} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "/")
}

func nameOf(n *yaml.Node) string { return yamldoc.Text(n, keyMetadata, keyName) }

func annotationOf(n *yaml.Node, key string) string {
	return yamldoc.Text(n, keyMetadata, keyAnnotations, key)
}

// isList reports whether n only wraps other resources, as the output of kubectl get does.
func isList(n *yaml.Node) bool {
	return strings.HasSuffix(yamldoc.Text(n, keyKind), "List") && nameOf(n) == "" && yamldoc.Get(n, keyItems) != nil
}

// unwrap returns the resources of a document.
func unwrap(n *yaml.Node) []*yaml.Node {
	if isList(n) {
		return yamldoc.Items(yamldoc.Get(n, keyItems))
	}
	return []*yaml.Node{n}
}

// checkKRM refuses a document that is not a Kubernetes-style resource.
func checkKRM(n *yaml.Node) error {
	var problem string
	id, annotations := idOf(n), yamldoc.Get(n, keyMetadata, keyAnnotations)
	switch {
	case !yamldoc.IsMap(n):
		problem = "the document is not a mapping"
	case yamldoc.Text(n, keyAPIVersion) == "":
		problem = "apiVersion is missing"
	case id.kind == "":
		problem = "kind is missing"
	case id.name == "" && id.group != "kustomize.config.k8s.io":
		problem = "metadata.name is missing"
	case !yamldoc.IsNull(annotations) && !yamldoc.IsMap(annotations):
		problem = "metadata.annotations is not a mapping"
	default:
		return nil
	}
	return fmt.Errorf("input resource list must contain only KRM resources: %s", problem)
}

// resourcesOf returns the resources of a file, as functions see them.
func resourcesOf(name string, file *yamldoc.File) ([]*resource, error) {
	var resources []*resource
	for _, doc := range file.Documents {
		wideLists := doc.WideLists()
		for _, stored := range unwrap(doc.Node) {
			if err := checkKRM(stored); err != nil {
				return nil, fmt.Errorf("%s: line %d: %w; fix the file or list it in %s", name, doc.Line+stored.Line-1, err, krmignoreName)
			}
			n := withoutRunAnnotations(stored, nil)
			if name == KptfileName {
				// Otherwise the results of one render would be input to the next.
				n = withoutRenderStatus(n)
			}
			from := &origin{file: name, doc: doc, node: n, stored: stored, wideLists: wideLists}
			resources = append(resources, &resource{node: n, file: name, index: len(resources), origin: from})
		}
	}
	return resources, nil
}

// withoutAnnotations removes the annotations that match. If that leaves none,
// the field becomes what it is in before: absent, null or {}.
func withoutAnnotations(n, before *yaml.Node, match func(key string) bool) *yaml.Node {
	annotations := yamldoc.Get(n, keyMetadata, keyAnnotations)
	var kept []*yaml.Node
	for key, value := range yamldoc.Fields(annotations) {
		if !match(key.Value) {
			kept = append(kept, key, value)
		}
	}
	switch {
	case !yamldoc.IsMap(annotations) || len(kept) == len(annotations.Content):
		return n
	case len(kept) > 0:
		return yamldoc.Set(n, yamldoc.WithContent(annotations, kept), keyMetadata, keyAnnotations)
	}
	empty := yamldoc.Get(before, keyMetadata, keyAnnotations)
	if yamldoc.NilIfEmpty(empty) != nil {
		empty = nil
	}
	n = yamldoc.Set(n, empty, keyMetadata, keyAnnotations)
	if yamldoc.NilIfEmpty(yamldoc.Get(n, keyMetadata)) == nil {
		// A Kustomization needs no metadata, and may have got it only to carry annotations.
		n = yamldoc.Set(n, yamldoc.Get(before, keyMetadata), keyMetadata)
	}
	return n
}
