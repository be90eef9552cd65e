// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
)

// Rebase merges into a draft what has become of its package on the branch since base, which may be empty.
// Conflicts name the branch as the upstream. The result still has to be rendered.
func Rebase(base, draft, branch content.Files) (content.Files, []Conflict, error) {
	files := mapVersions(versions[content.Files]{base: base, rendered: base, local: draft, upstream: branch},
		func(side content.Files) content.Files {
			// A side without a readable Kptfile has no record of a render.
			if cleared, err := krm.EditKptfile(side, kptfile.WithoutRenderStatus); err == nil {
				side = cleared
			}
			return withoutOutput(side)
		})
	// Both sides are the same package, so a subpackage is merged like any folder.
	m, settled := newMerger(files, mergeRules{}), map[string]bool{}
	m.settleVersioned(settled)
	err := m.mergeFiles(slices.DeleteFunc(slices.Clone(m.paths), func(name string) bool { return settled[name] }))
	if err != nil {
		return nil, nil, err
	}
	// The branch's output goes into the render, which then keeps its passwords and reports a hotfix made in it.
	merged := restoreOutput(m.out, branch, files.upstream)
	slices.SortStableFunc(m.conflicts, func(a, b Conflict) int { return strings.Compare(a.File, b.File) })
	return merged, m.conflicts, nil
}
