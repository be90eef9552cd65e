// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/store"
)

// tighter keeps to two limits, since Repositories share pushes.
func tighter(a, b store.PushLimit) store.PushLimit {
	lower := func(a, b int) int {
		if a == 0 || b == 0 {
			return a + b
		}
		return min(a, b)
	}
	return store.PushLimit{Refs: lower(a.Refs, b.Refs), Tags: lower(a.Tags, b.Tags)}
}

// fits counts branches and tags, since hosts have events and limits for no other ref.
func fits(limit store.PushLimit, changes ...*plannedChange) bool {
	var branches, tags int
	for _, u := range commands(changes, moveBranch, writeRefs, deleteRefs) {
		if strings.HasPrefix(u.Name, tagsPrefix) {
			tags++
		} else if strings.HasPrefix(u.Name, headsPrefix) {
			branches++
		}
	}
	return (limit.Refs == 0 || branches+tags <= limit.Refs) && (limit.Tags == 0 || tags <= limit.Tags)
}

// overflows reports whether a change must wait for the next push. The first of a batch never does.
func (b *batch) overflows(updates []update) bool {
	if b.limit == (store.PushLimit{}) || len(b.changes) == 0 {
		return false
	}
	return !fits(b.limit, append(slices.Clip(b.changes), &plannedChange{updates: updates})...)
}
