// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciler

import (
	"context"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

const (
	// grace lets the request that caused a change record it first.
	grace = 500 * time.Millisecond
	// reconcileTimeout keeps a remote that hangs from holding a worker.
	reconcileTimeout = 2 * time.Minute
)

// target is a package, or else a whole Repository.
type target struct {
	repository metastore.Key
	whole      bool
	pkg        string
}

type queue = workqueue.TypedRateLimitingInterface[target]

func targetOf(of *metastore.Record) target {
	return target{repository: of.RepositoryKey(), pkg: of.Name().Package}
}

func backoff[T comparable]() workqueue.TypedRateLimiter[T] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[T](grace, 30*time.Second)
}

// SetupWithManager adds the controller that works between full syncs.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	if _, inDatabase := r.Store.(*metastore.DB); inDatabase {
		if err := (anchors{r.Catalog}).setupWithManager(mgr); err != nil {
			return err
		}
	}
	r.retries = make(chan event.TypedGenericEvent[target])
	itself := func(_ context.Context, t target) []target { return []target{t} }
	return builder.TypedControllerManagedBy[target](mgr).
		Named("v1alpha1").
		WatchesRawSource(source.TypedFunc[target](r.subscribe)).
		WatchesRawSource(source.TypedChannel(r.retries, handler.TypedEnqueueRequestsFromMapFunc(itself))).
		Watches(&porchv1alpha2.PackageRevision{}, handler.TypedEnqueueRequestsFromMapFunc(r.objectChanged)).
		Watches(&configv1alpha1.Repository{}, handler.TypedFuncs[client.Object, target]{
			CreateFunc: func(_ context.Context, e event.CreateEvent, _ queue) {
				r.Mirror.Recheck(client.ObjectKeyFromObject(e.Object))
			},
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
				before, after := e.ObjectOld.(*configv1alpha1.Repository), e.ObjectNew.(*configv1alpha1.Repository)
				if r.Locator.Owns(before) != r.Locator.Owns(after) {
					r.Mirror.Recheck(client.ObjectKeyFromObject(after))
				}
				if before.Migrated() != after.Migrated() || lookup.Working(before) != lookup.Working(after) ||
					before.Generation != after.Generation {
					r.addPackages(after, q)
				}
			},
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { r.addPackages(e.Object, q) },
		}).
		WithOptions(controller.TypedOptions[target]{MaxConcurrentReconciles: workers, RateLimiter: backoff[target]()}).
		Complete(reconcile.TypedFunc[target](r.reconcile))
}

func (r *Reconciler) subscribe(ctx context.Context, q queue) error {
	r.Mirror.Subscribe(func(changed *metastore.Record) { q.AddAfter(targetOf(changed), grace) })
	r.Locator.Store.Subscribe(func(id store.ID, changed []store.Key) {
		key := metastore.Key{Namespace: id.Namespace, Name: id.Name}
		if object, _ := repository(ctx, r.Locator.Cache, key); object != nil && !object.Migrated() {
			for _, rev := range changed {
				q.AddAfter(target{repository: key, pkg: rev.Package}, grace)
			}
		}
	})
	return nil
}

// objectChanged passes over a revision that has no record, which is nearly every one under v1alpha2.
func (r *Reconciler) objectChanged(_ context.Context, object client.Object) []target {
	name := revision.NameOf(object.(*porchv1alpha2.PackageRevision)).String()
	if found := r.Mirror.Get(metastore.Key{Namespace: object.GetNamespace(), Name: name}); found != nil {
		return []target{targetOf(found)}
	}
	return nil
}

func (r *Reconciler) addPackages(of client.Object, q queue) {
	for _, found := range r.Mirror.Repository(client.ObjectKeyFromObject(of)) {
		q.AddAfter(targetOf(found), grace)
	}
}

func (r *Reconciler) reconcile(ctx context.Context, t target) (ctrl.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, reconcileTimeout)
	defer cancel()
	records := r.Mirror.Package(t.repository, t.pkg)
	object, err := repository(ctx, r.Locator.Cache, t.repository)
	// Records are removed only on the word of the API server.
	if err == nil && len(records) > 0 && (object == nil || object.Migrated()) {
		object, err = repository(ctx, r.Locator.Live, t.repository)
	}
	switch {
	case err != nil:
		return ctrl.Result{}, err
	case object == nil:
		return ctrl.Result{}, each(ctx, records, r.abandon)
	case !r.Locator.Owns(object), object.Migrated() && len(records) == 0 && !t.whole:
		return ctrl.Result{}, nil
	case !lookup.Working(object) && object.Migrated():
		return ctrl.Result{}, each(ctx, records, r.hide)
	case !lookup.Working(object) && !object.Spec.Suspend && len(records) == 0:
		// Recovery brings up only the packages that have records.
		return ctrl.Result{RequeueAfter: lookup.AwaitRecovery}, nil
	case !lookup.Working(object):
		return ctrl.Result{}, nil
	}
	repo, err := r.Open(object)
	if err != nil {
		return ctrl.Result{}, err
	}
	if t.whole {
		return ctrl.Result{}, r.syncAll(ctx, repo)
	}
	err = r.settle(ctx, repo, r.Package(repo, t.pkg))
	if err == nil && repo.Policy.ByPullRequest && !object.Migrated() {
		err = each(ctx, records, func(ctx context.Context, record *metastore.Record) error {
			return r.followPullRequest(ctx, repo, record)
		})
	}
	if err != nil || !slices.ContainsFunc(records, (*metastore.Record).Reserved) {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: catalog.Reservation}, nil
}

// abandon removes a record whose Repository is gone. One of upstream's may be waiting for it to be restored.
func (r *Reconciler) abandon(ctx context.Context, found *metastore.Record) error {
	if found.Foreign && !found.Leaving {
		return nil
	}
	return r.Store.Remove(ctx, found)
}
