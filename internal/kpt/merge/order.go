// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import "slices"

// mergeOrder returns what local or upstream has, in upstream's order unless the user changed the order.
func mergeOrder[T comparable](v versions[[]T]) []T {
	if sameOrder(v.local, v.base) && !sameOrder(v.base, v.upstream) {
		return weave(v.upstream, v.local)
	}
	return weave(v.local, v.upstream)
}

// sameOrder reports whether the elements that both have are in the same order.
func sameOrder[T comparable](a, b []T) bool {
	shared := func(list, other []T) []T {
		has := setOf(other)
		return slices.DeleteFunc(slices.Clone(list), func(element T) bool { return !has[element] })
	}
	return slices.Equal(shared(a, b), shared(b, a))
}

// weave returns frame with the other elements of extra, each after the one that it follows there.
func weave[T comparable](frame, extra []T) []T {
	inFrame := setOf(frame)
	after := map[T][]T{}
	var woven []T
	var last *T
	for i, element := range extra {
		switch {
		case inFrame[element]:
			last = &extra[i]
		case last == nil:
			woven = append(woven, element)
		default:
			after[*last] = append(after[*last], element)
		}
	}
	if last == nil {
		return slices.Concat(frame, extra)
	}
	for _, element := range frame {
		woven = append(append(woven, element), after[element]...)
	}
	return woven
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, element := range list {
		set[element] = true
	}
	return set
}
