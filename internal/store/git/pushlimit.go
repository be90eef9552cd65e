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

func fits(limit store.PushLimit, updates []wire.Update) bool {
	tags := 0
	for _, u := range updates {
		if strings.HasPrefix(u.Name, tagsPrefix) {
			tags++
		}
	}
	return (limit.Refs == 0 || len(updates) <= limit.Refs) && (limit.Tags == 0 || tags <= limit.Tags)
}

// overflows reports whether a change must wait for the next push. The first of a batch never does.
func (b *batch) overflows(updates []update) bool {
	if b.limit == (store.PushLimit{}) || len(b.changes) == 0 {
		return false
	}
	with := append(slices.Clip(b.changes), &plannedChange{updates: updates})
	return !fits(b.limit, commands(with, moveBranch, writeRefs, deleteRefs))
}
