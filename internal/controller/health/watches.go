// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/detach"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

const (
	workers = 8
	// remembered bounds the commits of which something is kept.
	remembered = 1 << 14
)

func requestFor(repository client.ObjectKey, pkg string) ctrl.Request {
	repository.Name = lookup.PackageKey(repository.Name, pkg)
	return ctrl.Request{NamespacedName: repository}
}

func parse(req ctrl.Request) (repository client.ObjectKey, pkg string) {
	repository.Namespace = req.Namespace
	repository.Name, pkg, _ = strings.Cut(req.Name, "/")
	return repository, pkg
}

// SetupWithManager adds the controller.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) (err error) {
	r.fetchedFor, r.statuses = lru.New(remembered), lru.New(remembered)
	if r.agents, err = clusterobjects.NewWatcher(mgr, clusterobjects.ForHealth); err != nil {
		return err
	}
	backoff := func() workqueue.TypedRateLimiter[ctrl.Request] {
		return workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](200*time.Millisecond, 30*time.Second)
	}
	detached := detach.New(r, detach.Options{
		Group: func(_ context.Context, req ctrl.Request) string {
			repository, _ := parse(req)
			return repository.String()
		},
		Patience: time.Second, PerGroup: 2, Backoff: backoff(),
	})
	if err := detached.StopWith(mgr); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).
		Named("health").
		Watches(&configv1alpha1.Repository{}, handler.EnqueueRequestsFromMapFunc(repositoryChanged),
			builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{},
				predicate.AnnotationChangedPredicate{}, predicate.LabelChangedPredicate{}))).
		Watches(&porchv1alpha2.PackageRevision{}, handler.EnqueueRequestsFromMapFunc(r.objectChanged)).
		WatchesRawSource(source.Func(r.watchOthers)).
		WatchesRawSource(r.agents).
		WatchesRawSource(detached).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers, RateLimiter: backoff()}).
		Complete(detached)
}

func repositoryChanged(_ context.Context, repository client.Object) []ctrl.Request {
	return []ctrl.Request{requestFor(client.ObjectKeyFromObject(repository), "")}
}

func (r *Reconciler) objectChanged(ctx context.Context, changed client.Object) []ctrl.Request {
	object := changed.(*porchv1alpha2.PackageRevision)
	repository := client.ObjectKey{Namespace: object.Namespace, Name: object.Spec.RepositoryName}
	judged := meta.FindStatusCondition(object.Status.Conditions, porchv1alpha2.ConditionHealthy) != nil
	if !object.Status.Lifecycle.IsPublished() || (!judged && r.specOf(ctx, repository) == nil) {
		return nil
	}
	return []ctrl.Request{requestFor(repository, object.Spec.PackageName)}
}

// watchOthers hears of v1alpha1's revisions, and of a new head on which an agent may post a status.
func (r *Reconciler) watchOthers(ctx context.Context, queue detach.Queue) error {
	r.queue = queue
	if r.Locator.V1alpha1 != nil {
		r.Locator.V1alpha1.WatchPublished(func(repository client.ObjectKey, pkg string, judged bool) {
			if judged || r.specOf(ctx, repository) != nil {
				queue.Add(requestFor(repository, pkg))
			}
		})
	}
	r.Locator.Store.Subscribe(func(id store.ID, _ []store.Key) {
		if spec := r.specOf(ctx, client.ObjectKey(id)); spec != nil && spec.Object == nil {
			queue.AddAfter(requestFor(client.ObjectKey(id), ""), time.Second)
		}
	})
	return nil
}

// specOf returns a Repository's spec.health, or nil.
func (r *Reconciler) specOf(ctx context.Context, key client.ObjectKey) *configv1alpha1.Health {
	repository := &configv1alpha1.Repository{}
	if err := r.Get(ctx, key, repository, client.UnsafeDisableDeepCopy); err != nil {
		return nil
	}
	return repository.Spec.Health
}
