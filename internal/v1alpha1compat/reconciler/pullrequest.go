// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciler

import (
	"cmp"
	"context"
	"errors"

	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// followPullRequest keeps a proposal in step with its pull request. It never asks for the merge.
func (r *Reconciler) followPullRequest(ctx context.Context, repo catalog.Repository, found *metastore.Record) error {
	if !found.Visible() || !(store.Revision{State: found.Seen.State, OnBranch: found.Seen.OnBranch}).HasHead() {
		return nil
	}
	entry, err := r.Catalog.Current(ctx, repo, found.Name().Key, nil)
	if err != nil || entry.Revision == nil || !entry.Revision.HasHead() {
		return err
	}
	ctx, end := memory.Begin(ctx, repo.ID.Namespace)
	defer end()
	request := entry.Request()
	// A rollout's approval is judged by its blueprint, and gives leave to use no Secret.
	request.Origins = r.Locator.OriginsFor(repo.ID, request.Package, lookup.NoSecrets)
	plan, err := r.Engine.Plan(ctx, repo.Repository, request, nil)
	if err != nil {
		return err
	}
	_, outcome, err := r.Push(ctx, repo, entry, plan, nil)
	// This API has no condition in which to say it.
	if err = cmp.Or(err, outcome.Unfinished); err != nil && !errors.Is(err, store.ErrConflict) {
		r.warn(repo, "PullRequestFailed", found.Key.Name+": "+err.Error())
	} else if outcome.Stranded {
		r.warn(repo, "MergedUnpublished", found.Key.Name+": "+outcome.Refusal.Error())
	}
	return err
}
