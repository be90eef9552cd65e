// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciler

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// ownersAnnotation lists the UIDs of the owners that we gave an anchor.
const ownersAnnotation = metastore.InternalPrefix + "anchor-owners"

// anchors make owner references work for records in a database, where the garbage collector cannot see them.
// A revision that has owners gets an empty PackageRev with the same owners, and its record follows what befalls that.
type anchors struct {
	*catalog.Catalog
}

func anchorKey(revision metastore.Key) client.ObjectKey {
	return client.ObjectKey{
		Namespace: revision.Namespace, Name: fmt.Sprintf("anchor-%.16x", sha256.Sum256([]byte(revision.Name))),
	}
}

func (a anchors) setupWithManager(mgr ctrl.Manager) error {
	records := source.Func(func(_ context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		a.Mirror.Subscribe(func(changed *metastore.Record) { q.Add(ctrl.Request{NamespacedName: changed.Key}) })
		return nil
	})
	revisionOf := func(_ context.Context, anchor client.Object) []ctrl.Request {
		if name := anchor.GetAnnotations()[metastore.AnchorAnnotation]; name != "" {
			return []ctrl.Request{{NamespacedName: metastore.Key{Namespace: anchor.GetNamespace(), Name: name}}}
		}
		return nil
	}
	return ctrl.NewControllerManagedBy(mgr).
		Named("v1alpha1-owners").
		WatchesRawSource(records).
		Watches(&configv1alpha1.PackageRev{}, handler.EnqueueRequestsFromMapFunc(revisionOf)).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers, RateLimiter: backoff[ctrl.Request]()}).
		Complete(a)
}

// Reconcile implements reconcile.Reconciler.
func (a anchors) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	anchor := &configv1alpha1.PackageRev{}
	if err := a.Locator.Cache.Get(ctx, anchorKey(req.NamespacedName), anchor); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	if anchor.UID == "" && len(ownersOf(a.Mirror.Get(req.NamespacedName))) == 0 {
		return ctrl.Result{}, nil
	}
	repositoryName, _, _ := strings.Cut(req.Name, ".")
	if owned, err := a.Locator.OwnsNamed(ctx, req.Namespace, repositoryName); err != nil || !owned {
		return ctrl.Result{}, err
	}
	// Whatever wins a race with this write brings the revision up again.
	err := a.follow(ctx, req.NamespacedName, anchor)
	if errors.Is(err, metastore.ErrConflict) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

// ownersOf returns the owners that a record, which may be nil, is still waiting on.
func ownersOf(found *metastore.Record) []metav1.OwnerReference {
	if !found.Visible() || found.Deleted != nil || found.Orphaned {
		return nil
	}
	return found.Metadata.Owners
}

// follow first tells the record what the garbage collector has done, and only then changes the anchor.
func (a anchors) follow(ctx context.Context, key metastore.Key, anchor *configv1alpha1.PackageRev) error {
	found, err := a.Store.Get(ctx, key)
	if err != nil {
		return err
	}
	wanted := ownersOf(found)
	if len(wanted) > 0 && anchor.UID != "" {
		// The cache may have an anchor that we have let go of since.
		if err := a.Client.Get(ctx, anchorKey(key), anchor); err != nil {
			return err
		}
		if next := collected(found, anchor); !next.Equal(found) {
			_, err := a.Store.Put(ctx, next)
			return err
		}
	}
	if anchor.UID != "" && (len(wanted) == 0 || anchor.DeletionTimestamp != nil) {
		if controllerutil.RemoveFinalizer(anchor, metastore.Finalizer) {
			return a.Client.Update(ctx, anchor)
		}
		return a.Client.Delete(ctx, anchor, client.Preconditions{UID: &anchor.UID})
	}
	return a.write(ctx, key, anchor, wanted)
}

// collected returns the record without the owners that were taken off its anchor, and as an orphan if the rest are
// gone.
func collected(found *metastore.Record, anchor *configv1alpha1.PackageRev) *metastore.Record {
	given := strings.Fields(anchor.Annotations[ownersAnnotation])
	missing := func(owner metav1.OwnerReference) bool {
		return !slices.ContainsFunc(anchor.OwnerReferences, func(other metav1.OwnerReference) bool {
			return other.UID == owner.UID
		})
	}
	next := found.Clone()
	next.Metadata.Owners = slices.DeleteFunc(slices.Clone(found.Metadata.Owners),
		func(owner metav1.OwnerReference) bool {
			return missing(owner) && slices.Contains(given, string(owner.UID))
		})
	next.Orphaned = anchor.DeletionTimestamp != nil && len(next.Metadata.Owners) > 0 &&
		!slices.ContainsFunc(next.Metadata.Owners, missing)
	return next
}

func (a anchors) write(
	ctx context.Context, key metastore.Key, anchor *configv1alpha1.PackageRev, owners []metav1.OwnerReference,
) error {
	uids := make([]string, len(owners))
	for i, owner := range owners {
		uids[i] = string(owner.UID)
	}
	next := anchor.DeepCopy()
	next.Namespace, next.Name, next.OwnerReferences = key.Namespace, anchorKey(key).Name, owners
	metav1.SetMetaDataAnnotation(&next.ObjectMeta, metastore.AnchorAnnotation, key.Name)
	metav1.SetMetaDataAnnotation(&next.ObjectMeta, ownersAnnotation, strings.Join(uids, " "))
	controllerutil.AddFinalizer(next, metastore.Finalizer)
	switch {
	case len(owners) == 0 || equality.Semantic.DeepEqual(next, anchor):
		return nil
	case anchor.UID == "":
		return a.Client.Create(ctx, next)
	}
	return a.Client.Update(ctx, next)
}
