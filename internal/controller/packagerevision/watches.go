// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/detach"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/telemetry"
)

// afterGitChange lets the writer's own record of a change arrive first, so that one pass sees both.
const afterGitChange = 200 * time.Millisecond

type revisionObject = *porchv1alpha2.PackageRevision

// +kubebuilder:rbac:groups="",resources=secrets,verbs=list;watch

// SetupWithManager adds the controller.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	backoff := func() workqueue.TypedRateLimiter[ctrl.Request] {
		return workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](100*time.Millisecond, 20*time.Second)
	}
	detached := detach.New(telemetry.Reconciler("PackageRevision", r),
		detach.Options{
			Group: r.repositoryOf, Patience: time.Second, PerGroup: r.MaxConcurrentReconciles, Backoff: backoff(),
		})
	r.own = reconciling.NewOwn[porchv1alpha2.PackageRevision](mgr)
	if err := detached.StopWith(mgr); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).
		Named("packagerevisions").
		For(&porchv1alpha2.PackageRevision{}, builder.WithPredicates(predicate.Or(predicate.Funcs{
			UpdateFunc: changedBesidesStatus,
		}, predicate.Funcs{UpdateFunc: statusFellBehind}))).
		Watches(&porchv1alpha2.PackageRevision{}, r.relatives()).
		Watches(&configv1alpha1.Repository{}, r.repositoryUsers()).
		WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.secretUsers)).
		WatchesRawSource(source.Func(r.watchGit)).
		WatchesRawSource(detached).
		WithOptions(controller.Options{MaxConcurrentReconciles: r.MaxConcurrentReconciles, RateLimiter: backoff()}).
		Complete(detached)
}

func (r *Reconciler) repositoryOf(ctx context.Context, req ctrl.Request) string {
	object := &porchv1alpha2.PackageRevision{}
	if err := r.Get(ctx, req.NamespacedName, object, client.UnsafeDisableDeepCopy); err != nil {
		return ""
	}
	return req.Namespace + "/" + object.Spec.RepositoryName
}

func changedBesidesStatus(e event.UpdateEvent) bool {
	before, after := e.ObjectOld, e.ObjectNew
	return before.GetGeneration() != after.GetGeneration() || before.GetUID() != after.GetUID() ||
		!maps.Equal(before.GetLabels(), after.GetLabels()) ||
		!maps.Equal(before.GetAnnotations(), after.GetAnnotations()) ||
		!equality.Semantic.DeepEqual(before.GetOwnerReferences(), after.GetOwnerReferences())
}

// statusFellBehind catches a slow pass of the object's former shard, whose status lands on top of a newer one.
func statusFellBehind(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(revisionObject), e.ObjectNew.(revisionObject)
	return after.Status.ObservedGeneration < before.Status.ObservedGeneration ||
		(revision.RenderRequest(before) == "" && revision.RenderRequest(after) != "")
}

// relatives wakes the objects that wait for a revision, and the one that is to inherit its latest label.
func (r *Reconciler) relatives() handler.EventHandler {
	return handler.Funcs{
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, queue detach.Queue) {
			before, after := e.ObjectOld.(revisionObject), e.ObjectNew.(revisionObject)
			if before.Status.Lifecycle != after.Status.Lifecycle || before.Status.MovedFrom != after.Status.MovedFrom {
				for _, name := range []string{after.Name, revision.NameOf(after).String()} {
					enqueue(queue,
						r.requests(ctx, after.Namespace, lookup.ByAwaited, lookup.AwaitedRevision(name), always))
				}
			}
			if lookup.Terminating(*after) && !lookup.Terminating(*before) {
				enqueue(queue, r.heir(ctx, after))
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, queue detach.Queue) {
			object := e.Object.(revisionObject)
			enqueue(queue, r.heir(ctx, object))
			enqueue(queue, r.requests(ctx, object.Namespace, lookup.ByName, revision.NameOf(object).String(), always))
		},
	}
}

func (r *Reconciler) heir(ctx context.Context, leaving revisionObject) []ctrl.Request {
	key := lookup.PackageKey(leaving.Spec.RepositoryName, leaving.Spec.PackageName)
	staying := func(object revisionObject) bool { return !lookup.Terminating(*object) }
	if !leaving.Spec.Lifecycle.IsPublished() ||
		len(r.requests(ctx, leaving.Namespace, lookup.ByLatest, key, staying)) > 0 {
		return nil
	}
	highest := 0
	rising := r.requests(ctx, leaving.Namespace, lookup.ByPackage, key, func(object revisionObject) bool {
		if !staying(object) || object.Status.Revision <= highest {
			return false
		}
		highest = object.Status.Revision
		return true
	})
	return rising[max(len(rising)-1, 0):]
}

// repositoryUsers wakes all of a Repository's objects when it changes, and those in trouble when it has been synced.
func (r *Reconciler) repositoryUsers() handler.EventHandler {
	wake := func(ctx context.Context, queue detach.Queue, repository client.Object, wanted func(revisionObject) bool) {
		namespace, name := repository.GetNamespace(), repository.GetName()
		enqueue(queue, r.requests(ctx, namespace, lookup.ByRepository, name, wanted))
		enqueue(queue, r.requests(ctx, namespace, lookup.ByAwaited, lookup.AwaitedRepository(name), always))
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, queue detach.Queue) {
			if !e.IsInInitialList {
				wake(ctx, queue, e.Object, always)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, queue detach.Queue) {
			wake(ctx, queue, e.Object, always)
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, queue detach.Queue) {
			before, after := e.ObjectOld.(*configv1alpha1.Repository), e.ObjectNew.(*configv1alpha1.Repository)
			switch {
			case concernsRevisions(before, after):
				wake(ctx, queue, after, always)
			case before.Annotations[configv1alpha1.WriteRefusedAnnotation] !=
				after.Annotations[configv1alpha1.WriteRefusedAnnotation]:
				// The object whose write was refused would try again at once, and so on for ever.
			case meta.IsStatusConditionTrue(after.Status.Conditions, configv1alpha1.RepositoryReady):
				wake(ctx, queue, after, unready)
			}
		},
	}
}

func concernsRevisions(before, after *configv1alpha1.Repository) bool {
	oldSpec, newSpec := before.Spec, after.Spec
	oldSpec.Sync, newSpec.Sync = nil, nil
	return before.UID != after.UID || before.Migrated() != after.Migrated() || paused(before) != paused(after) ||
		before.Labels[configv1alpha1.ShardLabel] != after.Labels[configv1alpha1.ShardLabel] ||
		!before.DeletionTimestamp.Equal(after.DeletionTimestamp) || !equality.Semantic.DeepEqual(oldSpec, newSpec)
}

func (r *Reconciler) secretUsers(ctx context.Context, secret client.Object) []ctrl.Request {
	namespace := secret.GetNamespace()
	requests := r.requests(ctx, namespace, lookup.ByAwaited, lookup.AwaitedSecret(secret.GetName()), always)
	for _, repository := range r.Locator.SecretUsers(ctx, secret) {
		requests = slices.Concat(requests,
			r.requests(ctx, namespace, lookup.ByRepository, repository.Name, unready),
			r.requests(ctx, namespace, lookup.ByAwaited, lookup.AwaitedRepository(repository.Name), always))
	}
	return requests
}

// watchGit wakes the objects whose revision has changed in a snapshot.
func (r *Reconciler) watchGit(ctx context.Context, queue detach.Queue) error {
	r.Locator.Store.Subscribe(func(id store.ID, changed []store.Key) {
		for _, key := range changed {
			name := revision.Name{Repository: id.Name, Key: key}
			for _, req := range r.requests(ctx, id.Namespace, lookup.ByName, name.String(), always) {
				queue.AddAfter(req, afterGitChange)
			}
			for _, req := range r.overtaken(ctx, id, key) {
				queue.AddAfter(req, afterGitChange)
			}
		}
	})
	return nil
}

// overtaken returns the open revisions of a package, if the key is that of the package on the branch.
func (r *Reconciler) overtaken(ctx context.Context, id store.ID, key store.Key) []ctrl.Request {
	repository := &configv1alpha1.Repository{}
	err := r.Get(ctx, client.ObjectKey(id), repository, client.UnsafeDisableDeepCopy)
	if err != nil || repository.Spec.Git == nil || repository.Spec.Git.Branch != key.Workspace {
		return nil
	}
	open := func(object revisionObject) bool { return !object.Status.Lifecycle.IsPublished() }
	return r.requests(ctx, id.Namespace, lookup.ByPackage, lookup.PackageKey(id.Name, key.Package), open)
}

func (r *Reconciler) requests(
	ctx context.Context, namespace string, index lookup.Index, key string, wanted func(revisionObject) bool,
) []ctrl.Request {
	found, err := r.Locator.Revisions(ctx, namespace, index, key)
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot look up PackageRevisions", "index", index)
	}
	var requests []ctrl.Request
	for i := range found {
		if wanted(&found[i]) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&found[i])})
		}
	}
	return requests
}

func always(revisionObject) bool { return true }

func unready(object revisionObject) bool { return !isReady(object) }

func enqueue(queue detach.Queue, requests []ctrl.Request) {
	for _, req := range requests {
		queue.Add(req)
	}
}
