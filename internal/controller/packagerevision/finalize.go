// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/access"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// finalize holds the object for as long as Git has not done what a deliberate delete asks.
func (r *Reconciler) finalize(ctx context.Context, p *pass) error {
	if controllerutil.ContainsFinalizer(p.object, porchv1alpha2.Finalizer) {
		if err := r.deleteRevision(ctx, p); err != nil {
			return err
		}
	}
	p.silent = true
	return objects.Release(ctx, r.Client, p.object)
}

func (r *Reconciler) deleteRevision(ctx context.Context, p *pass) (err error) {
	object := p.object
	leftover := revision.Condition(object, porchv1alpha2.ConditionReady).Reason == porchv1alpha2.ReasonNotMigrated
	if leftover || (revision.Commit(object) == "" && revision.PushedCommit(object) == "") {
		return nil
	}
	if p.repository, err = r.Locator.DeliberateDelete(ctx, object); err != nil || p.repository == nil {
		return err
	}
	if paused(p.repository) {
		return whilePaused(p)
	}
	if p.repo, err = r.Locator.Open(p.repository); errors.Is(err, store.ErrInvalid) {
		return nil
	} else if err != nil {
		return err
	}
	rev, err := lookup.Current(ctx, p.repo, revision.NameOf(object).Key, func(rev *store.Revision) bool {
		return revision.Matches(object, rev)
	})
	if err != nil || rev == nil {
		return err
	}
	if !seenByUser(object, *rev) {
		r.keep(p, rev.Ref+" changed in Git after the object was last synced")
		return nil
	}
	err = r.Engine.Delete(ctx, p.repo, *rev, newDeletion(object))
	if refusal, refused := errors.AsType[*rulebook.Refusal](err); refused && p.awaiting(err) == nil {
		r.keep(p, refusal.Error())
		return nil
	}
	return err
}

func (r *Reconciler) keep(p *pass, why string) {
	r.Recorder.Eventf(p.repository, p.object, corev1.EventTypeWarning, "RevisionKept", "Delete", "%s",
		content.Clip(fmt.Sprintf("%s stays in Git, and will be discovered again: %s", p.object.Name, why),
			objects.MaxEventNote))
}

func newDeletion(object *porchv1alpha2.PackageRevision) engine.Deletion {
	deletion := engine.Deletion{Proposed: object.Spec.Lifecycle == porchv1alpha2.LifecycleDeletionProposed}
	deletion.PullRequest = knownPullRequest(object)
	deletion.Approval.ProposedBy = object.Annotations[porchv1alpha2.DeletionProposedByAnnotation]
	if by := access.Stamped(object, porchv1alpha2.DeletionApprovedByAnnotation); by.Name != "" {
		deletion.Approval.By, deletion.Approval.Tree = by, object.Annotations[porchv1alpha2.ApprovedTreeAnnotation]
	}
	return deletion
}

// seenByUser reports whether the revision is the one that the user saw.
func seenByUser(object *porchv1alpha2.PackageRevision, rev store.Revision) bool {
	// Admission judged the state in the spec.
	if rev.State.IsPublished() && object.Spec.Lifecycle != porchv1alpha2.LifecycleDeletionProposed {
		return false
	}
	// The publish may have landed without its status, which then has the proposal's commit.
	justPublished := rev.State.IsPublished() && !object.Status.Lifecycle.IsPublished() && rev.Tree == object.Status.Tree
	return revision.SameContent(object, rev) || rev.Commit == revision.PushedCommit(object) || justPublished
}
