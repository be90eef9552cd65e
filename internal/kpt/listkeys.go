// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// schemaOf returns the schema of a built-in kind, or nil. kyaml loads its schemas once, under
// a lock, and they are safe to share as long as nothing in the program adds to them.
func schemaOf(n *yaml.Node) *openapi.ResourceSchema {
	kind := yaml.TypeMeta{APIVersion: yamldoc.Text(n, keyAPIVersion), Kind: yamldoc.Text(n, keyKind)}
	if kind.APIVersion == "" || kind.Kind == "" || kind.Kind == KptfileName {
		return nil
	}
	return openapi.SchemaForResourceType(kind)
}

// elementID returns what identifies an element of the list at a location, or nil if the list is one value.
func (m nodeMerger) elementID(v versions[*yaml.Node], at location) func(*yaml.Node) string {
	switch {
	case m.resource.kind == KptfileName:
		return kptfileElementID(v, at.path)
	case m.resource.kind == helm.ConfigKind:
		return helmElementID(v, at.key)
	case m.resource.name == "" && at.path == keyItems:
		return func(n *yaml.Node) string { return yamldoc.Text(n, keyKind) + "/" + nameOf(n) }
	case at.schema == nil:
		return nil
	}
	strategy, keys := at.schema.PatchStrategyAndKeyList()
	switch {
	case !slices.Contains(strings.Split(strategy, ","), "merge"):
		return nil
	case len(keys) == 0:
		return func(n *yaml.Node) string { return yamldoc.Text(n) }
	default:
		return byFields(keys...)
	}
}

func byFields(keys ...string) func(*yaml.Node) string {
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

func kptfileElementID(v versions[*yaml.Node], field string) func(*yaml.Node) string {
	switch field {
	case keyInfo + "." + keyGates:
		return byFields(keyConditionType)
	case keyStatus + "." + keyConditions:
		return byFields(keyType)
	case keyPipeline + "." + keyMutators, keyPipeline + "." + keyValidators:
		steps := slices.Concat(yamldoc.Items(v.base), yamldoc.Items(v.local), yamldoc.Items(v.upstream))
		if slices.ContainsFunc(steps, func(step *yaml.Node) bool { return yamldoc.Text(step, keyName) != "" && !isVariantStep(step) }) {
			return byFields(keyName)
		}
		// The registry is left out too, since the function catalog has moved between registries.
		return func(step *yaml.Node) string {
			if isVariantStep(step) {
				return byFields(keyName)(step)
			}
			return "image=" + path.Base(imageRepository(cmp.Or(yamldoc.Text(step, keyImage), yamldoc.Text(step, "exec"))))
		}
	}
	return nil
}

// elementsOf returns the elements of a list by their ids, if in each version every element has its own.
func elementsOf(v versions[*yaml.Node], identify func(*yaml.Node) string) (versions[children], bool) {
	if identify == nil {
		return versions[children]{}, false
	}
	ok := true
	parts := mapVersions(v, func(list *yaml.Node) children {
		elements := children{byID: map[string]yamldoc.Entry{}}
		for _, item := range yamldoc.Items(list) {
			id := identify(item)
			if _, repeated := elements.byID[id]; repeated || id == "" {
				ok = false
			}
			elements.order = append(elements.order, id)
			elements.byID[id] = yamldoc.Entry{Value: item}
		}
		return elements
	})
	// Where the pipeline rewrites ids, a merge by id would give an element under its old id and its new one.
	rewritten := v.rendered != nil && slices.ContainsFunc(parts.base.order, func(id string) bool { return parts.rendered.byID[id].Value == nil })
	return parts, ok && !rewritten
}
