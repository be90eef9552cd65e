// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apiserver/pkg/warning"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// asksToMerge reports whether the update is an approval that the Git host must carry out.
func (u *update) asksToMerge() bool {
	return u.repo.Policy.ByPullRequest && !u.old.Spec.Lifecycle.IsPublished() && u.sent.Spec.Lifecycle.IsPublished()
}

// push fails unless the revision gets to the state that was sent, which a Git host can keep it from.
func (u *update) push(ctx context.Context, plan *engine.Plan) (_ *metastore.Record, err error) {
	wanted := store.State(u.sent.Spec.Lifecycle)
	amend := func(record *metastore.Record) {
		if u.repo.Policy.ByPullRequest && record.Seen.State != wanted {
			return
		}
		u.amend(record)
		if !wanted.IsPublished() && record.Seen.State == wanted && u.old.Spec.Lifecycle != u.sent.Spec.Lifecycle {
			// Records share what they have seen.
			record.Decisions, record.Seen = u.decisions, new(*record.Seen)
			last := revision.LastDecision(store.Revision{State: wanted}, nil, u.decisions)
			record.Seen.Status.LastDecision = (*porchv1alpha1.Decision)(last)
		}
		if u.old.Spec.Lifecycle == draft && record.Seen.State == store.Proposed {
			record.ProposedBy, record.ProposedTree = userOf(ctx), record.Seen.Tree
		}
		if u.old.Spec.Lifecycle == published && record.Seen.State == store.DeletionProposed {
			record.DeletionProposedBy = userOf(ctx)
		}
	}
	var entry catalog.Entry
	var outcome engine.Outcome
	if u.asksToMerge() {
		approval := metastore.MergeApproval{By: userOf(ctx), Tree: u.entry.Revision.Tree, Rollout: u.rollout}
		entry, outcome, err = u.catalog.AskToMerge(ctx, u.repo, u.entry, plan, approval, amend)
	} else {
		entry, outcome, err = u.catalog.Push(ctx, u.repo, u.entry, plan, amend)
	}
	switch {
	case err != nil || !u.repo.Policy.ByPullRequest || entry.Revision == nil:
	case entry.Revision.State == wanted:
		if outcome.Unfinished != nil && entry.Revision.HasHead() {
			warning.AddWarning(ctx, "", fmt.Sprintf("the pull request will follow: %q", outcome.Unfinished))
		}
	case outcome.Unfinished != nil:
		err = outcome.Unfinished
	default:
		err = cmp.Or(outcome.Refusal, rulebook.Refuse(rulebook.InvalidTransition,
			"the pull request has ended on the Git host, and the revision is now %s", entry.Revision.State))
	}
	return entry.Record, err
}
