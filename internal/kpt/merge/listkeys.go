// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/variant"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// schemaOf returns the schema of a built-in kind, or nil. kyaml loads its schemas once, under
// a lock, and they are safe to share as long as nothing in the program adds to them.
func schemaOf(n *yaml.Node) *openapi.ResourceSchema {
	kind := yaml.TypeMeta{APIVersion: yamldoc.Text(n, krm.KeyAPIVersion), Kind: yamldoc.Text(n, krm.KeyKind)}
	if kind.APIVersion == "" || kind.Kind == "" || kind.Kind == krm.KptfileName {
		return nil
	}
	return openapi.SchemaForResourceType(kind)
}

// elementID returns what identifies an element of the list at a location, or nil if the list is one value.
func (m nodeMerger) elementID(v versions[*yaml.Node], at location) func(*yaml.Node) string {
	configured := configuredBy(m.resource)
	switch {
	case m.resource.Kind == krm.KptfileName:
		return kptfileElementID(v, at.path)
	case configured != nil:
		return firstUnique(v, configured.ElementIDs(at.key))
	case m.resource.Name == "" && at.path == krm.KeyItems:
		return func(n *yaml.Node) string { return yamldoc.Text(n, krm.KeyKind) + "/" + krm.NameOf(n) }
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
		return krm.ByFields(keys...)
	}
}

func kptfileElementID(v versions[*yaml.Node], field string) func(*yaml.Node) string {
	switch field {
	case krm.KeyInfo + "." + krm.KeyGates:
		return krm.ByFields(krm.KeyConditionType)
	case krm.KeyStatus + "." + krm.KeyConditions:
		return krm.ByFields(krm.KeyType)
	case krm.KeyPipeline + "." + krm.KeyMutators, krm.KeyPipeline + "." + krm.KeyValidators:
		steps := slices.Concat(yamldoc.Items(v.base), yamldoc.Items(v.local), yamldoc.Items(v.upstream))
		if slices.ContainsFunc(steps,
			func(step *yaml.Node) bool { return yamldoc.Text(step, krm.KeyName) != "" && !variant.IsStep(step) }) {
			return krm.ByFields(krm.KeyName)
		}
		// The registry is left out too, since the function catalog has moved between registries.
		return func(step *yaml.Node) string {
			if variant.IsStep(step) {
				return krm.ByFields(krm.KeyName)(step)
			}
			image := function.ParseImage(cmp.Or(yamldoc.Text(step, krm.KeyImage), yamldoc.Text(step, "exec")))
			return "image=" + path.Base(image.Name)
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
	rewritten := v.rendered != nil &&
		slices.ContainsFunc(parts.base.order, func(id string) bool { return parts.rendered.byID[id].Value == nil })
	return parts, ok && !rewritten
}

// firstUnique returns the first way to identify elements that tells them all apart, or nil.
func firstUnique(v versions[*yaml.Node], ways []func(*yaml.Node) string) func(*yaml.Node) string {
	for _, identify := range ways {
		if _, unique := elementsOf(v, identify); unique {
			return identify
		}
	}
	return nil
}
