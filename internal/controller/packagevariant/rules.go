// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
)

// editable asks the rulebook about the state in Git, and about the one that the revision is on its way to.
func editable(rev *revisions.Revision) bool {
	return rulebook.DecideEdit(rulebook.Actor{}, store.State(rev.Wanted)) == nil &&
		rulebook.DecideEdit(rulebook.Actor{}, store.State(rev.State)) == nil
}

// deletable asks the rulebook as if the Repository had a policy, since a variant never stands in for an approver.
func deletable(rev *revisions.Revision) bool {
	strict := rulebook.Policy{RequirePermission: true}
	return rulebook.Decide(rulebook.Actor{}, store.State(rev.Wanted), rulebook.Absent, rulebook.Facts{}, strict) == nil
}

// withdrawApproval is for a revision that was approved, and has not been published.
func withdrawApproval(ctx context.Context, pkg *revisions.Package, rev *revisions.Revision) error {
	return orPending(rev, pkg.SetLifecycle(ctx, rev, porchv1alpha2.LifecycleProposed))
}
