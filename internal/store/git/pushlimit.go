// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/wire"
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

// counted holds for branches and tags, since hosts have events for no other ref.
func counted(u wire.Update) bool {
	return strings.HasPrefix(u.Name, headsPrefix) || strings.HasPrefix(u.Name, tagsPrefix)
}

// countedFirst is for GitLab, which starts pipelines for the first four refs of a push, whatever they are.
func countedFirst(updates []wire.Update) []wire.Update {
	first := slices.DeleteFunc(slices.Clone(updates), func(u wire.Update) bool { return !counted(u) })
	return append(first, slices.DeleteFunc(updates, counted)...)
}

func fits(limit store.PushLimit, changes ...*plannedChange) bool {
	var refs, tags int
	for _, u := range commands(changes, moveBranch, writeRefs, deleteRefs) {
		if counted(u) {
			refs++
		}
		if strings.HasPrefix(u.Name, tagsPrefix) {
			tags++
		}
	}
	return (limit.Refs == 0 || refs <= limit.Refs) && (limit.Tags == 0 || tags <= limit.Tags)
}

// overflows reports whether a change must wait for the next push. The first of a batch never does.
func (b *batch) overflows(updates []update) bool {
	if b.limit == (store.PushLimit{}) || len(b.changes) == 0 {
		return false
	}
	return !fits(b.limit, append(slices.Clip(b.changes), &plannedChange{updates: updates})...)
}
