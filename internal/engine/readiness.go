// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// readyStatus is the commit status that a host can require before it merges.
const readyStatus = "porch/ready"

// readiness is why the rulebook would not let someone merge the pull request as it is, or nil.
func (w *work) readiness(ctx context.Context) (*Refusal, error) {
	to := store.Published
	if w.req.Current.OnBranch {
		to = rulebook.Absent
	}
	_, refusal, err := w.judge(ctx, w.hostUser(), to)
	return refusal, err
}

// postStatus says so on the pull request's head, and on the commits that a merge queue has made of it.
func (w *work) postStatus(ctx context.Context, refusal *Refusal) error {
	head, want := w.pulling.head, w.tree
	if w.req.Current.OnBranch {
		want = ""
	}
	trials, err := w.repo.trials(ctx, head.HeadRef, w.pulling.pull.Number)
	if err != nil {
		return err
	}
	for _, trial := range append(trials, store.Trial{Branch: head.Branch, Commit: head.Commit, Tree: want}) {
		status := host.Status{Name: readyStatus, Verdict: host.Failure}
		switch {
		case refusal != nil:
			status.Description = host.Inert(refusal.Error())
			if refusal.Cause == rulebook.Held {
				status.Verdict = host.Pending
			}
		case trial.Tree != want:
			status.Description = "Merged with what is ahead in the queue, the package is not what was proposed"
		default:
			status.Verdict, status.Description = host.Success, "Porch will accept the merge"
		}
		if err := w.repo.host.Post(ctx, w.between(), trial.Branch, trial.Commit, status); err != nil {
			return hostError("post the status "+readyStatus, err)
		}
	}
	return nil
}

func (r Repository) trials(ctx context.Context, head store.HeadRef, number int64) ([]store.Trial, error) {
	if prefix := r.host.QueuePrefix(head.Base, number); prefix != "" {
		return r.Trials(ctx, head.Package, prefix)
	}
	return nil, nil
}
