// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import "slices"

// A side picks one of the versions.
type side int

const (
	baseSide side = iota
	renderedSide
	localSide
	upstreamSide
)

func (v *versions[T]) of(s side) *T { return [...]*T{&v.base, &v.rendered, &v.local, &v.upstream}[s] }

// originals are the versions from before either side changed anything.
func (v versions[T]) originals() []T { return []T{v.base, v.rendered} }

// matchAll groups the items of all versions by the thing that they are, and returns the groups in the order of each
// version. pair is called for one version after the other. What it leaves starts a group of its own.
func matchAll[T comparable](items versions[[]T], pair func(pairing[T])) (order versions[[]*versions[T]]) {
	var matches []*versions[T]
	for _, s := range []side{baseSide, upstreamSide, renderedSide, localSide} {
		p := pairing[T]{side: s, items: *items.of(s), matches: matches}
		p.order = make([]*versions[T], len(p.items))
		if len(matches) > 0 {
			pair(p)
		}
		for i := range p.items {
			if p.order[i] == nil {
				matches = append(matches, new(versions[T]))
				p.put(i, matches[len(matches)-1])
			}
		}
		*order.of(s) = p.order
	}
	return order
}

// pairing finds the matches of one version's items among those of earlier versions.
type pairing[T comparable] struct {
	side  side
	items []T
	// order has the match of each item, once it is found.
	order []*versions[T]
	// matches start with those of the base, in its order.
	matches []*versions[T]
}

func (p pairing[T]) put(i int, match *versions[T]) { p.order[i], *match.of(p.side) = match, p.items[i] }

func (p pairing[T]) isFree(match *versions[T]) bool {
	var absent T
	return *match.of(p.side) == absent
}

// by gives each item that is left the first free match in which one of the known versions has its id.
func (p pairing[T]) by(identify func(T) string, known func(versions[T]) []T) {
	var absent T
	if !slices.Contains(p.order, nil) {
		return
	}
	free := map[string][]*versions[T]{}
	for _, match := range p.matches {
		for _, item := range known(*match) {
			if item != absent && p.isFree(match) {
				id := identify(item)
				free[id] = append(free[id], match)
			}
		}
	}
	delete(free, "")
	for i, item := range p.items {
		if p.order[i] != nil || len(free) == 0 {
			continue
		}
		for id := identify(item); p.order[i] == nil && len(free[id]) > 0; free[id] = free[id][1:] {
			if p.isFree(free[id][0]) {
				p.put(i, free[id][0])
			}
		}
	}
}
