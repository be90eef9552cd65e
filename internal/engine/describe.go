// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"strings"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

// Description is what a revision's content says about it.
type Description struct {
	kptfile.Summary
	// KptfileError is why Summary is empty.
	KptfileError error
	Size         int64
	// Subpackages are the directories that have a Kptfile of their own.
	Subpackages []string
	// Merge covers the upgrades of a revision that is not yet published.
	Merge store.MergeReport
}

// Describe reads a revision. It never writes.
func (r Repository) Describe(ctx context.Context, rev store.Revision) (Description, error) {
	files, err := r.Files(ctx, rev)
	if err != nil {
		return Description{}, err
	}
	description := Description{Size: files.Size()}
	description.Summary, description.KptfileError = kptfile.Summarize(files[krm.KptfileName].Data)
	for path := range files {
		if dir, ok := strings.CutSuffix(path, "/"+krm.KptfileName); ok {
			description.Subpackages = append(description.Subpackages, dir)
		}
	}
	if rev.State.IsPublished() {
		return description, nil
	}
	history, err := r.History(ctx, rev)
	description.Merge = mergeReport(history)
	return description, err
}
