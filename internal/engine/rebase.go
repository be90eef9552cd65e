// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/store"
)

// Rebase says what becomes of the work that has reached the branch since a draft was made.
type Rebase string

const (
	// RebaseMerge merges it into the draft.
	RebaseMerge Rebase = "merge"
	// RebaseDiscard lets the draft's publication drop it.
	RebaseDiscard Rebase = "discard"
)

// Check refuses a value that a user mistyped.
func (r Rebase) Check() error {
	if r != "" && r != RebaseMerge && r != RebaseDiscard {
		return refuse(Invalid, "the annotation porch.kpt.dev/rebase must be %s or %s, not %q",
			RebaseMerge, RebaseDiscard, r)
	}
	return nil
}

// rebase makes the package's tree on the branch the draft's base.
func (w *work) rebase(ctx context.Context) error {
	if w.req.Rebase == "" {
		return nil
	}
	err := w.runRebase(ctx)
	if refusal := AsRefusal(err); refusal != nil {
		w.hold(refuse(Invalid, "cannot rebase: %w", err))
		return nil
	}
	w.outcome.RebaseDone = err == nil
	return err
}

func (w *work) runRebase(ctx context.Context) error {
	// Whoever asks has just been told of work that this snapshot may not have.
	if err := cmp.Or(w.req.Rebase.Check(), w.repo.Refresh(ctx), w.readTrail(ctx)); err != nil {
		return err
	}
	onBranch, err := w.repo.OnBranch(ctx, w.req.Package)
	if err != nil || onBranch.Tree == "" || onBranch.Tree == w.trail.Base {
		return err
	}
	before, commits := w.tree, len(w.commits)
	subject := "Discard the newer work on " + w.req.Package
	if w.req.Rebase == RebaseMerge {
		subject = "Rebase " + w.req.Package
		if err := w.mergeNewer(ctx, subject, onBranch.Tree); err != nil {
			return err
		}
	}
	w.trail.Base, w.outcome.Edited = onBranch.Tree, w.outcome.Edited || w.tree != before
	if len(w.commits) > commits {
		return nil
	}
	return cmp.Or(w.credit(ctx, w.req.Editor), w.annotate(ctx, subject, w.req.Editor))
}

// mergeNewer lets the branch win each conflict, since that side has been approved.
func (w *work) mergeNewer(ctx context.Context, subject, onBranch string) error {
	draft, err := w.files(ctx)
	if err != nil {
		return err
	}
	base, err := w.repo.baseFiles(ctx, w.req.Package, w.trail.Base)
	if err != nil {
		return err
	}
	newer, err := w.repo.Files(ctx, store.Revision{Key: w.req.Key, Tree: onBranch})
	if err != nil {
		return fmt.Errorf("reading the package on the branch: %w", err)
	}
	ctx, done, err := parsing(ctx, base, draft, newer)
	if err != nil {
		return err
	}
	defer done()
	files, conflicts, err := merge.Rebase(base, draft, newer)
	if err != nil {
		return invalid(err)
	}
	w.sources = append(w.sources, inheritance{newer, w.repo})
	return w.edit(ctx, mergeChange(subject, files, conflicts, branchSide), w.req.Editor)
}
