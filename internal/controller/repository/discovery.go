// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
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
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/subprocess/turns"
)

const (
	// discoveryWorkers bounds the creates of all syncs together. More would only queue in the API server, ahead of the
	// reads that our webhooks need to answer in time.
	discoveryWorkers = 16
	// sightingWorkers are few, so that the branch's revisions take little from the publishes that make them.
	sightingWorkers = 1
	// rediscoverAfter lets a client see an object go, before a revision that stayed in Git gets a new one.
	rediscoverAfter = 5 * time.Second
	claimAgain      = 500 * time.Millisecond

	// The bounds of status.skippedRefs.
	maxSkippedRefs = 100
	maxSkippedText = 512
)

// +kubebuilder:rbac:groups=porch.kpt.dev,resources=packagerevisions,verbs=create

// discoverAll gives every revision an object, and counts the revisions and the skipped refs in the status.
// An object that exists follows Git by itself.
func (r *Reconciler) discoverAll(
	ctx context.Context, repository *configv1alpha1.Repository, repo engine.Repository,
	status *configv1alpha1.RepositoryStatus,
) error {
	if err := r.claimObjects(ctx, repository); err != nil {
		return err
	}
	if err := r.renameWorkspaces(ctx, repository, repo); err != nil {
		return err
	}
	if v1alpha1 := r.Locator.V1alpha1; v1alpha1 != nil {
		if err := v1alpha1.Sync(ctx, repository); err != nil {
			return err
		}
	}
	listing, err := repo.List(ctx)
	if err != nil {
		return err
	}
	usable := make(map[store.Key]bool, len(listing.Revisions))
	for _, rev := range listing.Revisions {
		if err := (revision.Name{Repository: repository.Name, Key: rev.Key}).Check(); err != nil {
			reason := err.Error()
			if !rev.State.IsPublished() {
				reason += "; the Repository's annotation " + configv1alpha1.RenameWorkspacesAnnotation +
					" renames a workspace"
			}
			listing.Skipped = append(listing.Skipped, store.Skipped{Ref: rev.Ref, Reason: reason})
		} else {
			usable[rev.Key] = true
		}
	}
	r.reportSkipped(repository, listing.Skipped...)
	status.PackageCount, status.SkippedRefCount, status.SkippedRefs = len(usable), len(listing.Skipped), nil
	for _, skipped := range listing.Skipped[:min(len(listing.Skipped), maxSkippedRefs)] {
		status.SkippedRefs = append(status.SkippedRefs, configv1alpha1.SkippedRef{
			Ref: content.Clip(skipped.Ref, maxSkippedText), Reason: content.Clip(skipped.Reason, maxSkippedText),
		})
	}
	if !repository.Migrated() {
		return nil
	}

	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(discoveryWorkers)
	for key := range usable {
		group.Go(func() error { return r.discover(groupCtx, repository, repo, key) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return r.discardStrays(ctx, repository, usable)
}

// claimObjects returns once this shard sees all of a Repository's objects, so that none gets a twin.
func (r *Reconciler) claimObjects(ctx context.Context, repository *configv1alpha1.Repository) error {
	return wait.PollUntilContextCancel(ctx, claimAgain, true, func(ctx context.Context) (bool, error) {
		unseen, err := r.Locator.Unseen(ctx, repository)
		if err != nil || len(unseen) == 0 {
			return true, err
		}
		now := &configv1alpha1.Repository{}
		if err := r.Get(ctx, client.ObjectKeyFromObject(repository), now); err != nil || !r.Locator.Owns(now) {
			return true, cmp.Or(err, errors.New("the Repository has moved to another shard"))
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(discoveryWorkers)
		for _, object := range unseen {
			group.Go(func() error { return objects.SendToShard(ctx, r.Client, object.ObjectMeta, now) })
		}
		return false, group.Wait()
	})
}

// discardStrays deletes the objects that were made by hand, without a source, for revisions that Git does not have.
func (r *Reconciler) discardStrays(
	ctx context.Context, repository *configv1alpha1.Repository, present map[store.Key]bool,
) error {
	existing, err := r.Locator.Revisions(ctx, repository.Namespace, lookup.ByRepository, repository.Name)
	if err != nil {
		return err
	}
	for i := range existing {
		object := &existing[i]
		if object.Spec.Source == nil && revision.Commit(object) == "" && !present[revision.NameOf(object).Key] {
			if err := objects.Discard(ctx, r.Client, object); err != nil && !apierrors.IsConflict(err) {
				return err
			}
		}
	}
	return nil
}

// reportSkipped makes one event, because the recorder folds events of one reason into the first.
func (r *Reconciler) reportSkipped(repository *configv1alpha1.Repository, skipped ...store.Skipped) {
	if len(skipped) == 0 {
		return
	}
	notes := make([]string, len(skipped))
	for i, ref := range skipped {
		notes[i] = fmt.Sprintf("%s (%s)", ref.Ref, ref.Reason)
	}
	r.warn(repository, "RefSkipped", fmt.Sprintf("Skipped %d ref(s), which stay in Git: %s", len(skipped),
		strings.Join(notes, "; ")))
}

// discover creates the object of a revision that has none.
func (r *Reconciler) discover(
	ctx context.Context, repository *configv1alpha1.Repository, repo engine.Repository, key store.Key,
) error {
	name := revision.Name{Repository: repository.Name, Key: key}
	existing, err := r.Locator.Revisions(ctx, repository.Namespace, lookup.ByName, name.String())
	if err != nil {
		return err
	}
	for i := range existing {
		if !lookup.Outlived(&existing[i], repository) {
			return nil
		}
		// A conflict means that the object's own controller is removing it. Its deletion brings us back here.
		if err := objects.Discard(ctx, r.Client, &existing[i]); err != nil && !apierrors.IsConflict(err) {
			return err
		}
	}
	// Git is read after the objects: a revision is deleted before its object, so it cannot be brought back.
	rev, err := repo.Find(ctx, key)
	if err != nil || rev == nil {
		return err
	}
	object, err := r.newObject(ctx, repository, repo, *rev)
	if err != nil {
		return err
	}
	release, err := r.creates.Acquire(turns.For(ctx, repository.Namespace), 1)
	if err != nil {
		return err
	}
	err = r.Create(ctx, object)
	release()
	switch holder := (&porchv1alpha2.PackageRevision{}); {
	case apierrors.IsAlreadyExists(err):
		if r.Get(ctx, client.ObjectKeyFromObject(object), holder) == nil && revision.NameOf(holder) != name {
			r.reportSkipped(repository, store.Skipped{
				Ref: rev.Ref, Reason: "another PackageRevision has the name " + object.Name,
			})
		}
	case apierrors.IsInvalid(err):
		r.reportSkipped(repository, store.Skipped{Ref: rev.Ref, Reason: err.Error()})
	case err != nil:
		return fmt.Errorf("creating PackageRevision %s: %w", object.Name, err)
	}
	return nil
}

// newObject is complete, so that only the status is left to write.
func (r *Reconciler) newObject(
	ctx context.Context, repository *configv1alpha1.Repository, repo engine.Repository, rev store.Revision,
) (*porchv1alpha2.PackageRevision, error) {
	object := &porchv1alpha2.PackageRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   repository.Namespace,
			Name:        revision.Name{Repository: repository.Name, Key: rev.Key}.String(),
			Annotations: map[string]string{porchv1alpha2.DiscoveredAtAnnotation: rev.Commit},
			Finalizers:  []string{porchv1alpha2.Finalizer},
		},
		Spec: porchv1alpha2.PackageRevisionSpec{
			RepositoryName: repository.Name,
			PackageName:    rev.Package,
			WorkspaceName:  rev.Workspace,
			Lifecycle:      porchv1alpha2.Lifecycle(rev.State),
		},
	}
	if v1alpha1 := r.Locator.V1alpha1; v1alpha1 != nil {
		if err := v1alpha1.CarryOver(ctx, repo, rev, object); err != nil {
			return nil, err
		}
	}
	objects.Own(object, repository)
	latest, err := r.Locator.IsLatest(ctx, repo, rev)
	revision.Label(object, latest)
	// A package that cannot be read still gets its object, whose status then says why.
	if description, err := repo.Describe(ctx, rev); err == nil {
		revision.Mirror(object, description.Metadata)
	}
	return object, err
}

// sighting is a revision that may lack an object.
type sighting struct {
	repository store.ID
	key        store.Key
}

// setupDiscovery covers what turns up between full syncs: the branch's own revision after a publish, and what a
// health check or a push happens to fetch.
func (r *Reconciler) setupDiscovery(mgr ctrl.Manager) error {
	type queue = workqueue.TypedRateLimitingInterface[sighting]
	fromGit := source.TypedFunc[sighting](func(_ context.Context, sightings queue) error {
		r.Locator.Store.Subscribe(func(id store.ID, changed []store.Key) {
			for _, key := range changed {
				sightings.Add(sighting{id, key})
			}
		})
		return nil
	})
	fromDeletes := handler.TypedFuncs[client.Object, sighting]{
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, sightings queue) {
			name := revision.NameOf(e.Object.(*porchv1alpha2.PackageRevision))
			sightings.AddAfter(sighting{store.ID{Namespace: e.Object.GetNamespace(), Name: name.Repository}, name.Key},
				rediscoverAfter)
		},
	}
	return builder.TypedControllerManagedBy[sighting](mgr).
		Named("discovery").
		WatchesRawSource(fromGit).
		Watches(&porchv1alpha2.PackageRevision{}, fromDeletes).
		WithOptions(controller.TypedOptions[sighting]{MaxConcurrentReconciles: sightingWorkers}).
		Complete(reconcile.TypedFunc[sighting](r.reconcileSighting))
}

func (r *Reconciler) reconcileSighting(ctx context.Context, seen sighting) (ctrl.Result, error) {
	repository := &configv1alpha1.Repository{}
	if err := r.Get(ctx, client.ObjectKey{Namespace: seen.repository.Namespace, Name: seen.repository.Name},
		repository); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	// A Repository that is suspended gets a full sync when it comes back.
	if !r.Locator.Owns(repository) || repository.Spec.Suspend || !repository.Migrated() ||
		!repository.DeletionTimestamp.IsZero() ||
		(revision.Name{Repository: repository.Name, Key: seen.key}).Check() != nil {
		return ctrl.Result{}, nil
	}
	if !lookup.Working(repository) {
		return ctrl.Result{RequeueAfter: lookup.AwaitRecovery}, nil
	}
	repo, err := r.Locator.Open(repository)
	if err != nil {
		return ctrl.Result{}, err
	}
	// A Repository that has just come from another shard may have objects that this one is yet to see.
	if _, checked := r.memories.Load(client.ObjectKeyFromObject(repository)); !checked && r.Locator.Shard != "" {
		return ctrl.Result{RequeueAfter: claimAgain}, nil
	}
	return ctrl.Result{}, r.discover(ctx, repository, repo, seen.key)
}
