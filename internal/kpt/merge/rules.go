// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// The ways to write a rule. A field is a dotted path. What a side has already is never a clash: blueprints leave gaps,
// and a custom resource may give a familiar name another meaning.

// refused makes a rule of a function that finds the clashes in any one version.
func refused(find func(*yaml.Node) []clash) rule {
	return func(v versions[*yaml.Node], merged *yaml.Node) []clash {
		found := find(merged)
		if len(found) == 0 {
			return nil
		}
		old := map[string]bool{}
		for _, c := range slices.Concat(find(v.local), find(v.upstream)) {
			old[strings.Join(c.names(), "|")] = true
		}
		return slices.DeleteFunc(found, func(c clash) bool { return old[strings.Join(c.names(), "|")] })
	}
}

type condition func(*yaml.Node) bool

// never says that a condition on some fields must not hold.
func never(broken condition, fields ...string) rule { return neverIn(broken, clashOf(fields...)) }

func neverIn(broken condition, c clash) rule {
	return refused(func(n *yaml.Node) []clash {
		if broken(n) {
			return []clash{c}
		}
		return nil
	})
}

// oneOf says that at most one of the keys is set. With no keys it means all but the name.
func oneOf(keys ...string) rule {
	return func(v versions[*yaml.Node], merged *yaml.Node) []clash {
		group := keys
		if len(group) == 0 {
			group = slices.DeleteFunc(weave(keysOf(v.local), keysOf(v.upstream)),
				func(key string) bool { return key == "name" })
		}
		set := func(n *yaml.Node) []string {
			fields := fieldsOf(n)
			return slices.DeleteFunc(slices.Clone(group), func(key string) bool {
				return !isSet(fields.byKey[key].Value)
			})
		}
		local, upstream, c := set(v.local), set(v.upstream), clashOfKeys(group)
		if len(local) != 1 || len(upstream) != 1 || local[0] == upstream[0] {
			return nil
		}
		if len(set(merged)) > 1 || bothChanged(mapVersions(v, c.pick)) {
			return []clash{c}
		}
		return nil
	}
}

func bothChanged(v versions[*yaml.Node]) bool {
	return !yamldoc.Equal(v.base, v.local) && !yamldoc.Equal(v.base, v.upstream)
}

// tied says that the fields go together in ways that are not spelt out here, so only a side's own set is trusted.
func tied(fields ...string) rule {
	c := clashOf(fields...)
	return func(v versions[*yaml.Node], merged *yaml.Node) []clash {
		if mixed := c.pick(merged); yamldoc.Equal(mixed, c.pick(v.local)) || yamldoc.Equal(mixed, c.pick(v.upstream)) {
			return nil
		}
		return []clash{c}
	}
}

// onlyIf says that a field may be set only while another has one of some values. "" stands for absent.
func onlyIf(field, other string, values ...string) rule {
	return never(func(n *yaml.Node) bool { return has(n, field) && !is(n, other, values...) }, other, field)
}

// neededIf says that a field must be set while another has one of some values.
func neededIf(field, other string, values ...string) rule {
	return never(func(n *yaml.Node) bool { return !has(n, field) && is(n, other, values...) }, other, field)
}

// needs says that a field may be set only with another.
func needs(field, other string) rule {
	return never(func(n *yaml.Node) bool { return has(n, field) && !has(n, other) }, other, field)
}

// someOf says that at least one of the fields is set.
func someOf(fields ...string) rule {
	return never(func(n *yaml.Node) bool {
		return !slices.ContainsFunc(fields, func(field string) bool { return has(n, field) })
	}, fields...)
}

// notBoth says that two switches are not both on.
func notBoth(a, b string) rule {
	return never(func(n *yaml.Node) bool { return isOn(n, a) && isOn(n, b) }, a, b)
}

// atMost says that one number is no greater than another, where both are set.
func atMost(low, high string) rule {
	return never(func(n *yaml.Node) bool {
		return has(n, low) && has(n, high) && number(n, low, 0) > number(n, high, 0)
	}, low, high)
}

func get(n *yaml.Node, field string) *yaml.Node { return yamldoc.Get(n, strings.Split(field, ".")...) }

func itemsAt(n *yaml.Node, field string) []*yaml.Node { return yamldoc.Items(get(n, field)) }

func keysOf(n *yaml.Node) []string { return fieldsOf(n).order }

// isSet takes an empty mapping for a value, as in "emptyDir: {}".
func isSet(n *yaml.Node) bool {
	return yamldoc.IsMap(n) || len(yamldoc.Items(n)) > 0 || yamldoc.Text(n) != ""
}

func has(n *yaml.Node, field string) bool { return isSet(get(n, field)) }

func is(n *yaml.Node, field string, values ...string) bool {
	return slices.Contains(values, yamldoc.Text(get(n, field)))
}

func isOn(n *yaml.Node, field string) bool {
	var on bool
	return has(n, field) && get(n, field).Decode(&on) == nil && on
}

func isOff(n *yaml.Node, field string) bool { return has(n, field) && !isOn(n, field) }

// number reads a count or a percentage.
func number(n *yaml.Node, field string, absent int) int {
	if value, err := strconv.Atoi(strings.TrimSuffix(yamldoc.Text(get(n, field)), "%")); err == nil {
		return value
	}
	return absent
}

// someItem reports whether an entry of a list meets a condition.
func someItem(n *yaml.Node, field string, meets condition) bool {
	return slices.ContainsFunc(itemsAt(n, field), meets)
}

// repeats reports whether two items have one id that is not empty.
func repeats(items []*yaml.Node, identify func(*yaml.Node) string) bool {
	seen := map[string]bool{}
	return slices.ContainsFunc(items, func(item *yaml.Node) bool {
		id := identify(item)
		repeated := id != "" && seen[id]
		seen[id] = true
		return repeated
	})
}
