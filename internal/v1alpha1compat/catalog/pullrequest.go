// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"context"
	"errors"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// keepPullRequest carries what only the host can say over to a new sighting, as far as the publication.
func keepPullRequest(seen, before *metastore.Seen, rev store.Revision) {
	seen.Status.PullRequest = nil
	if before != nil && (rev.HasHead() || (rev.State.IsPublished() && !rev.OnBranch)) {
		seen.Status.PullRequest = before.Status.PullRequest
	}
}

// Request returns one that leaves the revision in its state, with what the record knows of it.
func (e Entry) Request() engine.Request {
	record, asked := e.Record, e.Record.MergeAsked
	request := engine.Request{
		Key: e.Revision.Key, Current: e.Revision, To: e.Revision.State, Decisions: record.Decisions,
		Hold:       record.Metadata.Annotations[porchv1alpha2.HoldAnnotation],
		Superseded: record.Metadata.Annotations[porchv1alpha2.SupersededAnnotation],
		Approval: engine.Approval{
			By:   rulebook.Actor{Name: asked.By, MayApprove: true, Rollout: asked.Rollout.Set},
			Tree: asked.Tree, Upstream: asked.Rollout.Upstream,
			ProposedBy: record.ProposedBy, ProposedTree: record.ProposedTree,
		},
	}
	if e.Revision.State.IsPublished() {
		request.Approval.ProposedBy = record.DeletionProposedBy
	}
	if pull := record.Seen.Status.PullRequest; pull != nil {
		request.PullRequest = pull.Number
	}
	return request
}

// Push is Write for a plan, and records its pull request too.
func (c *Catalog) Push(
	ctx context.Context, repo Repository, entry Entry, plan *engine.Plan, amend Amendment,
) (_ Entry, outcome engine.Outcome, err error) {
	push := func() (err error) {
		outcome, err = plan.Push(ctx)
		return err
	}
	entry, err = c.Write(ctx, repo, entry.Revision.Key, entry.Record, push, func(record *metastore.Record) {
		if outcome.PullRequest != nil && record.Seen.State == outcome.Revision.State {
			// Records share what they have seen.
			record.Seen = new(*record.Seen)
			record.Seen.Status.PullRequest = (*porchv1alpha1.PullRequest)(outcome.PullRequest)
		}
		if amend != nil {
			amend(record)
		}
	})
	return entry, outcome, err
}

// AskToMerge is Push for an approval that the Git host must carry out. The record names the approver beforehand, for
// whoever sees the merge if this request does not. A refusal takes that back, unless the host has queued the merge.
func (c *Catalog) AskToMerge(
	ctx context.Context, repo Repository, entry Entry, plan *engine.Plan, approval metastore.MergeApproval,
	amend Amendment,
) (_ Entry, outcome engine.Outcome, err error) {
	if plan.Outcome().Refusal != nil {
		return c.Push(ctx, repo, entry, plan, amend)
	}
	asked := entry.Record.Clone()
	asked.MergeAsked = approval
	if entry.Record, err = c.Store.Put(ctx, asked); err != nil {
		return Entry{}, outcome, err
	}
	if entry, outcome, err = c.Push(ctx, repo, entry, plan, amend); err != nil || outcome.Refusal == nil {
		return entry, outcome, err
	}
	if awaiting, _ := errors.AsType[*engine.AwaitingMergeError](outcome.Refusal); awaiting != nil && !awaiting.Queued {
		entry, err = c.Current(ctx, repo, outcome.Revision.Key, func(record *metastore.Record) {
			record.MergeAsked = metastore.MergeApproval{}
		})
	}
	return entry, outcome, err
}
