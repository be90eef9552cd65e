// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"maps"
	"slices"
	"strings"
)

const (
	opAdd           = "add"
	annotationsPath = "/metadata/annotations"
)

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func pointer(path, key string) string { return path + "/" + pointerEscapes.Replace(key) }

// mapChanges touches only the keys that differ, so it keeps what others have added meanwhile.
func mapChanges(path string, before, after map[string]string) (changes []operation) {
	if len(before) == 0 && len(after) > 0 {
		return []operation{{opAdd, path, after}}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if value, set := before[key]; !set || value != after[key] {
			changes = append(changes, operation{opAdd, pointer(path, key), after[key]})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[key]; !kept {
			// Removing a key that has gone already would fail.
			changes = append(changes, operation{opAdd, pointer(path, key), ""},
				operation{Op: "remove", Path: pointer(path, key)})
		}
	}
	return changes
}
