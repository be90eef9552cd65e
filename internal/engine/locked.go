// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

// locking records the tree that a new upstreamLock points to. A lock has only a commit, which is lost when the
// upstream's history is rewritten.
func (w *work) locking(first change, lock kptfile.Lock, upstream content.Files) (_ change, err error) {
	if lock.Commit != "" {
		first.Note.Origin = store.Origin{Directory: strings.Trim(lock.Directory, "/"), Commit: lock.Commit}
		first.Note.Origin.Tree, err = w.repo.TreeID(upstream)
	}
	return first, err
}

// LockedTree returns the tree that a package's upstreamLock pointed to when it was written, or "" if no revision of the
// package records that.
func (r Repository) LockedTree(ctx context.Context, pkg string, lock kptfile.Lock) (string, error) {
	revisions, err := r.Revisions(ctx, pkg)
	if err != nil {
		return "", err
	}
	newestFirst := func(a, b store.Revision) int { return b.Number - a.Number }
	for _, rev := range slices.SortedFunc(slices.Values(revisions), newestFirst) {
		creation, err := r.Creation(ctx, rev)
		if err != nil {
			return "", err
		}
		if from := creation.Origin; from.Commit == lock.Commit && from.Directory == strings.Trim(lock.Directory, "/") {
			return from.Tree, nil
		}
	}
	return "", nil
}

// lockedFiles returns what a lock points to. If its commit is gone, the same tree will do, from the history of the
// new upstream or from the locked tag.
func (w *work) lockedFiles(ctx context.Context, lock kptfile.Lock, newUpstream string) (content.Files, error) {
	files, lost := w.req.Origins.Locked(ctx, lock)
	if !errors.Is(lost, store.ErrNotFound) {
		return files, lost
	}
	tree, err := w.repo.LockedTree(ctx, w.req.Package, lock)
	if err != nil || tree == "" {
		return nil, errors.Join(lost, err)
	}
	if repo, rev, err := w.req.Origins.Revision(ctx, newUpstream); err == nil {
		if files, err = repo.Files(ctx, store.Revision{Key: rev.Key, Tree: tree}); err == nil {
			return files, nil
		}
	}
	lock.Commit = lock.Ref
	if files, err = w.req.Origins.Locked(ctx, lock); err == nil {
		if tagged, err := w.repo.TreeID(files); err == nil && tagged == tree {
			return files, nil
		}
	}
	return nil, lost
}
