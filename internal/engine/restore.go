// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"fmt"

	"github.com/porch-operator/porch/internal/store"
)

// Restore stores a draft or proposal that comes from elsewhere, file for file. It has no verdict, so it is rendered
// before it can go further. change.From is what an earlier Restore left, or nil.
func (e *Engine) Restore(ctx context.Context, repo Repository, change store.Change) (store.Revision, error) {
	if err := e.CheckRestore(change); err != nil {
		return store.Revision{}, err
	}
	return repo.Apply(ctx, change)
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
func Rename(ctx context.Context, repo Repository, rev store.Revision, workspace string) error {
	key := store.Key{Package: rev.Package, Workspace: workspace}
	target, err := repo.Find(ctx, key)
	switch {
	case err != nil:
		return err
	case rev.State.IsPublished():
		return refuse(Invalid, "a published revision keeps its workspace")
	case target == nil:
		err = copyTo(ctx, repo, rev, key)
	case target.Tree != rev.Tree || target.State != rev.State:
		return refuse(Invalid, "workspace %s is taken by %s", workspace, target.Ref)
	}
	if err != nil {
		return fmt.Errorf("copying %s to workspace %s: %w", rev.Ref, workspace, err)
	}
	return repo.Delete(ctx, rev, store.Identity{})
}

func copyTo(ctx context.Context, repo Repository, rev store.Revision, key store.Key) error {
	files, err := repo.Files(ctx, rev)
	if err != nil {
		return err
	}
	commit := store.Commit{Files: files, Subject: "Rename " + rev.Ref}
	if commit.Note, err = repo.Creation(ctx, rev); err != nil {
		return err
	}
	history, err := repo.History(ctx, rev)
	if err != nil {
		return err
	}
	if len(history) > 0 {
		commit.Author = history[0].Author
	}
	if report := mergeReport(history); report.Total > 0 {
		commit.Note.Merge = &report
	}
	_, err = repo.Apply(ctx, store.Change{Key: key, Commits: []store.Commit{commit}, To: rev.State})
	return err
}
