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

// keyedList is a list that merges entry by entry.
type keyedList struct {
	entryMatcher
	order versions[[]entry]
	// ids has those of the entries of all versions.
	ids map[*yaml.Node]string
}

// keyed reports false if the list is one value.
func (m nodeMerger) keyed(v versions[*yaml.Node], at location) (keyedList, bool) {
	for _, key := range m.listKeys(at) {
		list, ok := keyedList{ids: map[*yaml.Node]string{}}, true
		for _, version := range v.all() {
			labels, unique := key.labels(version)
			ok = ok && unique
			for i, label := range labels {
				list.ids[version.Content[i]] = label
			}
		}
		if !ok {
			continue
		}
		list.entryMatcher = entryMatcher{listKey: key, namesAreUnique: at.key == keyPorts, doubtful: map[entry]bool{}}
		list.order = matchAll(mapVersions(v, yamldoc.Items), list.pair)
		// An entry that the pipeline rewrites beyond recognition would come out under its old key and its new one.
		return list, v.rendered == nil ||
			!slices.ContainsFunc(list.order.base, func(e entry) bool { return e.rendered == nil })
	}
	return keyedList{}, false
}

// label names an entry so that it is found in the result, if upstream wins the conflicts.
func (l keyedList) label(e entry) string {
	local, upstream := l.ids[e.local], l.ids[e.upstream]
	switch {
	case local == "" || upstream == "" || local == upstream:
		return cmp.Or(upstream, local, l.ids[e.base])
	case l.namesAreUnique && byName.id(e.local) != "" && byName.id(e.local) == byName.id(e.upstream):
		return byName.id(e.local)
	case upstream == l.ids[e.base] && !l.doubtful[e]:
		return local
	}
	return upstream
}

func (m nodeMerger) mergeEntries(v versions[*yaml.Node], list keyedList, at location) *yaml.Node {
	order, merged := m.order(list, at), map[entry]*yaml.Node{}
	for _, e := range order {
		child := m.entry(at, list.label(e), cmp.Or(e.upstream, e.local))
		if list.doubtful[e] {
			merged[e] = m.mergeWhole(*e, child)
		} else {
			merged[e] = m.merge(*e, child)
		}
	}
	for _, id := range list.uniqueIDs() {
		m.settleDuplicates(order, merged, id, at)
	}
	var nodes []*yaml.Node
	for _, e := range order {
		if merged[e] != nil {
			entries := mapVersions(*e, func(n *yaml.Node) yamldoc.Entry { return yamldoc.Entry{Value: n} })
			nodes = append(nodes, yamldoc.Entry{Value: merged[e]}.Nodes(mergeComments(entries))...)
		}
	}
	return collect(v, nodes)
}

func (m nodeMerger) order(list keyedList, at location) []entry {
	o := list.order
	moved := !sameOrder(o.local, o.base) && !sameOrder(o.local, o.rendered)
	if moved && !sameOrder(o.local, o.upstream) && (m.replace || !sameOrder(o.base, o.upstream)) {
		orders := mapVersions(o, func(entries []entry) string {
			labels := make([]string, len(entries))
			for i, e := range entries {
				labels[i] = list.label(e)
			}
			return strings.Join(labels, ", ")
		})
		if m.reportText(orders, at.field(orderField), m.preferLocal); !m.preferLocal {
			return weave(o.upstream, o.local)
		}
	}
	return mergeOrder(o)
}

// uniqueIDs are what no two entries may share.
func (l keyedList) uniqueIDs() []func(*yaml.Node) string {
	switch {
	case l.steps:
		return nil
	case !l.namesAreUnique:
		return []func(*yaml.Node) string{l.id}
	}
	return []func(*yaml.Node) string{l.id, byName.id, nodePortOf}
}

func nodePortOf(port *yaml.Node) string {
	if !has(port, keyNodePort) {
		return ""
	}
	return krm.ByFields(keyNodePort, "protocol")(port)
}

// settleDuplicates finds ids that each side gave to another entry. The entry of the side that loses goes back to what
// the winner has.
func (m nodeMerger) settleDuplicates(
	order []entry, merged map[entry]*yaml.Node, id func(*yaml.Node) string, at location,
) {
	// To take one entry back may bring another id twice.
	for changed := true; changed; {
		changed = false
		holder := map[string]entry{}
		for _, e := range order {
			shared := id(merged[e])
			ours, theirs := e, holder[shared]
			if holder[shared] = e; shared == "" || theirs == nil || id(merged[theirs]) != shared {
				continue
			}
			if id(ours.local) != shared {
				ours, theirs = theirs, ours
			}
			if id(ours.upstream) == shared && id(theirs.upstream) == shared ||
				id(ours.local) == shared && id(theirs.local) == shared {
				continue // One side has it twice already.
			}
			m.report(versions[*yaml.Node]{local: ours.local, upstream: theirs.upstream}, m.entry(at, shared, nil),
				m.preferLocal)
			for _, rival := range []entry{ours, theirs} {
				if winner := m.winner(*rival); id(winner) != shared {
					merged[rival], changed = winner, true
				}
			}
		}
	}
}
