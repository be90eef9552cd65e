// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

// Advance takes a revision as far towards the request as the rulebook allows. Source, edits, render and transition
// go out in one push, so a crash leaves all of them or none.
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

	// from is the state that the revision starts in.
	from store.State

	// loaded and trail are nil until a step needs them: an idle request reads no files.
	loaded  content.Files
	trail   *trail
	tree    string
	commits []store.Commit
	// sources are what the request takes content from, and renderInput is what it rendered.
	sources     []inheritance
	renderInput content.Files
	// replaces is the package's tree on the branch, as the rulebook was told of it.
	replaces string
	// reshaped says that the render changed more than the Kptfile's status.
	reshaped bool
	// relocked says that an upgrade brought nothing but a new lock.
	relocked bool
	// move is nil until a rollout's approval has needed it.
	move *move
	// decisions are the proposals and rejections that Git is yet to get.
	decisions []store.Event
	// stuck is why an edit could not be made.
	stuck   *Refusal
	pulling pulling
	outcome Outcome
}

func (e *Engine) newWork(repo Repository, req Request) *work {
	w := &work{engine: e, repo: repo, req: req, from: rulebook.Absent}
	if req.Current != nil {
		w.from, w.tree = req.Current.State, req.Current.Tree
	}
	return w
}

// state is the state in Git. What is about to be created counts as a draft.
func (w *work) state() store.State {
	return cmp.Or(w.from, store.Draft)
}

func (w *work) start(ctx context.Context) error {
	if w.req.Current != nil {
		return nil
	}
	w.trail = &trail{}
	first, err := w.source(ctx)
	if err != nil {
		return err
	}
	if w.req.Creator == w.repo.Operator {
		first.Note.Origin.Maker = w.req.Hold
	}
	return w.edit(ctx, first, w.req.Creator)
}

func (w *work) files(ctx context.Context) (content.Files, error) {
	var err error
	if w.loaded == nil {
		w.loaded, err = w.repo.Files(ctx, *w.req.Current)
	}
	return w.loaded, err
}

// change is a commit, with what it lost.
type change struct {
	store.Commit
	findings []finding.Finding
}

// edit adds a change that a user asked for.
func (w *work) edit(ctx context.Context, c change, user string) error {
	c.Author, c.Note.User, c.Note.Task = identity(user), user, cmp.Or(c.Note.Task, store.TaskEdit)
	before := len(w.commits)
	if err := w.commit(ctx, c.Commit); err != nil || len(w.commits) == before {
		return err
	}
	if err := w.credit(ctx, user); err != nil {
		return err
	}
	w.trail.addFindings(c.findings)
	return nil
}

// commit adds a commit, unless it would record nothing.
func (w *work) commit(ctx context.Context, commit store.Commit) error {
	if err := w.engine.checkContent(commit.Files); err != nil {
		return err
	}
	if err := w.checkNewPaths(ctx, commit.Files); err != nil {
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
		w.hold(refuse(rulebook.RenderFailed, "cannot write the metadata: %w", err))
		return nil
	}
	w.outcome.MetadataDone = true
	w.outcome.Edited = w.outcome.Edited || !edited.Equal(files)
	commit := store.Commit{Files: edited, Subject: "Set the metadata of " + w.req.Package}
	return w.edit(ctx, change{Commit: commit}, w.req.Editor)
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
	if w.idle(to) {
		w.outcome.Revision = *w.req.Current
		return w.outcome, nil
	}
	rev, err := w.write(ctx, w.req.Approval.By, to)
	if err != nil {
		return Outcome{}, err
	}
	w.outcome.Revision, w.outcome.Merge = rev, w.newMerges()
	return w.outcome, nil
}
