// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
)

// write is the only place where the engine changes a revision in Git. It asks the rulebook about the very commits
// that it pushes, and the store refuses the push if the revision, or what it replaces on the branch, has moved since.
func (w *work) write(ctx context.Context, who rulebook.Actor, to store.State) (store.Revision, error) {
	if _, refusal, err := w.judge(ctx, who, to); err != nil {
		return store.Revision{}, err
	} else if refusal != nil {
		return store.Revision{}, refusal
	}
	if w.needsMerge(to) {
		return w.merge(ctx, who, to)
	}
	approval := store.Approval{Author: identity(who.Name), ProposedBy: w.req.Approval.ProposedBy, ApprovedBy: who.Name}
	if who.Rollout != "" {
		approval.Author, approval.ApprovedBy, approval.Rollout = store.Identity{}, "", who.Rollout
	}
	if to == rulebook.Absent {
		if err := w.repo.writer.Delete(ctx, *w.req.Current, approval); err != nil {
			return store.Revision{}, fmt.Errorf("deleting %s: %w", w.req.Current.Ref, err)
		}
		return store.Revision{}, nil
	}
	if err := w.seal(ctx); err != nil {
		return store.Revision{}, err
	}
	change := store.Change{Key: w.req.Key, From: w.req.Current, Commits: w.commits, To: to}
	if w.publishes(to) {
		approval.Authors = w.trail.Authors
		approval.Accepted = slices.DeleteFunc(slices.Clone(w.trail.Findings), store.Finding.Open)
		if err := w.explain(ctx, &approval); err != nil {
			return store.Revision{}, err
		}
		change.Approval, change.Replaces = approval, &w.replaces
	}
	w.addReview(&change, who)
	rev, err := w.repo.writer.Apply(ctx, change)
	if err != nil {
		return store.Revision{}, fmt.Errorf("storing the revision as %s: %w", to, err)
	}
	return rev, nil
}

// EnsureBranch returns the head of the branch. It creates a missing one, with no package on it, if the Repository
// allows that, and else fails with store.ErrNoBranch.
func (r Repository) EnsureBranch(ctx context.Context) (string, error) {
	return r.writer.EnsureBranch(ctx)
}

// Finish removes the branch that an interrupted transition left behind.
func (e *Engine) Finish(ctx context.Context, repo Repository, rev store.Revision) (store.Revision, error) {
	return e.newWork(repo, Request{Key: rev.Key, Current: &rev}).write(ctx, rulebook.Actor{}, rev.State)
}

// identity gives the controller's own if there is no user.
func identity(user string) store.Identity {
	return store.Identity{Name: user, Email: user}
}
