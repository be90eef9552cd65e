// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/variant"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// maxComparisons bounds the search for edited keys in one list, which compares each lost entry with each new one.
const maxComparisons = 10_000

// entry is one entry of a list in all its versions.
type entry = *versions[*yaml.Node]

// entryMatcher finds which entries of a list's versions are the same one.
type entryMatcher struct {
	listKey
	// namesAreUnique says that a name is surer than the key, as with ports.
	namesAreUnique bool
	// doubtful entries may as well be one removed and another added, so their fields must not be mixed.
	doubtful map[entry]bool
}

func (m entryMatcher) pair(p pairing[*yaml.Node]) {
	originals, all := versions[*yaml.Node].originals, versions[*yaml.Node].all
	switch {
	case m.steps:
		p.by(byName.id, all)
		p.by(digestOf, all)
		m.pairEdited(p)
		p.by(unnamedUse, all)
	case len(m.fields) == 0:
		p.by(m.id, all)
	default:
		if m.namesAreUnique {
			p.by(byName.id, originals)
		}
		p.by(m.id, originals)
		p.by(byName.id, originals)
		p.by(m.id, all)
		m.pairEdited(p)
	}
}

func digestOf(n *yaml.Node) string {
	digest := yamldoc.Digest(n)
	return string(digest[:])
}

// unnamedUse is the same for steps that both sides added to do one job.
func unnamedUse(step *yaml.Node) string {
	if byName.id(step) != "" {
		return ""
	}
	field := func(key string) string { return yamldoc.Inline(yamldoc.Get(step, key)) }
	return strings.Join([]string{
		functionOf(step), field(krm.KeyConfigPath), field("selectors"), field("exclude"), field("when"),
	}, "\n")
}

// leftover is an entry that only the base, or only one side, has so far.
type leftover struct {
	node *yaml.Node
	// after is the nearest entry before it that both have.
	after entry
	// values are those beside its key, by their paths.
	values map[string]string
	// match is set for an entry of the base, and index for one of the side.
	match entry
	index int
}

// pairEdited finds the entries whose key was edited, by their place and their other fields.
func (m entryMatcher) pairEdited(p pairing[*yaml.Node]) {
	lost, added := m.leftovers(p)
	if len(lost)*len(added) > maxComparisons {
		return
	}
	type candidate struct {
		old, edited leftover
		likeness
	}
	crowd := map[entry]int{}
	for _, l := range slices.Concat(lost, added) {
		crowd[l.after]++
	}
	var candidates []candidate
	for _, old := range lost {
		for _, edited := range added {
			if like, ok := m.compare(old, edited, crowd[old.after] == 2); ok {
				candidates = append(candidates, candidate{old, edited, like})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates {
		if p.isFree(c.old.match) && p.order[c.edited.index] == nil {
			p.put(c.edited.index, c.old.match)
			m.doubtful[c.old.match] = m.doubtful[c.old.match] || c.doubtful && p.side != renderedSide
		}
	}
}

func (m entryMatcher) leftovers(p pairing[*yaml.Node]) (lost, added []leftover) {
	var after entry
	for _, match := range p.matches {
		switch {
		case match.base == nil:
		case p.isFree(match):
			old := cmp.Or(match.rendered, match.base)
			lost = append(lost, leftover{node: old, after: after, values: m.valuesOf(old), match: match})
		default:
			after = match
		}
	}
	after = nil
	for i, item := range p.items {
		if p.order[i] == nil && len(lost) > 0 {
			added = append(added, leftover{node: item, after: after, values: m.valuesOf(item), index: i})
		} else if p.order[i] != nil && p.order[i].base != nil {
			after = p.order[i]
		}
	}
	return lost, added
}

func (m entryMatcher) valuesOf(item *yaml.Node) map[string]string {
	values := map[string]string{}
	var add func(string, *yaml.Node)
	add = func(at string, n *yaml.Node) {
		if len(n.Content) == 0 {
			values[at] = n.Value
		}
		for key, value := range yamldoc.Fields(n) {
			if at != "" || !slices.Contains(m.fields, key.Value) {
				add(at+"."+key.Value, value)
			}
		}
		for i, value := range yamldoc.Items(n) {
			add(at+"."+strconv.Itoa(i), value)
		}
	}
	add("", item)
	return values
}

type likeness struct {
	score    float64
	doubtful bool
}

// compare reports whether one entry may be an edit of the other. alone says that nothing else is left in its place.
func (m entryMatcher) compare(old, edited leftover, alone bool) (likeness, bool) {
	var sharedPaths, shared, telling int
	for at, value := range old.values {
		other, has := edited.values[at]
		if has {
			sharedPaths++
		}
		if has && other == value {
			shared++
			// Entries that have nothing to do with each other often share a switch.
			if len(value) > 1 && value != krm.Enabled && value != "false" {
				telling++
			}
		}
	}
	total, inPlace := max(len(old.values), len(edited.values)), old.after == edited.after
	like := likeness{score: float64(shared+sharedPaths) / float64(2*total+1)}
	similar := shared > 0 && 2*shared >= total && (inPlace || shared == total && telling > 1)
	named := byName.id(old.node) != "" || byName.id(edited.node) != ""
	if !m.steps {
		like.doubtful = named && telling == 0 || shared == 0 && total > 0
		return like, similar || inPlace && alone && (total == 0 || !named)
	}
	sameFunction := functionOf(old.node) == functionOf(edited.node)
	if sameFunction {
		like.score += 2
	}
	if !named {
		like.score += 0.25
	}
	like.doubtful = !sameFunction
	return like, (sameFunction || similar) && !variant.IsStep(old.node) && !variant.IsStep(edited.node)
}
