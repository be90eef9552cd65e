// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"

	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// Deletion is a request to remove a revision.
type Deletion struct {
	// Proposed says that the deletion has been proposed, though Git may not have that yet.
	Proposed bool
	// Approval names who proposed and who approved the removal of a published revision, and what they saw.
	Approval Approval
	// PullRequest is as in Request.
	PullRequest int64
}

// Delete removes a revision from Git, if it is still as given.
func (e *Engine) Delete(ctx context.Context, repo Repository, rev store.Revision, deletion Deletion) error {
	w := e.newWork(repo, Request{
		Key: rev.Key, Current: &rev, Approval: deletion.Approval, PullRequest: deletion.PullRequest,
	})
	if deletion.Proposed && rev.State == store.Published {
		w.from = store.DeletionProposed
	}
	who := deletion.Approval.By
	if repo.Policy.ByPullRequest && (rev.HasHead() || rev.OnBranch) {
		if repo.host == nil {
			return errNoHost
		}
		if _, refusal, err := w.judge(ctx, who, rulebook.Absent); err != nil {
			return err
		} else if refusal != nil {
			return refusal
		}
		prepare := w.closeProposal
		if rev.OnBranch {
			prepare = w.offerRemoval
		}
		if err := prepare(ctx); err != nil || (rev.OnBranch && w.pullIs(host.Merged)) {
			return err
		}
	}
	_, err := w.write(ctx, who, rulebook.Absent)
	return err
}

// closeProposal keeps a proposal that was merged before it could be closed, and is yet to get its tag.
func (w *work) closeProposal(ctx context.Context) error {
	if err := w.readHead(ctx); err != nil {
		return err
	}
	if err := w.findPull(ctx, true); err != nil || !w.pullIs(host.Merged) {
		return err
	}
	if err := w.readLanding(ctx); err != nil {
		return err
	}
	refusal, err := w.readiness(ctx)
	if err == nil && refusal == nil {
		return refuse(Invalid, "pull request %s has been merged; if the revision is not published, reject it first",
			w.pulling.pull.URL)
	}
	return err
}

// offerRemoval makes sure of an open pull request that takes the package off the branch as it is now.
func (w *work) offerRemoval(ctx context.Context) (err error) {
	rev := *w.req.Current
	closed := refuse(Invalid, "the pull request that would remove %s was closed", w.req.Package)
	if rev.State == store.Published {
		if w.req.PullRequest != 0 {
			return closed
		}
		if rev, err = w.write(ctx, rulebook.Actor{}, store.DeletionProposed); err != nil {
			return err
		}
	}
	if err := w.carryOn(ctx, rev); err != nil {
		return err
	}
	if err := w.findPull(ctx, false); err != nil {
		return err
	}
	switch {
	case w.pullIs(host.Closed):
		return cmp.Or(w.withdraw(ctx), error(closed))
	case w.pullIs(host.Merged):
		if err := w.readLanding(ctx); err != nil {
			return err
		}
		return w.finishRemoval(ctx)
	case w.pulling.head.Overtaken:
		if err := w.updateHead(ctx, true); err != nil {
			return err
		}
	}
	return w.offer(ctx, *w.req.Current)
}
