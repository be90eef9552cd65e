// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// difference is a field that an edited resource has otherwise than a generated one. An absent value is nil.
type difference struct {
	field             string
	edited, generated *yaml.Node
}

func differences(edited, generated *yaml.Node) []difference {
	var found []difference
	blend(difference{edited: edited, generated: generated}, func(d difference) bool {
		found = append(found, d)
		return false
	})
	return found
}

// blend returns the edited value, with the generated one at each difference that restore picks.
// It meets the differences in the same order every time.
func blend(d difference, restore func(difference) bool) *yaml.Node {
	if yamldoc.Equal(d.edited, d.generated) {
		return d.edited
	}
	keys, parts, ok := d.split()
	if !ok {
		if restore(d) {
			return d.generated
		}
		return d.edited
	}
	var children []*yaml.Node
	for _, key := range keys {
		switch value := blend(parts[key], restore); {
		case value == nil:
		case yamldoc.IsMap(d.edited):
			children = append(children, yamldoc.String(key), value)
		default:
			children = append(children, value)
		}
	}
	return yamldoc.NilIfEmpty(yamldoc.WithContent(d.edited, children))
}

// split pairs the children of two mappings by key, and those of two lists by name or else by position.
func (d difference) split() (keys []string, parts map[string]difference, ok bool) {
	var keyOf func(i int, item *yaml.Node) string
	switch {
	case yamldoc.IsMap(d.edited) && yamldoc.IsMap(d.generated):
	case !yamldoc.IsList(d.edited) || !yamldoc.IsList(d.generated):
		return nil, nil, false
	case isNamed(d.edited) && isNamed(d.generated) && !isReordered(d.edited, d.generated):
		keyOf = func(_ int, item *yaml.Node) string { return "[name=" + yamldoc.Text(item, krm.KeyName) + "]" }
	case len(d.edited.Content) == len(d.generated.Content):
		keyOf = func(i int, _ *yaml.Node) string { return "[" + strconv.Itoa(i) + "]" }
	default:
		return nil, nil, false
	}
	parts = map[string]difference{}
	for side, n := range []*yaml.Node{d.edited, d.generated} {
		add := func(at int, key, field string, value *yaml.Node) {
			part, seen := parts[key]
			if !seen {
				keys = slices.Insert(keys, min(at, len(keys)), key)
			}
			if part.field = field; side == 0 {
				part.edited = value
			} else {
				part.generated = value
			}
			parts[key] = part
		}
		for key, value := range yamldoc.Fields(n) {
			add(len(keys), key.Value, strings.TrimPrefix(d.field+"."+key.Value, "."), value)
		}
		for i, item := range yamldoc.Items(n) {
			key := keyOf(i, item)
			add(i, key, d.field+key, item)
		}
	}
	return keys, parts, true
}

func namesOf(list *yaml.Node) []string {
	names := make([]string, len(list.Content))
	for i, item := range list.Content {
		names[i] = yamldoc.Text(item, krm.KeyName)
	}
	return names
}

func isNamed(list *yaml.Node) bool {
	names := slices.Compact(slices.Sorted(slices.Values(namesOf(list))))
	return len(names) == len(list.Content) && !slices.Contains(names, "")
}

// isReordered reports whether two lists have the same names in another order, which pairing by name would not show.
func isReordered(a, b *yaml.Node) bool {
	x, y := namesOf(a), namesOf(b)
	return !slices.Equal(x, y) && slices.Equal(slices.Sorted(slices.Values(x)), slices.Sorted(slices.Values(y)))
}
