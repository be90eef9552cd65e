// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// targetPathAnnotation names the file that a resource belongs in. Its own path is only where the config lives.
const targetPathAnnotation = "config.kubernetes.io/target-path"

func upsertResource(_ context.Context, in *invocation) error {
	if !in.hasConfig() {
		return errors.New("the function has no config: give it the resource to add or replace")
	}
	wanted := []*yaml.Node{in.config}
	if kind := (resource{in.config}).kind(); kind == "List" || kind == "ResourceList" {
		list := yamldoc.Get(in.config, "items")
		if !yamldoc.Become(list, yaml.SequenceNode) {
			return fmt.Errorf("the config, a %s, must have a list of items", kind)
		}
		wanted = list.Content
	}
	for _, node := range wanted {
		source := resource{node}
		if source.apiVersion() == "" || source.kind() == "" || source.name() == "" {
			return fmt.Errorf("the resource to upsert, %s, needs an apiVersion, a kind and a metadata.name", source)
		}
		if notes := source.annotations(); !yamldoc.IsNull(notes) && notes.Kind != yaml.MappingNode {
			return fmt.Errorf("%s: metadata.annotations must be a map", source)
		}
		in.upsert(source)
	}
	return nil
}

func (in *invocation) upsert(source resource) {
	path := source.annotation(targetPathAnnotation)
	found := false
	for i, item := range in.items {
		if item.groupKind() == source.groupKind() && item.name() == source.name() &&
			item.namespace() == source.namespace() && matchesIfSet(path, item.path()) {
			in.items[i], found = placedCopy(source, bookkeepingOf(item)), true
		}
	}
	if found {
		return
	}
	place := map[string]string{}
	if path != "" {
		place[krm.PathAnnotation], place[krm.LegacyPathAnnotation] = path, path
	}
	in.items = append(in.items, placedCopy(source, place))
}

func bookkeepingOf(item resource) map[string]string {
	place := map[string]string{}
	for key, value := range stringMap(item.annotations()) {
		if isBookkeeping(key) {
			place[key] = value
		}
	}
	return place
}

// placedCopy copies the source, with the given annotations instead of those that say where it was.
func placedCopy(source resource, place map[string]string) resource {
	item := resource{yaml.CopyYNode(source.node)}
	annotations := yamldoc.Ensure(item.node, yaml.MetadataField, yaml.AnnotationsField)
	yamldoc.Become(annotations, yaml.MappingNode)
	deleteKeys(annotations, func(key string) bool { return isBookkeeping(key) || key == targetPathAnnotation })
	for _, key := range sortedKeys(place) {
		yamldoc.SetString(yamldoc.Ensure(annotations, key), place[key])
	}
	if len(annotations.Content) == 0 {
		deleteKeys(yamldoc.Get(item.node, yaml.MetadataField), func(key string) bool {
			return key == yaml.AnnotationsField
		})
	}
	return item
}

func deleteKeys(mapping *yaml.Node, unwanted func(key string) bool) {
	var kept []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if !unwanted(pair[0].Value) {
			kept = append(kept, pair...)
		}
	}
	mapping.Content = kept
}
