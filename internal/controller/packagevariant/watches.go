// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/detach"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

const (
	// revisionsByVariant takes the UID of an owner.
	revisionsByVariant lookup.Index = "variant"

	// variantsByUse takes one of the prefixes, followed by a PackageKey or a Repository's name.
	variantsByUse  = "use"
	usesUpstream   = "upstream:"
	usesDownstream = "downstream:"
	usesRepository = "repository:"

	// patience is how long a worker waits for a reconcile that may hang on Git or on a function.
	patience = 5 * time.Second
)

// Backoff paces the retries of the variant controllers.
func Backoff() workqueue.TypedRateLimiter[ctrl.Request] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](200*time.Millisecond, 30*time.Second)
}

// SetupWithManager adds the controller.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) (err error) {
	r.variants = reconciling.NewOwn[configv1alpha1.PackageVariant](mgr)
	r.granted, err = clusterobjects.NewWatcher(mgr, clusterobjects.ForVariants)
	err = errors.Join(err,
		mgr.GetFieldIndexer().IndexField(ctx, &configv1alpha1.PackageVariant{}, variantsByUse, uses),
		mgr.GetFieldIndexer().IndexField(ctx, &porchv1alpha2.PackageRevision{},
			string(revisionsByVariant), owningVariants))
	if err != nil {
		return err
	}
	detached := detach.New(r, detach.Options{
		Group:    func(_ context.Context, req ctrl.Request) string { return req.Namespace },
		Patience: patience, PerGroup: r.MaxConcurrentReconciles, Backoff: Backoff(),
	})
	if err := detached.StopWith(mgr); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).
		Named("packagevariants").
		For(&configv1alpha1.PackageVariant{},
			builder.WithPredicates(predicate.Funcs{UpdateFunc: r.variantChanged, DeleteFunc: r.variantDeleted})).
		Watches(&configv1alpha1.Repository{}, handler.EnqueueRequestsFromMapFunc(r.repositoryUsers),
			builder.WithPredicates(predicate.Funcs{UpdateFunc: revisions.RepositoryChanged})).
		WatchesRawSource(r.Catalog.Source(r.revisionChanged)).
		WatchesRawSource(r.granted).
		WatchesRawSource(detached).
		WithOptions(controller.Options{MaxConcurrentReconciles: r.MaxConcurrentReconciles, RateLimiter: Backoff()}).
		Complete(detached)
}

func uses(object client.Object) []string {
	variant := object.(*configv1alpha1.PackageVariant)
	var keys []string
	add := func(prefix, repo, pkg string) {
		keys = append(keys, prefix+lookup.PackageKey(repo, pkg), usesRepository+repo)
	}
	if upstream := variant.Spec.Upstream; upstream != nil {
		add(usesUpstream, upstream.Repo, upstream.Package)
	}
	if downstream := variant.Spec.Downstream; downstream != nil {
		add(usesDownstream, downstream.Repo, downstream.Package)
	}
	for _, owned := range variant.Status.OwnedPackages {
		add(usesDownstream, owned.Repo, owned.Package)
	}
	return keys
}

func owningVariants(object client.Object) []string {
	var uids []string
	for _, owner := range object.GetOwnerReferences() {
		if isVariant(owner) {
			uids = append(uids, string(owner.UID))
		}
	}
	return uids
}

// variantChanged also notes a foreground deletion, whose finalizer may be gone by the time of the reconcile.
func (r *Reconciler) variantChanged(e event.UpdateEvent) bool {
	before, after := e.ObjectOld, e.ObjectNew
	if controllerutil.ContainsFinalizer(after, metav1.FinalizerDeleteDependents) &&
		after.GetDeletionTimestamp() != nil {
		r.foreground.Store(after.GetUID(), true)
	}
	return before.GetGeneration() != after.GetGeneration() || before.GetUID() != after.GetUID()
}

func (r *Reconciler) variantDeleted(e event.DeleteEvent) bool {
	r.foreground.Delete(e.Object.GetUID())
	return true
}

func (r *Reconciler) repositoryUsers(ctx context.Context, repository client.Object) []ctrl.Request {
	return r.users(ctx, repository.GetNamespace(), usesRepository+repository.GetName(), nil)
}

func (r *Reconciler) revisionChanged(ctx context.Context, change revisions.Change, queue detach.Queue) {
	pkg := lookup.PackageKey(change.Repository, change.Package)
	requests := r.users(ctx, change.Namespace, usesDownstream+pkg, nil)
	if change.Moved() {
		requests = slices.Concat(requests, r.users(ctx, change.Namespace, usesUpstream+pkg, change.Concerns))
	}
	for _, req := range requests {
		queue.Add(req)
	}
}

// users finds variants by a key of variantsByUse and, unless the filter is nil, by their upstream.
func (r *Reconciler) users(
	ctx context.Context, namespace, key string, filter func(*configv1alpha1.Upstream) bool,
) []ctrl.Request {
	var list configv1alpha1.PackageVariantList
	err := r.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{variantsByUse: key},
		client.UnsafeDisableDeepCopy)
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot look up PackageVariants", "key", key)
	}
	var requests []ctrl.Request
	for i := range list.Items {
		if variant := &list.Items[i]; filter == nil || filter(variant.Spec.Upstream) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(variant)})
		}
	}
	return requests
}
