// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
)

// Rewrite changes a draft's files, after its source and before its render.
type Rewrite func(content.Files) (content.Files, error)

// Plan is what Advance would push. A synchronous API looks at it first, so that a refusal or a dry run stores nothing.
type Plan struct {
	w  *work
	to store.State
}

// Plan does all of Advance but the push. The rewrite may be nil.
func (e *Engine) Plan(ctx context.Context, repo Repository, req Request, rewrite Rewrite) (*Plan, error) {
	w := &work{engine: e, repo: repo, req: req}
	if w.state().IsPublished() {
		if !req.To.IsPublished() {
			return nil, refuse(Invalid, "a published revision cannot become %s", req.To)
		}
		return &Plan{w, req.To}, nil
	}
	rewriteFiles := func(ctx context.Context) error { return w.rewrite(ctx, rewrite) }
	if err := w.whileWanted(ctx, w.start, w.operate, w.setMetadata, rewriteFiles, w.render); err != nil {
		return nil, err
	}
	to, err := w.reachable(ctx)
	return &Plan{w, to}, err
}

func (w *work) rewrite(ctx context.Context, rewrite Rewrite) error {
	if rewrite == nil {
		return nil
	}
	if w.state() != store.Draft {
		return NotDraft(w.state())
	}
	files, err := w.files(ctx)
	if err != nil {
		return err
	}
	if files, err = rewrite(files); err != nil {
		return invalid(err)
	}
	return w.edit(store.Commit{Files: files, Subject: "Update " + w.req.Package}, w.req.Editor)
}

// Outcome is the outcome that Push would give, without its Revision and Merge.
func (p *Plan) Outcome() Outcome {
	return p.w.outcome
}

// Empty reports whether Push would leave Git as it is.
func (p *Plan) Empty() bool {
	return p.w.idle(p.to)
}

// Merge covers the upgrades that the plan carries out.
func (p *Plan) Merge() store.MergeReport {
	return mergeReport(p.w.newHistory())
}

// Files returns the content that the revision would have.
func (p *Plan) Files(ctx context.Context) (content.Files, error) {
	return p.w.files(ctx)
}

// RecordCreation puts a task and its parameters into the first commit of a new revision.
func (p *Plan) RecordCreation(creation store.Note) {
	note := &p.w.commits[0].Note
	note.Task, note.Parameters = creation.Task, creation.Parameters
}

// Push carries the plan out. It fails with store.ErrConflict if Request.Current is out of date.
func (p *Plan) Push(ctx context.Context) (Outcome, error) {
	return p.w.push(ctx, p.to)
}
