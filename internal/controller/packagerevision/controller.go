// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package packagerevision reconciles PackageRevisions: object in, engine call, status out.
package packagerevision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// lookAgain is the pause before a pass that lost a race starts over.
const lookAgain = 20 * time.Millisecond

// Reconciler keeps a PackageRevision and its revision in Git in step.
type Reconciler struct {
	client.Client
	Locator  *lookup.Locator
	Engine   *engine.Engine
	Recorder events.EventRecorder
	// MaxConcurrentReconciles is the number of workers, and also bounds the slow reconciles of one repository.
	MaxConcurrentReconciles int

	own *reconciling.Own[porchv1alpha2.PackageRevision, revisionObject]
}

// +kubebuilder:rbac:groups=porch.kpt.dev,resources=packagerevisions,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:groups=porch.kpt.dev,resources=packagerevisions/status,verbs=update
// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=repositories/finalizers,verbs=update
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	object, err := r.own.Get(ctx, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if ours, err := r.Locator.OwnsNamed(ctx, object.Namespace, object.Spec.RepositoryName); err != nil {
		return ctrl.Result{}, err
	} else if !ours {
		return ctrl.Result{}, r.sendToShard(ctx, object)
	}
	ctx, end := memory.Begin(ctx, req.Namespace)
	defer end()
	p := &pass{object: object}
	if object.DeletionTimestamp.IsZero() {
		err = r.sync(ctx, p)
	} else {
		err = r.finalize(ctx, p)
	}
	if errors.Is(err, store.ErrConflict) || apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: lookAgain}, nil
	}
	if p.silent || ctx.Err() != nil {
		return ctrl.Result{}, err
	}
	// If the Repository has moved meanwhile, its new shard finds in Git what this pass did.
	if p.repository != nil {
		if ours, err := r.Locator.OwnsNamed(ctx, object.Namespace, object.Spec.RepositoryName); !ours && err == nil {
			return ctrl.Result{}, nil
		}
	}
	result, resultErr := reconciling.Result(classify(err), r.write(ctx, p, err))
	if resultErr == nil && p.awaiting(err) != nil {
		result.RequeueAfter = p.askAgain()
	} else if resultErr == nil && r.Locator.Shard != "" && p.lacksUpstream(err) {
		result.RequeueAfter = lookAtOtherShards
	}
	return result, resultErr
}

// pass is what one reconcile has seen.
type pass struct {
	object     *porchv1alpha2.PackageRevision
	repository *configv1alpha1.Repository
	repo       engine.Repository
	request    engine.Request
	// revision is the latest that is known of Git, and nil until it has been looked up.
	revision *store.Revision
	// outcome is nil unless the engine got to the end.
	outcome *engine.Outcome
	// description is nil if the status already describes the content.
	description *engine.Description
	latest      bool
	// silent means that there is nothing to report: the object is gone, or is to be left as it is.
	silent bool
}

func (r *Reconciler) sync(ctx context.Context, p *pass) error {
	if err := r.openRepository(ctx, p); err != nil || p.silent {
		return err
	}
	if paused(p.repository) {
		return whilePaused(p)
	}
	if err := r.checkUnique(ctx, p.object); err != nil {
		return err
	}
	if err := r.findRevision(ctx, p); err != nil || p.silent {
		return err
	}
	if err := r.announceRender(ctx, p); err != nil {
		return err
	}
	if err := r.advance(ctx, p); err != nil {
		return err
	}
	if err := r.elect(ctx, p); err != nil {
		return err
	}
	return cmp.Or(describe(ctx, p), p.outcome.Unfinished)
}

// openRepository also removes an object whose Repository is going. The garbage collector would keep one that has a
// second owner.
func (r *Reconciler) openRepository(ctx context.Context, p *pass) error {
	key := client.ObjectKey{Namespace: p.object.Namespace, Name: p.object.Spec.RepositoryName}
	repository := &configv1alpha1.Repository{}
	going := func() bool { return !repository.DeletionTimestamp.IsZero() || lookup.Outlived(p.object, repository) }
	err := r.Get(ctx, key, repository)
	// A policy holds from the moment that it is acknowledged.
	approved := p.object.Spec.Lifecycle.IsPublished() &&
		p.object.Annotations[porchv1alpha2.ApprovedByAnnotation] != "" &&
		!p.object.Status.Lifecycle.IsPublished()
	if err != nil || going() || !repository.Migrated() || approved {
		repository = &configv1alpha1.Repository{}
		err = r.Locator.Live.Get(ctx, key, repository)
	}
	switch {
	case client.IgnoreNotFound(err) != nil:
		return err
	case err != nil || going():
		// One that has had no pass yet has no owner either.
		early := p.object.Annotations[porchv1alpha2.AwaitsRepositoryAnnotation] != ""
		owned := objects.Owned(p.object) || (p.object.Status.ObservedGeneration <= 0 && !early)
		if owned && !controllerutil.ContainsFinalizer(repository, metav1.FinalizerOrphanDependents) {
			p.silent = true
			return objects.Discard(ctx, r.Client, p.object)
		}
		return stall(porchv1alpha2.ReasonFailed, "repository %s not found; the revision waits for it", key)
	case !repository.Migrated():
		return stall(porchv1alpha2.ReasonNotMigrated, "repository %s is not enabled for v1alpha2; "+
			"annotate it with %s=true, or delete this object, which leaves Git alone", key,
			configv1alpha1.MigrationAnnotation)
	}
	p.repository = repository
	p.repo, err = r.Locator.Open(repository)
	return err
}

func paused(repository *configv1alpha1.Repository) bool {
	return repository.Spec.Suspend || lookup.Moving(repository) != nil
}

// whilePaused leaves a settled object as it is.
func whilePaused(p *pass) error {
	object := p.object
	settled := object.Generation == object.Status.ObservedGeneration && revision.RenderRequest(object) == ""
	if p.silent = settled && object.DeletionTimestamp.IsZero(); p.silent {
		return nil
	}
	if !p.repository.Spec.Suspend {
		return stall(porchv1alpha2.ReasonTransientRetry, "%w", lookup.Moving(p.repository))
	}
	return stall(porchv1alpha2.ReasonSuspended,
		"repository %s is suspended; this change waits until spec.suspend is unset", p.repository.Name)
}

// findRevision also removes an object whose revision has left Git.
func (r *Reconciler) findRevision(ctx context.Context, p *pass) (err error) {
	object := p.object
	p.revision, err = lookup.Current(ctx, p.repo, revision.NameOf(object).Key, func(rev *store.Revision) bool {
		return revision.Matches(object, rev) && (rev != nil || object.Spec.Source != nil)
	})
	switch {
	case err != nil || p.revision != nil:
		return err
	case revision.Commit(object) != "":
		// A remote that has lost even its branch is more likely broken than emptied.
		if _, err := p.repo.EnsureBranch(ctx); err != nil {
			return err
		}
		// That may have fetched a backup that was just restored.
		if p.revision, err = p.repo.Find(ctx, revision.NameOf(object).Key); err != nil || p.revision != nil {
			return err
		}
		p.silent = true
		// A package that leaves the branch by its pull request is not lost.
		if object.Status.PullRequest == nil || object.Status.Revision != store.Unnumbered {
			r.reportLoss(p)
		}
		return objects.Discard(ctx, r.Client, object)
	case object.Spec.Source == nil:
		return stall(porchv1alpha2.ReasonFailed, "content missing: Git has no revision %s, and spec.source is not set",
			revision.NameOf(object))
	}
	return nil
}

// announceRender covers a request that was made by hand. A content push announces its own.
func (r *Reconciler) announceRender(ctx context.Context, p *pass) error {
	if renderMode(p.object, p.revision) != engine.RenderAlways || !revision.MarkRendering(p.object) {
		return nil
	}
	return r.own.UpdateStatus(ctx, p.object)
}

func (r *Reconciler) advance(ctx context.Context, p *pass) error {
	p.request = newRequest(p.object, p.revision)
	p.request.Origins = r.Locator.Origins(p.object)
	p.request.Withdrawn = r.withdrawn(p)
	outcome, err := r.Engine.Advance(ctx, p.repo, p.request)
	if err != nil {
		return err
	}
	p.outcome, p.revision = &outcome, &outcome.Revision
	// A leftover branch is ours to remove only if the transition was; discovery never writes.
	if outcome.Revision.Unfinished && hasIntent(p.object, outcome.Revision) {
		if _, err := r.Engine.Finish(ctx, p.repo, outcome.Revision); err != nil {
			p.outcome = nil
			return fmt.Errorf("removing the branch that the transition left: %w", err)
		}
	}
	return nil
}

// elect takes the latest label from its old holder before this object gets it, so no reader sees two.
func (r *Reconciler) elect(ctx context.Context, p *pass) (err error) {
	if p.latest, err = r.Locator.IsLatest(ctx, p.repo, *p.revision); err != nil || !p.latest {
		return err
	}
	spec := p.object.Spec
	holders, err := r.Locator.Revisions(ctx, p.object.Namespace, lookup.ByLatest,
		lookup.PackageKey(spec.RepositoryName, spec.PackageName))
	for i := range holders {
		if holder := &holders[i]; holder.Name != p.object.Name {
			demoted := holder.DeepCopy()
			revision.Label(demoted, false)
			err = errors.Join(err, client.IgnoreNotFound(r.Patch(ctx, demoted, client.MergeFrom(holder))))
		}
	}
	return err
}

// describe reads the content, unless the status is sure to describe it already.
func describe(ctx context.Context, p *pass) error {
	object := p.object
	// A pushed commit matches from when it is recorded, which is before the status stops saying Ready.
	described := revision.Matches(object, p.revision) && revision.SameContent(object, *p.revision)
	if described && object.Status.Tree != "" && !p.outcome.MetadataDone &&
		object.Generation == object.Status.ObservedGeneration && isReady(object) {
		if p.revision.State.IsPublished() {
			return nil
		}
		onBranch, err := p.repo.OnBranch(ctx, p.revision.Package)
		// A status of format 1 has no authors.
		if err != nil || (onBranch.Tree == object.Status.BranchTree && object.Status.Authors != nil) {
			return err
		}
	}
	description, err := p.repo.Describe(ctx, *p.revision)
	if err != nil {
		return err
	}
	p.description = &description
	return nil
}

func isReady(object *porchv1alpha2.PackageRevision) bool {
	return revision.Condition(object, porchv1alpha2.ConditionReady).Status == metav1.ConditionTrue
}
