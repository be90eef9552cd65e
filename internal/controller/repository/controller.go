// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package repository reconciles Repositories: it checks their health, and discovers their revisions.
package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/detach"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/subprocess/turns"
	"github.com/porch-operator/porch/internal/telemetry"
)

// Options configure a Reconciler.
type Options struct {
	MaxConcurrentReconciles int
	MaxConcurrentSyncs      int
	HealthCheckFrequency    time.Duration
	FullSyncFrequency       time.Duration
	// SyncTimeout is when a sync counts as abandoned.
	SyncTimeout time.Duration
}

// Reconciler keeps a Repository's status, and its set of PackageRevisions, in step with Git.
type Reconciler struct {
	client.Client
	Locator  *lookup.Locator
	Engine   *engine.Engine
	Recorder events.EventRecorder
	Options  Options

	own     *reconciling.Own[configv1alpha1.Repository, *configv1alpha1.Repository]
	syncs   *semaphore.Weighted
	creates *turns.Queue
	// memories maps a Repository's key to its memory.
	memories sync.Map
	// polls maps it to the time at which its pull requests are due to be listed.
	polls sync.Map
	// newSecrets has the keys of those with a Secret that has changed since they were checked.
	newSecrets sync.Map
}

// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=repositories,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=repositories/status,verbs=update

// SetupWithManager adds the controller, and the one that discovers revisions between full syncs.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	r.own = reconciling.NewOwn[configv1alpha1.Repository](mgr)
	r.syncs = semaphore.NewWeighted(int64(r.Options.MaxConcurrentSyncs))
	r.creates = turns.NewQueue(discoveryWorkers)
	backoff := func() workqueue.TypedRateLimiter[ctrl.Request] {
		return workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](500*time.Millisecond, 30*time.Second)
	}
	detached := detach.New(telemetry.Reconciler("Repository", r), detach.Options{
		Group:    func(_ context.Context, req ctrl.Request) string { return req.String() },
		Patience: time.Second,
		PerGroup: 1,
		Backoff:  backoff(),
	})
	err := ctrl.NewControllerManagedBy(mgr).
		Named("repositories").
		For(&configv1alpha1.Repository{}, builder.WithPredicates(
			predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{},
				predicate.LabelChangedPredicate{}))).
		WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.secretUsers)).
		WatchesRawSource(source.Func(r.watchProposals)).
		WatchesRawSource(detached).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: r.Options.MaxConcurrentReconciles, RateLimiter: backoff(),
		}).
		Complete(detached)
	if err != nil {
		return err
	}
	return errors.Join(detached.StopWith(mgr), r.setupDiscovery(mgr))
}

func (r *Reconciler) secretUsers(ctx context.Context, secret client.Object) []ctrl.Request {
	keys := r.Locator.SecretUsers(ctx, secret)
	requests := make([]ctrl.Request, len(keys))
	for i, key := range keys {
		requests[i].NamespacedName = key
		r.newSecrets.Store(key, true)
	}
	return requests
}

// Reconcile implements reconcile.Reconciler. Every call is a health check, and a full sync follows if one is due.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	repository, err := r.own.Get(ctx, req.NamespacedName)
	if apierrors.IsNotFound(err) {
		r.memories.Delete(req.NamespacedName)
		r.polls.Delete(req.NamespacedName)
		r.newSecrets.Delete(req.NamespacedName)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	if !r.Locator.Owns(repository) {
		r.handOver(req)
		return ctrl.Result{}, nil
	}
	if err := r.setFinalizer(ctx, repository); err != nil || !repository.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if repository.Spec.Suspend {
		return ctrl.Result{}, r.report(ctx, repository, withStalled(repository.Status, repository.Generation, nil),
			configv1alpha1.ReasonSuspended, "spec.suspend is set")
	}

	woken := time.Now()
	status, err := r.checkAndSync(ctx, repository)
	if err == nil {
		status = withStalled(status, repository.Generation, nil)
		err := r.report(ctx, repository, status, configv1alpha1.ReasonReady, "Repository Ready")
		return ctrl.Result{
			RequeueAfter: r.pollPullRequests(ctx, repository, woken, r.nextWake(repository, status)),
		}, err
	}
	if ctx.Err() != nil {
		return ctrl.Result{}, nil
	}
	trouble := reconciling.Classify(err, configv1alpha1.ReasonError,
		reconciling.Rule{Is: store.ErrInvalid, Cure: reconciling.Edit, Reason: configv1alpha1.ReasonError})
	status = withStalled(status, repository.Generation, trouble)
	return reconciling.Result(trouble, r.report(ctx, repository, status, trouble.Reason, trouble.Error()))
}

// handOver forgets a Repository that has moved to another shard. The default one keeps the cache, to serve content.
func (r *Reconciler) handOver(req ctrl.Request) {
	if _, wasOurs := r.memories.LoadAndDelete(req.NamespacedName); wasOurs && r.Locator.Shard != "" {
		r.Locator.Close(store.ID{Namespace: req.Namespace, Name: req.Name})
	}
}

// setFinalizer adds the finalizer, or on a Repository that is being deleted, drops the cache and removes it.
// Neither needs the remote, and the PackageRevisions go by themselves.
func (r *Reconciler) setFinalizer(ctx context.Context, repository *configv1alpha1.Repository) error {
	before := repository.DeepCopy()
	change := controllerutil.AddFinalizer
	if !repository.DeletionTimestamp.IsZero() {
		r.Locator.Close(store.ID{Namespace: repository.Namespace, Name: repository.Name})
		change = controllerutil.RemoveFinalizer
	}
	if !change(repository, configv1alpha1.RepositoryFinalizer) {
		return nil
	}
	return r.own.Patch(ctx, repository, before)
}

// checkAndSync returns the status to report, apart from its condition.
func (r *Reconciler) checkAndSync(
	ctx context.Context, repository *configv1alpha1.Repository,
) (_ configv1alpha1.RepositoryStatus, err error) {
	ctx, cancel := context.WithTimeout(ctx, r.Options.SyncTimeout)
	defer cancel()
	if err := r.move(ctx, repository); err != nil {
		return repository.Status, err
	}
	repo, err := r.Locator.Open(repository)
	if err != nil {
		return repository.Status, err
	}
	r.Locator.EndMove(repo.ID)
	started := time.Now()
	due := r.syncDue(repository, started)
	if due {
		var done func(error)
		ctx, done = telemetry.Sync(ctx)
		defer func() { done(err) }()
		if err := r.announce(ctx, repository); err != nil {
			return repository.Status, err
		}
	}
	status := *repository.Status.DeepCopy()
	if err := repo.Refresh(ctx); err != nil {
		return status, err
	}
	_, rotated := r.newSecrets.LoadAndDelete(client.ObjectKeyFromObject(repository))
	if due || rotated || lookup.WriteRefusedLately(repository) {
		if err := r.Locator.Check(ctx, repository, repo); err != nil {
			return status, err
		}
	}
	head, err := repo.EnsureBranch(ctx)
	if err != nil {
		return status, err
	}
	if due {
		if status, err = r.fullSync(ctx, repository, repo, head, started); err != nil {
			// This is also the record that the branch has existed.
			status.GitCommitHash = cmp.Or(status.GitCommitHash, head)
			return status, err
		}
	}
	r.remember(repository, started)
	status.NextFullSyncTime = new(metav1.NewTime(r.nextSync(repository, status.LastFullSyncTime)).Rfc3339Copy())
	return status, r.checkWritable(ctx, repository, repo)
}

const inProgress = "Repository reconciliation in progress"

// announce tells of slow work. A failing Repository goes on showing its error until a check passes.
func (r *Reconciler) announce(ctx context.Context, repository *configv1alpha1.Repository) error {
	if isFailure(readyReason(repository)) {
		return nil
	}
	return r.report(ctx, repository, repository.Status, configv1alpha1.ReasonReconciling, inProgress)
}

func isFailure(reason string) bool {
	return reason == configv1alpha1.ReasonError || reason == configv1alpha1.ReasonNotWritable
}

func (r *Reconciler) fullSync(
	ctx context.Context, repository *configv1alpha1.Repository, repo engine.Repository, head string, started time.Time,
) (configv1alpha1.RepositoryStatus, error) {
	status := *repository.Status.DeepCopy()
	if err := r.syncs.Acquire(ctx, 1); err != nil {
		return status, err
	}
	defer r.syncs.Release(1)
	if _, err := parseSchedule(repository); err != nil {
		r.warn(repository, "InvalidSchedule", fmt.Sprintf("spec.sync.schedule is ignored: %v", err))
	}
	if err := r.discoverAll(ctx, repository, repo, &status); err != nil {
		return status, err
	}
	status.GitCommitHash, status.ObservedRunOnceAt = head, nil
	status.LastFullSyncTime = new(metav1.Now().Rfc3339Copy())
	if at := runOnceAt(repository); at != nil && !at.After(started) {
		status.ObservedRunOnceAt = at
		before, served := repository.DeepCopy(), repository.DeepCopy()
		served.Spec.Sync.RunOnceAt = nil
		// A conflict means a newer spec, which may hold a newer request. Its own reconcile sees to that.
		if err := r.own.Patch(ctx, served, before); err == nil {
			repository.Spec, repository.ObjectMeta = served.Spec, served.ObjectMeta
		} else if !apierrors.IsConflict(err) {
			return status, fmt.Errorf("removing spec.sync.runOnceAt: %w", err)
		}
	}
	return status, nil
}

// report writes the status, if that changes it. It answers only for the spec as it was read.
func (r *Reconciler) report(
	ctx context.Context, repository *configv1alpha1.Repository, status configv1alpha1.RepositoryStatus,
	reason, message string,
) error {
	ready := metav1.Condition{
		Type:               configv1alpha1.RepositoryReady,
		Status:             metav1.ConditionFalse,
		Reason:             reason,
		Message:            content.Clip(message, revision.MaxMessage),
		ObservedGeneration: repository.Generation,
	}
	if reason == configv1alpha1.ReasonReady {
		ready.Status = metav1.ConditionTrue
	}
	status = *status.DeepCopy()
	status.ObservedGeneration = repository.Generation
	if repository.Spec.Git != nil {
		status.GitRepo = cmp.Or(status.GitRepo, lookup.AcceptedURL(repository))
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	updated, err := r.own.WriteStatus(ctx, repository, func(object *configv1alpha1.Repository) (bool, error) {
		// The health controller writes this one.
		const readable = configv1alpha1.RepositoryHealthReadable
		status.Conditions = reconciling.WithCondition(status.Conditions, readable,
			meta.FindStatusCondition(object.Status.Conditions, readable))
		changed := !equality.Semantic.DeepEqual(object.Status, status)
		object.Status = status
		return changed, nil
	})
	if updated == nil {
		return err
	}
	switch was := readyReason(repository); {
	case reason == configv1alpha1.ReasonError && was != reason:
		r.warn(repository, "SyncFailed", message)
	case reason == configv1alpha1.ReasonNotWritable && was != reason:
		r.warn(repository, reason, message)
	case reason == configv1alpha1.ReasonReady && isFailure(was):
		r.Recorder.Eventf(repository, nil, corev1.EventTypeNormal, "Recovered", "Sync", "The repository is ready again")
	}
	repository.Status = updated.Status
	if updated.Generation == repository.Generation {
		repository.ResourceVersion = updated.ResourceVersion
	}
	return nil
}

func (r *Reconciler) warn(repository *configv1alpha1.Repository, reason, note string) {
	r.Recorder.Eventf(repository, nil, corev1.EventTypeWarning, reason, "Sync", "%s",
		content.Clip(note, objects.MaxEventNote))
}

func readyReason(repository *configv1alpha1.Repository) string {
	if ready := meta.FindStatusCondition(repository.Status.Conditions, configv1alpha1.RepositoryReady); ready != nil {
		return ready.Reason
	}
	return ""
}
