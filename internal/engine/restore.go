// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
)

// Restore stores a draft or proposal that comes from elsewhere, file for file. It has no verdict, so it is rendered
// before it can go further. change.From is what an earlier Restore left, or nil.
func (e *Engine) Restore(ctx context.Context, repo Repository, change store.Change) (store.Revision, error) {
	if err := e.CheckRestore(change); err != nil {
		return store.Revision{}, err
	}
	w := e.newWork(repo, Request{Key: change.Key, Current: change.From})
	if err := w.readTrail(ctx); err != nil {
		return store.Revision{}, err
	}
	if change.From == nil {
		// Nothing says what it was made from, so it has seen what is published.
		onBranch, err := repo.OnBranch(ctx, change.Package)
		if err != nil {
			return store.Revision{}, err
		}
		w.trail.Base = cmp.Or(onBranch.PublishedTree, onBranch.Tree)
	}
	w.commits = change.Commits
	return w.write(ctx, rulebook.Actor{}, change.To)
}

// CheckRestore says why Restore would refuse the change.
func (e *Engine) CheckRestore(change store.Change) error {
	if change.To.IsPublished() {
		return refuse(Invalid, "a revision cannot be restored as %s", change.To)
	}
	for _, commit := range change.Commits {
		if err := e.checkContent(commit.Files); err != nil {
			return err
		}
	}
	return nil
}

// Rename moves the content of a draft or proposal to another workspace. The old branch goes only once the new one
// is there, and a second call finishes what a crash interrupted.
func (e *Engine) Rename(ctx context.Context, repo Repository, rev store.Revision, workspace string) error {
	key := store.Key{Package: rev.Package, Workspace: workspace}
	target, err := repo.Find(ctx, key)
	switch {
	case err != nil:
		return err
	case rev.State.IsPublished():
		return refuse(Invalid, "a published revision keeps its workspace")
	case target == nil:
		err = e.copyTo(ctx, repo, rev, key)
	case target.Tree != rev.Tree || target.State != rev.State:
		return refuse(Invalid, "workspace %s is taken by %s", workspace, target.Ref)
	}
	if err != nil {
		return fmt.Errorf("copying %s to workspace %s: %w", rev.Ref, workspace, err)
	}
	return e.Delete(ctx, repo, rev, Deletion{})
}

func (e *Engine) copyTo(ctx context.Context, repo Repository, rev store.Revision, key store.Key) error {
	files, err := repo.Files(ctx, rev)
	if err != nil {
		return err
	}
	commit := store.Commit{Files: files, Subject: "Rename " + rev.Ref}
	if commit.Note, err = repo.Creation(ctx, rev); err != nil {
		return err
	}
	w := e.newWork(repo, Request{Key: key})
	if w.trail, err = repo.trail(ctx, rev); err != nil {
		return err
	}
	if w.trail.merge.Total > 0 {
		commit.Note.Merge = &w.trail.merge
	}
	// It has been proposed already, and is judged again when it is published.
	w.from, w.commits = rev.State, []store.Commit{commit}
	w.trail.Authors = union(w.trail.Authors, w.trail.aliases...)
	_, err = w.write(ctx, rulebook.Actor{}, rev.State)
	return err
}
