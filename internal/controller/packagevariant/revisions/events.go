// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/source"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/detach"
)

// Change is a revision that came, changed or went.
type Change struct {
	// Revision is its last known state. Before is nil unless it changed.
	Revision
	Before *Revision
}

// Moved reports whether a selection of the revision may now come out differently.
func (c Change) Moved() bool {
	return c.Before == nil || c.Before.State != c.State || c.Before.Number != c.Number || c.Before.Commit != c.Commit ||
		c.Before.TagMoved != c.TagMoved
}

// Concerns reports whether the revision is, or was, one that a selection in its package could mean.
func (c Change) Concerns(want *configv1alpha1.Upstream) bool {
	return MaySelect(*want, c.Workspace, c.Number) ||
		(c.Before != nil && MaySelect(*want, c.Workspace, c.Before.Number))
}

// Source tells a controller of the changes on both APIs.
func (c *Catalog) Source(handle func(context.Context, Change, detach.Queue)) source.Source {
	return source.Func(func(ctx context.Context, queue detach.Queue) error {
		changed := func(before, after any) {
			change := Change{Revision: revisionOf(after)}
			if before != nil {
				change.Before = new(revisionOf(before))
			}
			handle(ctx, change, queue)
		}
		handler := toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { changed(nil, object) },
			UpdateFunc: changed,
			DeleteFunc: func(object any) { changed(nil, object) },
		}
		informer, err := c.informers.GetInformer(ctx, &porchv1alpha2.PackageRevision{})
		if err != nil {
			return err
		}
		_, err = informer.AddEventHandler(handler)
		_, v1alpha1Err := c.v1alpha1.informer.AddEventHandler(handler)
		return errors.Join(err, v1alpha1Err)
	})
}

func revisionOf(object any) Revision {
	switch object := object.(type) {
	case toolscache.DeletedFinalStateUnknown:
		return revisionOf(object.Obj)
	case *porchv1alpha1.PackageRevision:
		return fromV1alpha1(object)
	}
	return fromV1alpha2(object.(*porchv1alpha2.PackageRevision))
}

// RepositoryChanged reports whether an update to a Repository matters to the packages in it. A sync does not.
func RepositoryChanged(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*configv1alpha1.Repository), e.ObjectNew.(*configv1alpha1.Repository)
	failing := func(conditions []metav1.Condition) bool {
		ready := meta.FindStatusCondition(conditions, configv1alpha1.RepositoryReady)
		return ready != nil && ready.Reason == configv1alpha1.ReasonError
	}
	readable := func(conditions []metav1.Condition) string {
		if found := meta.FindStatusCondition(conditions, configv1alpha1.RepositoryHealthReadable); found != nil {
			return found.Reason + found.Message
		}
		return ""
	}
	return before.UID != after.UID || before.Migrated() != after.Migrated() ||
		before.Spec.Suspend != after.Spec.Suspend || before.Status.GitRepo != after.Status.GitRepo ||
		!before.DeletionTimestamp.Equal(after.DeletionTimestamp) ||
		!equality.Semantic.DeepEqual(before.Spec.Git, after.Spec.Git) ||
		(before.Spec.Health == nil) != (after.Spec.Health == nil) ||
		readable(before.Status.Conditions) != readable(after.Status.Conditions) ||
		failing(before.Status.Conditions) != failing(after.Status.Conditions)
}
