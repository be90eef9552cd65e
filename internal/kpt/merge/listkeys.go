// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// listKey is a way to tell the entries of a list apart.
type listKey struct {
	id func(*yaml.Node) string
	// fields are those that make the id. An entry is followed through an edit of them. With none, it is not.
	fields []string
	// steps says that the list is a pipeline's, whose ids may repeat.
	steps bool
}

func keyOf(fields ...string) listKey { return listKey{id: krm.ByFields(fields...), fields: fields} }

var (
	byName  = keyOf(krm.KeyName)
	byValue = listKey{id: func(n *yaml.Node) string { return yamldoc.Text(n) }}
	byStep  = listKey{fields: []string{krm.KeyName, krm.KeyImage, keyExec}, steps: true, id: func(n *yaml.Node) string {
		return cmp.Or(byName.id(n), "image="+functionOf(n))
	}}
)

const keyExec = "exec"

// functionOf leaves out the tag, and the registry too, since the function catalog has moved between registries.
func functionOf(step *yaml.Node) string {
	return path.Base(function.ParseImage(cmp.Or(yamldoc.Text(step, krm.KeyImage), yamldoc.Text(step, keyExec))).Name)
}

// labels returns the id of each entry, or false unless each has its own.
func (k listKey) labels(list *yaml.Node) ([]string, bool) {
	labels, seen := make([]string, 0, len(yamldoc.Items(list))), map[string]int{}
	for _, item := range yamldoc.Items(list) {
		id := k.id(item)
		if seen[id]++; seen[id] > 1 && k.steps {
			id = fmt.Sprintf("%s#%d", id, seen[id])
		} else if seen[id] > 1 || id == "" {
			return nil, false
		}
		labels = append(labels, id)
	}
	return labels, true
}

// listKeys returns the ways to key the list at a location, best first. With none, it is one value.
func (d document) listKeys(at location) []listKey {
	switch configured := configuredBy(d.resource); {
	case d.resource.Kind == krm.KptfileName:
		return kptfileKeys(at.path)
	case isKustomization(d.file):
		return kustomizationKeys(at.key)
	case d.wrapsResources(at):
		return []listKey{{id: func(n *yaml.Node) string { return yamldoc.Text(n, krm.KeyKind) + "/" + krm.NameOf(n) }}}
	case configured != nil:
		var keys []listKey
		for _, id := range configured.ElementIDs(at.key) {
			keys = append(keys, listKey{id: id})
		}
		return append(keys, byName)
	}
	switch listType, fields := at.schema.ListKeys(); listType {
	case schema.AtomicList:
		return nil
	case schema.SetList:
		return []listKey{byValue}
	case schema.MapList:
		return []listKey{keyOf(fields...)}
	}
	return []listKey{byName}
}

func kptfileKeys(field string) []listKey {
	switch field {
	case krm.KeyInfo + "." + krm.KeyGates:
		return []listKey{{id: krm.ByFields(krm.KeyConditionType)}}
	case krm.KeyStatus + "." + krm.KeyConditions:
		return []listKey{{id: krm.ByFields(krm.KeyType)}}
	case krm.KeyPipeline + "." + krm.KeyMutators, krm.KeyPipeline + "." + krm.KeyValidators:
		return []listKey{byStep}
	}
	return nil
}

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func isKustomization(name string) bool { return slices.Contains(kustomizationNames, path.Base(name)) }

func kustomizationKeys(field string) []listKey {
	switch field {
	case "resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
		"patchesStrategicMerge", "buildMetadata", "envs":
		return []listKey{byValue}
	case "literals", "files":
		return []listKey{{id: func(n *yaml.Node) string {
			key, _, _ := strings.Cut(yamldoc.Text(n), "=")
			return key
		}}}
	case "patches", "patchesJson6902", "replacements":
		file := krm.ByFields("path")
		target := krm.ByFields(krm.KeyKind, krm.KeyName, krm.KeyNamespace, "labelSelector", "annotationSelector")
		return []listKey{{id: func(n *yaml.Node) string { return cmp.Or(file(n), target(yamldoc.Get(n, "target"))) }}}
	}
	return []listKey{byName, keyOf(krm.KeyName, krm.KeyNamespace)}
}
