// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/revision"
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
	if p.repository.Spec.Suspend {
		return whileSuspended(p)
	}
	if p.repo, err = r.Locator.Open(p.repository); errors.Is(err, store.ErrInvalid) {
		return nil
	} else if err != nil {
		return err
	}
	rev, err := lookup.Current(ctx, p.repo, revision.NameOf(object).Key, func(rev *store.Revision) bool { return revision.Matches(object, rev) })
	if err != nil || rev == nil {
		return err
	}
	if !deletable(object, *rev) {
		r.Recorder.Eventf(p.repository, object, corev1.EventTypeWarning, "RevisionKept", "Delete",
			"%s changed in Git after %s was last synced, so it stays and will be discovered again", rev.Ref, object.Name)
		return nil
	}
	return r.Engine.Delete(ctx, p.repo, *rev)
}

// deletable reports whether the revision is the one that the user saw, in the state that admission saw.
func deletable(object *porchv1alpha2.PackageRevision, rev store.Revision) bool {
	if rev.State.IsPublished() && object.Spec.Lifecycle != porchv1alpha2.LifecycleDeletionProposed {
		return false
	}
	// The publish may have landed without its status, which then has the proposal's commit.
	justPublished := rev.State.IsPublished() && !object.Status.Lifecycle.IsPublished() && rev.Tree == object.Status.Tree
	return revision.SameContent(object, rev) || rev.Commit == revision.PushedCommit(object) || justPublished
}
