// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine/rulebook"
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
	w := e.newWork(repo, req)
	if err := w.readHead(ctx); err != nil {
		return nil, err
	}
	if w.from.IsPublished() {
		if refusal := rulebook.Decide(req.Approval.By, w.from, req.To, rulebook.Facts{}, w.policy()); refusal != nil {
			return nil, refusal
		}
		return &Plan{w, req.To}, nil
	}
	rewriteFiles := func(ctx context.Context) error { return w.rewrite(ctx, rewrite) }
	err := w.whileWanted(ctx, w.start, w.accept, w.rebase, w.operate, w.setMetadata, rewriteFiles, w.render, w.validate)
	if err != nil {
		return nil, err
	}
	if req.To.IsPublished() {
		w.outcome.ApprovedTree = w.approvedTree()
	}
	w.stuck = w.outcome.Refusal
	to, err := w.reachable(ctx)
	if to = cmp.Or(to, store.Draft); err != nil {
		return nil, err
	}
	return &Plan{w, to}, w.recordDecisions(ctx, to)
}

func (w *work) rewrite(ctx context.Context, rewrite Rewrite) error {
	if rewrite == nil {
		return nil
	}
	if refusal := rulebook.DecideEdit(rulebook.Actor{}, w.state()); refusal != nil {
		return refusal
	}
	files, err := w.files(ctx)
	if err != nil {
		return err
	}
	if files, err = rewrite(files); err != nil {
		return invalid(err)
	}
	return w.handEdit(ctx, store.Commit{Files: files, Subject: "Update " + w.req.Package}, w.req.Editor)
}

// Outcome is the outcome that Push would give, without its Revision and Merge.
func (p *Plan) Outcome() Outcome {
	return p.w.outcome
}

// Empty reports whether Push would leave Git as it is.
func (p *Plan) Empty() bool {
	return p.w.idle(p.to)
}

// Describe returns what the revision would say about itself.
func (p *Plan) Describe(ctx context.Context) (Description, error) {
	files, err := p.w.files(ctx)
	if err != nil {
		return Description{}, err
	}
	description := describeFiles(files)
	if p.to.IsPublished() {
		return description, nil
	}
	if err := p.w.readTrail(ctx); err != nil {
		return Description{}, err
	}
	description.setTrail(p.w.trail)
	description.Merge = addReports(p.w.newMerges(), description.Merge)
	return description, nil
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
	if p.w.repo.Policy.ByPullRequest {
		return p.w.pushByPullRequest(ctx, p.to)
	}
	return p.w.push(ctx, p.to)
}
