// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package engine is the lifecycle of a package revision: create, edit, render, transition and delete.
// Every API calls it, and it knows no Kubernetes client.
package engine

import (
	"context"
	"fmt"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator/helm/fetch"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/subprocess/turns"
)

// Options configure an Engine.
type Options struct {
	Renderer render.Renderer
	// Charts pulls the charts that sources name. Without it, such a source is refused.
	Charts *fetch.Client
	// MaxConcurrentRenders is unlimited if it is 0.
	MaxConcurrentRenders int
	// AllowUnreadyPublish lets a revision go on after a failed render, or with an unmet gate.
	AllowUnreadyPublish bool
}

// Engine carries out the lifecycle. It holds no state about any revision.
type Engine struct {
	options Options
	renders *turns.Slots
}

// New returns an Engine.
func New(options Options) *Engine {
	return &Engine{options: options, renders: turns.NewSlots(options.MaxConcurrentRenders)}
}

// Edit replaces a draft's files, without parsing them. Files that are already there make no commit.
// It fails with store.ErrConflict if the draft is no longer as given.
func (e *Engine) Edit(ctx context.Context, repo Repository, draft store.Revision, files content.Files, user string) (store.Revision, error) {
	if err := e.CheckEdit(draft, files); err != nil {
		return store.Revision{}, err
	}
	tree, err := repo.TreeID(files)
	if err != nil || tree == draft.Tree {
		return draft, err
	}
	return repo.Apply(ctx, store.Change{
		Key:  draft.Key,
		From: &draft,
		To:   store.Draft,
		Commits: []store.Commit{{
			Files:   files,
			Subject: "Update " + draft.Package,
			Author:  identity(user),
			Note:    store.Note{Task: store.TaskRender, User: user},
		}},
	})
}

// CheckEdit says why Edit would refuse the files.
func (e *Engine) CheckEdit(draft store.Revision, files content.Files) error {
	if draft.State != store.Draft {
		return NotDraft(draft.State)
	}
	return e.checkContent(files)
}

// NotDraft refuses an edit in another state.
func NotDraft(state store.State) error {
	return refuse(Invalid, "cannot update a package revision with lifecycle value %q; package must be Draft", state)
}

// Delete removes a revision from Git, if it is still as given.
func (e *Engine) Delete(ctx context.Context, repo Repository, rev store.Revision) error {
	if err := repo.Delete(ctx, rev, store.Identity{}); err != nil {
		return fmt.Errorf("deleting %s: %w", rev.Ref, err)
	}
	return nil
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

// identity gives the controller's own if there is no user.
func identity(user string) store.Identity {
	return store.Identity{Name: user, Email: user}
}
