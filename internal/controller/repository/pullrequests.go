// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repository

import (
	"context"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/controller/detach"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// pollPullRequests wakes the revisions whose pull request has changed, and shortens a wait to the next poll.
// A failure is theirs to report: it keeps nothing else in the Repository from working.
func (r *Reconciler) pollPullRequests(
	ctx context.Context, repository *configv1alpha1.Repository, woken time.Time, wait time.Duration,
) time.Duration {
	key := client.ObjectKeyFromObject(repository)
	planned, _ := r.polls.LoadAndDelete(key)
	if !lookup.PolicyOf(repository).ByPullRequest {
		return wait
	}
	repo, err := r.Locator.Open(repository)
	if err != nil {
		return wait
	}
	// Repositories of one remote are due together, and share a listing. A webhook comes earlier, and needs its own.
	if due, ok := planned.(time.Time); ok && due.Before(woken) {
		woken = due
	}
	ctx, cancel := context.WithTimeout(ctx, r.Options.SyncTimeout)
	defer cancel()
	changed, again, err := repo.PollPullRequests(ctx, woken)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot poll the pull requests")
	}
	if r.Locator.Store.Announce(repo.ID, changed); again.IsZero() {
		return wait
	}
	r.polls.Store(key, again)
	return min(wait, max(time.Until(again), time.Millisecond))
}

// watchProposals has a Repository poll soon after a change in Git, which may be a new pull request.
func (r *Reconciler) watchProposals(ctx context.Context, queue detach.Queue) error {
	r.Locator.Store.Subscribe(func(id store.ID, _ []store.Key) {
		repository := &configv1alpha1.Repository{}
		err := r.Get(ctx, client.ObjectKey(id), repository, client.UnsafeDisableDeepCopy)
		if err == nil && lookup.PolicyOf(repository).ByPullRequest {
			queue.AddAfter(ctrl.Request{NamespacedName: client.ObjectKey(id)}, host.Pause(time.Now()))
		}
	})
	return nil
}
