// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// A clash is fields of a mapping that must all come from one side. Each is a path of keys.
type clash [][]string

// clashOf takes dotted paths.
func clashOf(fields ...string) clash {
	c := make(clash, len(fields))
	for i, field := range fields {
		c[i] = strings.Split(field, ".")
	}
	return c
}

// clashOfKeys takes keys, which may have dots.
func clashOfKeys(keys []string) clash { return slices.Collect(slices.Chunk(keys, 1)) }

func (c clash) names() []string {
	names := make([]string, len(c))
	for i, field := range c {
		names[i] = strings.Join(field, ".")
	}
	return names
}

// pick returns a mapping with only those fields of n.
func (c clash) pick(n *yaml.Node) *yaml.Node { return c.copy(yamldoc.Map(), n) }

func (c clash) copy(to, from *yaml.Node) *yaml.Node {
	for _, field := range c {
		to = yamldoc.Set(to, yamldoc.Get(from, field...), field...)
	}
	return to
}

// A rule finds what is wrong with a mapping that was merged field by field.
type rule func(v versions[*yaml.Node], merged *yaml.Node) []clash

// mixture is such a mapping. Each side may be sound, and the mixture not.
type mixture struct {
	nodeMerger
	versions[*yaml.Node]
	at     location
	merged *yaml.Node
	// earlier counts the conflicts from before this mapping.
	earlier int
	// settled are the fields that a clash has decided.
	settled []string
	// keptLocal says that the local side has won one.
	keptLocal bool
}

// maxFields is more than any struct has. A larger mapping is data, on which the rules would take quadratic time.
const maxFields = 200

// settle returns the mapping with each clash taken from one side.
func (x *mixture) settle() *yaml.Node {
	isLarge := func(n *yaml.Node) bool { return n != nil && len(n.Content) > 2*maxFields }
	if slices.ContainsFunc(x.all(), isLarge) {
		return x.merged
	}
	rules := slices.Concat(kubernetesRules()[x.at.typeName()], x.otherRules())
	// To settle one clash may cause another.
	for before := -1; before < len(x.settled); {
		before = len(x.settled)
		for _, find := range rules {
			for _, c := range find(x.versions, x.merged) {
				x.settleClash(c)
			}
		}
	}
	if x.at.typeName() == podSpecType {
		x.restoreUsed("volumes", func(c *yaml.Node) []*yaml.Node {
			return slices.Concat(itemsAt(c, keyVolumeMounts), itemsAt(c, keyVolumeDevices))
		})
		x.restoreUsed("resourceClaims", func(c *yaml.Node) []*yaml.Node { return itemsAt(c, "resources.claims") })
	}
	return x.merged
}

func (x *mixture) settleClash(c clash) {
	c = slices.DeleteFunc(slices.Clone(c), func(field []string) bool {
		return !slices.ContainsFunc(x.all(), func(n *yaml.Node) bool { return yamldoc.Get(n, field...) != nil })
	})
	names := c.names()
	open := without(names, x.settled)
	if len(open) == 0 || len(x.settled) > maxFields {
		return
	}
	x.settled = append(x.settled, open...)
	values := mapVersions(x.versions, c.pick)
	if followsLocal := x.keptLocal && len(open) < len(names); !isEdited(values) && !followsLocal {
		x.merged = c.copy(x.merged, x.upstream)
		return
	}
	x.merged, x.keptLocal = c.copy(x.merged, x.winner(x.versions)), x.preferLocal
	for _, name := range names {
		x.forget(x.at.field(name))
	}
	isAll := !slices.ContainsFunc(slices.Concat(keysOf(x.local), keysOf(x.upstream)),
		func(key string) bool { return key != krm.KeyName && !slices.Contains(names, key) })
	if isAll && x.at.path != "" {
		x.report(x.versions, x.at, x.preferLocal)
	} else {
		x.report(values, x.at.field("("+strings.Join(names, "|")+")"), x.preferLocal)
	}
}

// forget drops the conflicts at or below a field, for one that covers them.
func (x *mixture) forget(at location) {
	kept := slices.DeleteFunc(x.conflicts[x.earlier:], func(c Conflict) bool {
		rest, below := strings.CutPrefix(c.Field, at.path)
		return below && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
	x.conflicts = x.conflicts[:x.earlier+len(kept)]
}

// restoreUsed brings back the entries of a pod's list that one side removed, and the other side began to use.
func (x *mixture) restoreUsed(key string, uses func(container *yaml.Node) []*yaml.Node) {
	defined := mapVersions(x.versions, func(pod *yaml.Node) map[string]*yaml.Node { return named(itemsAt(pod, key)) })
	has := named(itemsAt(x.merged, key))
	for _, container := range containersOf(x.merged) {
		for _, use := range uses(container) {
			id := byName.id(use)
			v := mapVersions(defined, func(entries map[string]*yaml.Node) *yaml.Node { return entries[id] })
			if has[id] != nil || v.local == nil && v.upstream == nil {
				continue
			}
			has[id] = cmp.Or(v.upstream, v.local)
			x.merged = yamldoc.Set(x.merged, yamldoc.List(append(itemsAt(x.merged, key), has[id])...), key)
			at := x.entry(x.at.field(key), id, nil)
			x.forget(at)
			x.report(v, at, v.upstream == nil)
		}
	}
}

func named(items []*yaml.Node) map[string]*yaml.Node {
	entries := make(map[string]*yaml.Node, len(items))
	for _, item := range items {
		entries[byName.id(item)] = item
	}
	return entries
}
