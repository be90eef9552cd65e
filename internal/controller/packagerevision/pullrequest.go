// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"errors"
	"time"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// knownPullRequest is the number in the status, or 0.
func knownPullRequest(object *porchv1alpha2.PackageRevision) int64 {
	if object.Status.PullRequest == nil {
		return 0
	}
	return object.Status.PullRequest.Number
}

// closedOnHost reports whether Git has taken back a proposal that had a pull request. An approval that was waiting
// for the merge must not propose it again.
func closedOnHost(object *porchv1alpha2.PackageRevision, rev store.Revision) bool {
	return object.Status.PullRequest != nil && object.Status.Lifecycle == porchv1alpha2.LifecycleProposed &&
		rev.State == store.Draft
}

// awaiting returns nil unless the pass ended with an approval that the host has yet to carry out.
func (p *pass) awaiting(err error) *engine.AwaitingMergeError {
	if p.outcome != nil && p.outcome.Refusal != nil {
		err = errors.Join(err, p.outcome.Refusal)
	}
	awaiting, _ := errors.AsType[*engine.AwaitingMergeError](err)
	return awaiting
}

// askAgain is when to ask for the merge again. No event tells of a check that has passed.
func (p *pass) askAgain() time.Duration {
	since := time.Now()
	if ready := revision.Condition(p.object, porchv1alpha2.ConditionReady); ready.Reason ==
		porchv1alpha2.ReasonAwaitingMerge {
		since = ready.LastTransitionTime.Time
	}
	return host.Pause(since)
}

// setPullRequest keeps the one that published a revision.
func setPullRequest(status *porchv1alpha2.PackageRevisionStatus, p *pass, err error) {
	switch awaiting := p.awaiting(err); {
	case awaiting != nil:
		status.PullRequest = (*porchv1alpha2.PullRequest)(&awaiting.PullRequest)
	case p.outcome == nil:
	case p.outcome.PullRequest != nil || p.revision.OnBranch || !p.revision.State.IsPublished():
		status.PullRequest = (*porchv1alpha2.PullRequest)(p.outcome.PullRequest)
	}
}

// followHost moves the spec to where the end of the pull request has put the revision. A user's change to the spec
// meanwhile was about a proposal that is no more.
func followHost(p *pass, object *porchv1alpha2.PackageRevision) bool {
	if p.outcome == nil || !p.outcome.ByHost {
		return false
	}
	if state := p.revision.State; p.revision.OnBranch || !state.IsPublished() || !object.Spec.Lifecycle.IsPublished() {
		follow(object, state)
	}
	return true
}
