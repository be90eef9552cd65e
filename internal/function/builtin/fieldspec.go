// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// fieldSpec locates a field in the resources of some kinds, as kustomize's does. An empty group,
// version or kind matches any. The path runs through lists, and a segment ending in [] is never created.
//
// Kustomize's filter for these is not used. It gives neither the list positions that results name nor the map around
// a reference, and it leaves empty maps behind on the way to a list that is missing.
type fieldSpec struct {
	Group   string `yaml:"group"`
	Version string `yaml:"version"`
	Kind    string `yaml:"kind"`
	Path    string `yaml:"path"`
	Create  bool   `yaml:"create"`
}

// field is a place that a fieldSpec found. Its value is null if it was just created.
type field struct {
	path          string
	parent, value *yaml.Node
}

func ofKinds(path string, kinds ...string) []fieldSpec {
	specs := make([]fieldSpec, len(kinds))
	for i, kind := range kinds {
		specs[i] = fieldSpec{Kind: kind, Path: path}
	}
	return specs
}

// below returns specs for each of the paths under each of the parents.
func below(parents []fieldSpec, paths ...string) []fieldSpec {
	specs := make([]fieldSpec, 0, len(parents)*len(paths))
	for _, parent := range parents {
		for _, path := range paths {
			spec := parent
			spec.Path += "/" + path
			specs = append(specs, spec)
		}
	}
	return specs
}

func creating(specs []fieldSpec, create bool) []fieldSpec {
	specs = slices.Clone(specs)
	for i := range specs {
		specs[i].Create = create
	}
	return specs
}

func matchesIfSet(want, got string) bool { return want == "" || want == got }

// findFields returns each field of the item that the specs locate, once.
func findFields(item resource, specs []fieldSpec) ([]field, error) {
	group, version := resid.ParseGroupVersion(item.apiVersion())
	kind := item.kind()
	search := fieldSearch{seen: map[*yaml.Node]bool{}}
	for _, spec := range specs {
		if spec.Path == "" {
			return nil, errors.New("a field spec in the config has no path")
		}
		if matchesIfSet(spec.Kind, kind) && matchesIfSet(spec.Group, group) && matchesIfSet(spec.Version, version) {
			search.create = spec.Create
			if err := search.descend(field{value: item.node}, utils.PathSplitter(spec.Path, "/")); err != nil {
				return nil, fmt.Errorf("%s: %w", item, err)
			}
		}
	}
	return search.found, nil
}

type fieldSearch struct {
	create bool
	seen   map[*yaml.Node]bool
	found  []field
}

func (s *fieldSearch) descend(at field, segments []string) error {
	if at.value.Kind == yaml.SequenceNode {
		for i, element := range at.value.Content {
			if yamldoc.IsNull(element) {
				continue
			}
			if err := s.descend(field{fmt.Sprintf("%s[%d]", at.path, i), at.parent, element}, segments); err != nil {
				return err
			}
		}
		return nil
	}
	if len(segments) == 0 {
		if !s.seen[at.value] {
			s.seen[at.value] = true
			s.found = append(s.found, at)
		}
		return nil
	}

	key := strings.TrimSuffix(segments[0], "[]")
	next := yamldoc.Get(at.value, key)
	if yamldoc.IsNull(next) {
		if !s.create || slices.ContainsFunc(segments, isListSegment) {
			return nil
		}
		if next = yamldoc.Ensure(at.value, key); next == nil {
			return fmt.Errorf("%s must be a map", at.path)
		}
	}
	return s.descend(field{joinPath(at.path, key), at.value, next}, segments[1:])
}

func isListSegment(segment string) bool { return strings.HasSuffix(segment, "[]") }

func joinPath(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// setEntries writes entries into each map that the specs locate, and returns those maps.
func (in *invocation) setEntries(item resource, specs []fieldSpec, entries map[string]string) ([]field, error) {
	fields, err := findFields(item, specs)
	if err != nil {
		return nil, err
	}
	for _, target := range fields {
		if !yamldoc.Become(target.value, yaml.MappingNode) {
			return nil, fmt.Errorf("%s: %s must be a map", item, target.path)
		}
		for _, key := range sortedKeys(entries) {
			if err := in.growth.add(2*nodeBytes + len(key) + len(entries[key])); err != nil {
				return nil, err
			}
			yamldoc.SetString(yamldoc.Ensure(target.value, key), entries[key])
		}
	}
	return fields, nil
}
