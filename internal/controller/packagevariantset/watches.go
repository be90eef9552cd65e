// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/detach"
	"github.com/porch-operator/porch/internal/controller/packagevariant"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

const (
	// variantsBySet takes a set's UID.
	variantsBySet = "set"
	// setsByUpstream takes a PackageKey.
	setsByUpstream = "upstream"
	// gather lets one pass, which costs as much as the set is large, serve the events of many children.
	gather = 250 * time.Millisecond
	// patience is how long a worker waits for a pass that may hang on a site's Git.
	patience = 5 * time.Second
)

type set = *configv1alpha2.PackageVariantSet

// SetupWithManager adds the controller.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) (err error) {
	r.sets = reconciling.NewOwn[configv1alpha2.PackageVariantSet](mgr)
	r.granted, err = clusterobjects.NewWatcher(mgr, clusterobjects.ForVariants)
	r.awake = sync.OnceValue(time.Now)
	err = errors.Join(err,
		mgr.GetFieldIndexer().IndexField(ctx, &configv1alpha1.PackageVariant{}, variantsBySet,
			func(child client.Object) []string {
				return []string{child.GetLabels()[configv1alpha2.PackageVariantSetLabel]}
			}),
		mgr.GetFieldIndexer().IndexField(ctx, &configv1alpha2.PackageVariantSet{}, setsByUpstream,
			func(object client.Object) []string {
				all := upstreams(object.(set))
				keys := make([]string, len(all))
				for i, upstream := range all {
					keys[i] = lookup.PackageKey(upstream.Repo, upstream.Package)
				}
				return keys
			}))
	if err != nil {
		return err
	}
	detached := detach.New(r, detach.Options{
		Group:    func(_ context.Context, req ctrl.Request) string { return req.Namespace },
		Patience: patience, PerGroup: r.MaxConcurrentReconciles, Backoff: packagevariant.Backoff(),
	})
	if err := detached.StopWith(mgr); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).
		Named("packagevariantsets").
		For(&configv1alpha2.PackageVariantSet{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: specChanged})).
		Watches(&configv1alpha1.PackageVariant{}, handlerOf(wakeOwner, nil)).
		Watches(&configv1alpha1.Repository{}, handlerOf(r.wakeRepositoryUsers, repositoryChanged)).
		WatchesRawSource(r.Catalog.Source(r.revisionChanged)).
		WatchesRawSource(r.granted).
		WatchesRawSource(detached).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: r.MaxConcurrentReconciles, RateLimiter: packagevariant.Backoff(),
		}).
		Complete(detached)
}

// upstreams returns every revision that a set's passes look up.
func upstreams(s set) []*configv1alpha1.Upstream {
	all := []*configv1alpha1.Upstream{s.Spec.Upstream}
	for i := range s.Spec.Targets {
		all = append(all, ownUpstream(&s.Spec, &s.Spec.Targets[i]))
	}
	if waves := s.Status.Rollout; waves != nil && waves.Stable != nil {
		all = append(all, pin(waves.Stable))
	}
	return slices.DeleteFunc(all, func(upstream *configv1alpha1.Upstream) bool { return upstream == nil })
}

// handlerOf calls wake for both states of an object, unless matters is set and says that the update does not.
func handlerOf(
	wake func(context.Context, client.Object, detach.Queue), matters func(event.UpdateEvent) bool,
) handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, queue detach.Queue) { wake(ctx, e.Object, queue) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, queue detach.Queue) { wake(ctx, e.Object, queue) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, queue detach.Queue) {
			if matters == nil || matters(e) {
				wake(ctx, e.ObjectOld, queue)
				wake(ctx, e.ObjectNew, queue)
			}
		},
	}
}

func specChanged(e event.UpdateEvent) bool {
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID() ||
		newRequest(e.ObjectOld, e.ObjectNew)
}

// newRequest reports whether someone has asked for a retry or an undo.
func newRequest(before, after metav1.Object) bool {
	return slices.ContainsFunc([]string{configv1alpha2.RetryAnnotation, configv1alpha2.UndoAnnotation},
		func(key string) bool { return before.GetAnnotations()[key] != after.GetAnnotations()[key] })
}

func wakeOwner(_ context.Context, child client.Object, queue detach.Queue) {
	if owner := metav1.GetControllerOfNoCopy(child); owner != nil && owner.Kind == setKind.Kind {
		queue.AddAfter(ctrl.Request{
			NamespacedName: client.ObjectKey{Namespace: child.GetNamespace(), Name: owner.Name},
		}, gather)
	}
}

func sameForExpressions(before, after metav1.Object) bool {
	return maps.Equal(before.GetLabels(), after.GetLabels()) &&
		maps.Equal(before.GetAnnotations(), after.GetAnnotations())
}

func repositoryChanged(e event.UpdateEvent) bool {
	return revisions.RepositoryChanged(e) || !sameForExpressions(e.ObjectOld, e.ObjectNew) ||
		e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration()
}

func (r *Reconciler) wakeRepositoryUsers(ctx context.Context, repository client.Object, queue detach.Queue) {
	r.wake(ctx, queue, func(s set) bool {
		isUpstream := func(upstream *configv1alpha1.Upstream) bool { return upstream.Repo == repository.GetName() }
		return s.Spec.Rollout != nil || slices.ContainsFunc(upstreams(s), isUpstream) ||
			slices.ContainsFunc(s.Spec.Targets, func(target configv1alpha2.Target) bool {
				return mayRead(&target, repository)
			})
	}, client.InNamespace(repository.GetNamespace()))
}

// mayRead reports whether a target selects a Repository, or has a template that could lead to it.
func mayRead(target *configv1alpha2.Target, repository client.Object) bool {
	switch template := target.Template; {
	case asSelector(target.RepositorySelector).Matches(labels.Set(repository.GetLabels())):
		return true
	case template == nil:
		return false
	case template.Downstream != nil && template.Downstream.Repo != "":
		return template.Downstream.Repo == repository.GetName()
	case target.ObjectSelector != nil || (template.Downstream != nil && template.Downstream.RepoExpr != ""):
		return true
	}
	return slices.ContainsFunc(target.Repositories, func(named configv1alpha2.RepositoryTarget) bool {
		return named.Name == repository.GetName()
	})
}

func (r *Reconciler) revisionChanged(ctx context.Context, change revisions.Change, queue detach.Queue) {
	if key, had := r.forget(change); had {
		queue.AddAfter(ctrl.Request{NamespacedName: key}, gather)
	}
	if change.Moved() || !sameForExpressions(change.Before, &change.Revision) {
		r.wake(ctx, queue,
			func(s set) bool { return s.Spec.Rollout != nil || slices.ContainsFunc(upstreams(s), change.Concerns) },
			client.InNamespace(change.Namespace), client.MatchingFields{
				setsByUpstream: lookup.PackageKey(change.Repository, change.Package),
			})
	}
}

func (r *Reconciler) wake(
	ctx context.Context, queue detach.Queue, concerned func(set) bool, options ...client.ListOption,
) {
	var list configv1alpha2.PackageVariantSetList
	if err := r.List(ctx, &list, append(options, client.UnsafeDisableDeepCopy)...); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot look up PackageVariantSets")
	}
	for i := range list.Items {
		if s := &list.Items[i]; concerned(s) {
			queue.AddAfter(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(s)}, gather)
		}
	}
}
