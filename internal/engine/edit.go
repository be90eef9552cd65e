// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/store"
)

// Push is a new content for a draft.
type Push struct {
	Files content.Files
	User  string
	// OnBehalfOf are further authors. They count only if User is the operator.
	OnBehalfOf []string
	// Decisions are as in Request.
	Decisions []store.Event
}

// Edit replaces a draft's files, and leaves the render to a later request. Files that are already there make no
// commit. It fails with store.ErrConflict if the draft is no longer as given.
func (e *Engine) Edit(ctx context.Context, repo Repository, draft store.Revision, push Push) (store.Revision, error) {
	if err := e.CheckEdit(draft, push.Files); err != nil {
		return store.Revision{}, err
	}
	w := e.newWork(repo, Request{
		Key: draft.Key, Current: &draft, OnBehalfOf: push.OnBehalfOf, Decisions: push.Decisions,
	})
	update := store.Commit{Files: push.Files, Subject: "Update " + draft.Package, Note: store.Note{
		Task: store.TaskRender,
	}}
	if err := w.handEdit(ctx, update, push.User); err != nil {
		return store.Revision{}, err
	}
	if len(w.commits) == 0 {
		return draft, nil
	}
	if err := w.recordDecisions(ctx, store.Draft); err != nil {
		return store.Revision{}, err
	}
	return w.write(ctx, rulebook.Actor{Name: push.User}, store.Draft)
}

// CheckEdit says why Edit would refuse the files.
func (e *Engine) CheckEdit(draft store.Revision, files content.Files) error {
	if refusal := rulebook.DecideEdit(rulebook.Actor{}, draft.State); refusal != nil {
		return refusal
	}
	return e.checkContent(files)
}

func (e *Engine) checkContent(files content.Files) error {
	if err := e.options.Renderer.Limits.Check(files); err != nil {
		return err
	}
	if file, ok := files[krm.KptfileName]; !ok || file.Mode == content.Symlink {
		return refuse(Invalid, "package must contain Kptfile at root")
	}
	return nil
}

// checkNewPaths lets a path that is stored already stay in a draft, so that someone can rename it.
func (w *work) checkNewPaths(ctx context.Context, files content.Files) error {
	err := files.CheckCheckouts(nil)
	switch first := w.req.Current == nil && w.loaded == nil; {
	case err == nil, first && w.req.Source.Copy != nil:
		return nil
	case first:
		return err
	}
	earlier, err := w.files(ctx)
	return cmp.Or(err, files.CheckCheckouts(earlier))
}

// handEdit adds files that a user sent. A person who changes the very place of a merge conflict has seen to it.
func (w *work) handEdit(ctx context.Context, commit store.Commit, user string) error {
	if err := w.readTrail(ctx); err != nil {
		return err
	}
	isConflict := func(f store.Finding) bool { return f.Open() && f.Kind == finding.MergeConflict }
	if user == "" || user == w.repo.Operator || !slices.ContainsFunc(w.trail.Findings, isConflict) {
		return w.edit(ctx, change{Commit: commit}, user)
	}
	before, err := w.files(ctx)
	if err != nil {
		return err
	}
	if err := w.edit(ctx, change{Commit: commit}, user); err != nil {
		return err
	}
	_, done, err := parsing(ctx, before, commit.Files)
	if err != nil {
		return err
	}
	defer done()
	w.trail.closeSettled(merge.NewEdit(before, commit.Files))
	return nil
}
