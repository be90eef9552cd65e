// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"fmt"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

// Advance takes a revision as far towards the request as the guards allow. Source, edits, render and transition
// go out in one push, so a crash leaves all of them or none, and the guards judge the very content that is pushed.
// It fails with store.ErrConflict if Request.Current is out of date.
func (e *Engine) Advance(ctx context.Context, repo Repository, req Request) (Outcome, error) {
	plan, err := e.Plan(ctx, repo, req, nil)
	if err != nil {
		return Outcome{}, err
	}
	return plan.Push(ctx)
}

// work is one request's copy of a revision, with the commits that are yet to be pushed.
type work struct {
	engine *Engine
	repo   Repository
	req    Request

	// loaded is nil until a step needs the files: an idle request reads none.
	loaded  content.Files
	tree    string
	commits []store.Commit
	// reshaped says that the render changed more than the Kptfile's status.
	reshaped bool
	// relocked says that an upgrade brought nothing but a new lock.
	relocked bool
	outcome  Outcome
}

// state is the state in Git. What is about to be created counts as a draft.
func (w *work) state() store.State {
	if w.req.Current == nil {
		return store.Draft
	}
	return w.req.Current.State
}

func (w *work) start(ctx context.Context) error {
	if w.req.Current != nil {
		w.tree = w.req.Current.Tree
		return nil
	}
	commit, err := w.source(ctx)
	if err != nil {
		return err
	}
	return w.edit(commit, w.req.Creator)
}

func (w *work) files(ctx context.Context) (content.Files, error) {
	var err error
	if w.loaded == nil {
		w.loaded, err = w.repo.Files(ctx, *w.req.Current)
	}
	return w.loaded, err
}

// edit adds a commit that a user asked for.
func (w *work) edit(commit store.Commit, user string) error {
	commit.Author, commit.Note.User, commit.Note.Task = identity(user), user, store.TaskEdit
	return w.commit(commit)
}

// commit adds a commit, unless it would record nothing.
func (w *work) commit(commit store.Commit) error {
	if err := w.engine.checkContent(commit.Files); err != nil {
		return err
	}
	tree, err := w.repo.TreeID(commit.Files)
	if err != nil {
		return err
	}
	if tree != w.tree || commit.Note.Merge != nil {
		w.loaded, w.tree, w.commits = commit.Files, tree, append(w.commits, commit)
	}
	return nil
}

func (w *work) setMetadata(ctx context.Context) error {
	if w.req.Metadata == nil {
		return nil
	}
	files, err := w.files(ctx)
	if err != nil {
		return err
	}
	edited, err := kptfile.SetMetadata(files, *w.req.Metadata)
	if err != nil {
		// The edit stays pending, and arrives with the push that mends the Kptfile.
		w.hold(refuse(RenderFailed, "cannot write the metadata: %w", err))
		return nil
	}
	w.outcome.MetadataDone = true
	w.outcome.Edited = w.outcome.Edited || !edited.Equal(files)
	return w.edit(store.Commit{Files: edited, Subject: "Set the metadata of " + w.req.Package}, w.req.Editor)
}

// hold keeps the revision from going on. The first reason is the one reported.
func (w *work) hold(refusal *Refusal) {
	if w.outcome.Refusal == nil {
		w.outcome.Refusal = refusal
	}
}

func (w *work) idle(to store.State) bool {
	return w.req.Current != nil && w.req.Current.State == to && len(w.commits) == 0
}

func (w *work) push(ctx context.Context, to store.State) (Outcome, error) {
	current, approval := w.req.Current, w.req.Approval
	if w.idle(to) {
		w.outcome.Revision = *current
		return w.outcome, nil
	}
	rev, err := w.repo.Apply(ctx, store.Change{
		Key:     w.req.Key,
		From:    current,
		Commits: w.commits,
		To:      to,
		Approval: store.Approval{
			Author:     identity(approval.ApprovedBy),
			ProposedBy: approval.ProposedBy,
			ApprovedBy: approval.ApprovedBy,
		},
	})
	if err != nil {
		return Outcome{}, fmt.Errorf("storing the revision as %s: %w", to, err)
	}
	w.outcome.Revision, w.outcome.Merge = rev, mergeReport(w.newHistory())
	return w.outcome, nil
}

// Finish removes the branch that an interrupted transition left behind.
func (e *Engine) Finish(ctx context.Context, repo Repository, rev store.Revision) (store.Revision, error) {
	return repo.Apply(ctx, store.Change{Key: rev.Key, From: &rev, To: rev.State})
}
