// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	defaultNamespace = "default"

	dependsOnAnnotation = "config.kubernetes.io/depends-on"
)

// resource is one item of the package.
type resource struct{ node *yaml.Node }

func (r resource) apiVersion() string { return yamldoc.Text(r.node, yaml.APIVersionField) }
func (r resource) kind() string       { return yamldoc.Text(r.node, yaml.KindField) }
func (r resource) name() string       { return yamldoc.Text(r.node, yaml.MetadataField, yaml.NameField) }

func (r resource) namespace() string {
	return yamldoc.Text(r.node, yaml.MetadataField, yaml.NamespaceField)
}

func (r resource) annotations() *yaml.Node {
	return yamldoc.Get(r.node, yaml.MetadataField, yaml.AnnotationsField)
}

func (r resource) annotation(key string) string { return yamldoc.Text(r.annotations(), key) }

func (r resource) groupKind() groupKind {
	group, _ := resid.ParseGroupVersion(r.apiVersion())
	return groupKind{group, r.kind()}
}

// isLocal tells whether the resource only configures the package, and never reaches a cluster.
func (r resource) isLocal() bool { return krm.IsLocalConfig(r.node) }

func (r resource) path() string {
	return cmp.Or(r.annotation(krm.PathAnnotation), r.annotation(krm.LegacyPathAnnotation))
}

func (r resource) file() *function.File {
	if r.path() == "" {
		return nil
	}
	// A missing index means the first document.
	index, _ := strconv.Atoi(cmp.Or(r.annotation(krm.IndexAnnotation), r.annotation(krm.LegacyIndexAnnotation)))
	return &function.File{Path: r.path(), Index: index}
}

// String names the resource in a message.
func (r resource) String() string {
	text := fmt.Sprintf("%s %q", r.kind(), r.name())
	if r.path() != "" {
		text += " in " + r.path()
	}
	return text
}

// isBookkeeping tells whether an annotation is the renderer's, and not part of the stored file.
func isBookkeeping(annotation string) bool {
	return strings.HasPrefix(annotation, "internal.config.kubernetes.io/") || annotation == krm.LegacyIDAnnotation ||
		annotation == krm.LegacyPathAnnotation || annotation == krm.LegacyIndexAnnotation
}

func withoutLocal(items []resource) []resource {
	return slices.DeleteFunc(slices.Clone(items), resource.isLocal)
}

// identity is what other resources refer to. An absent namespace is "default".
type identity struct {
	groupKind
	namespace, name string
}

func (r resource) identity() identity {
	return identity{r.groupKind(), cmp.Or(r.namespace(), defaultNamespace), r.name()}
}

// followMoves updates the depends-on annotations that name a resource whose identity changed.
func followMoves(items []resource, moves map[identity]identity) {
	for _, item := range items {
		node := yamldoc.Get(item.annotations(), dependsOnAnnotation)
		if yamldoc.Text(node) == "" {
			continue
		}
		references := strings.Split(node.Value, ",")
		for i, reference := range references {
			trimmed := strings.TrimSpace(reference)
			references[i] = strings.Replace(reference, trimmed, moveDependency(trimmed, moves), 1)
		}
		yamldoc.SetString(node, strings.Join(references, ","))
	}
}

// moveDependency rewrites one group/kind/name or group/namespaces/namespace/kind/name.
func moveDependency(reference string, moves map[identity]identity) string {
	switch parts := strings.Split(reference, "/"); {
	case len(parts) == 3:
		if to, ok := moves[identity{groupKind{parts[0], parts[1]}, defaultNamespace, parts[2]}]; ok {
			return strings.Join([]string{to.group, to.kind, to.name}, "/")
		}
	case len(parts) == 5 && parts[1] == "namespaces":
		if to, ok := moves[identity{groupKind{parts[0], parts[3]}, parts[2], parts[4]}]; ok {
			return strings.Join([]string{to.group, parts[1], to.namespace, to.kind, to.name}, "/")
		}
	}
	return reference
}
