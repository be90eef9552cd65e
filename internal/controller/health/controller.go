// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package health keeps the condition Healthy of each package's latest revision, and HealthReadable of its Repository.
package health

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/detach"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/health"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// afterRace is the pause before a pass that wrote to a stale object starts over.
const afterRace = 50 * time.Millisecond

// Reconciler takes requests whose name is a lookup.PackageKey. With no package, one is for the Repository itself.
type Reconciler struct {
	client.Client
	Locator *lookup.Locator

	agents *clusterobjects.Watcher
	queue  detach.Queue
	// fetchedFor has the commitKeys that a fetch did not bring, and statuses maps a commitKey to its *posted.
	fetchedFor, statuses *lru.Cache
}

type commitKey struct {
	repository store.ID
	commit     string
}

// pass is one reconcile.
type pass struct {
	*Reconciler
	repository *configv1alpha1.Repository
	repo       engine.Repository
	pkg        string
	objects    *clusterobjects.Reader
	// again is when the Git host is next to be asked, if it is.
	again time.Time
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key, pkg := parse(req)
	p := &pass{Reconciler: r, repository: &configv1alpha1.Repository{}, pkg: pkg, objects: r.agents.Reader(req)}
	defer p.objects.Done()
	err := r.Get(ctx, key, p.repository)
	if err != nil || !r.Locator.Owns(p.repository) || !p.repository.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if p.repo, err = r.Locator.Open(p.repository); err != nil {
		// The Repository's Ready condition says so.
		return ctrl.Result{}, nil
	}
	if pkg == "" {
		err = p.checkRepository(ctx)
	} else {
		err = p.judgePackage(ctx)
	}
	switch {
	case errors.Is(err, store.ErrConflict) || apierrors.IsConflict(err):
		return ctrl.Result{RequeueAfter: afterRace}, nil
	case err != nil || p.again.IsZero():
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{RequeueAfter: max(time.Until(p.again), afterRace)}, nil
}

// checkRepository says whether health can be read before any package is published, and wakes the packages.
func (p *pass) checkRepository(ctx context.Context) error {
	const kind = configv1alpha1.RepositoryHealthReadable
	conditions := p.repository.Status.Conditions
	if p.repository.Spec.Health == nil && meta.FindStatusCondition(conditions, kind) == nil {
		return nil
	}
	updated := p.repository.DeepCopy()
	if p.repository.Spec.Health == nil {
		updated.Status.Conditions = reconciling.WithCondition(conditions, kind, nil)
	} else {
		readable, err := p.readable(ctx)
		if err != nil {
			return err
		}
		meta.SetStatusCondition(&updated.Status.Conditions, readable)
	}
	listing, err := p.repo.List(ctx)
	for _, rev := range listing.Revisions {
		p.queue.Add(requestFor(client.ObjectKey(p.repo.ID), rev.Package))
	}
	if equality.Semantic.DeepEqual(conditions, updated.Status.Conditions) {
		return err
	}
	return errors.Join(err, p.Status().Update(ctx, updated))
}

func (p *pass) readable(ctx context.Context) (metav1.Condition, error) {
	condition := metav1.Condition{
		Type: configv1alpha1.RepositoryHealthReadable, Status: metav1.ConditionTrue,
		Reason: configv1alpha1.ReasonReadable, ObservedGeneration: p.repository.Generation,
	}
	err := health.Check(p.repository)
	switch {
	case err != nil:
	case p.repository.Spec.Health.Object != nil:
		_, err = p.get(ctx, health.PlaceOf(p.repository).Kind, "")
	default:
		err = hostError(p.repo.CheckCommitStatuses())
	}
	if unreadable, ok := errors.AsType[*health.Unreadable](err); ok {
		condition.Status, condition.Reason, err = metav1.ConditionFalse, unreadable.Reason, nil
		condition.Message = content.Clip(unreadable.Error(), revision.MaxMessage)
	}
	return condition, err
}

// judgePackage gives a verdict on the latest revision, and on what the branch has if that is something else.
func (p *pass) judgePackage(ctx context.Context) error {
	published, err := p.published(ctx)
	if err != nil {
		return err
	}
	var onBranch store.BranchPackage
	watched := p.repository.Spec.Health != nil
	if watched {
		if onBranch, err = p.repo.OnBranch(ctx, p.pkg); err != nil {
			return err
		}
	}
	for _, rev := range published {
		if rev.Latest && rev.Tree == onBranch.Tree {
			onBranch.Tree = ""
		}
	}
	for _, rev := range published {
		var next *metav1.Condition
		if watched && (rev.Latest || rev.Tree == onBranch.Tree) {
			verdict, err := p.verdict(ctx, rev)
			if unreadable, ok := errors.AsType[*health.Unreadable](err); ok {
				verdict = unreadable.Verdict()
			} else if err != nil {
				return err
			}
			next = new(verdict.After(rev.Healthy))
		}
		if says(next) != says(rev.Healthy) {
			err = errors.Join(err, rev.SetHealthy(ctx, next))
		}
	}
	return err
}

func says(condition *metav1.Condition) string {
	if condition == nil {
		return ""
	}
	return condition.Reason + ": " + condition.Message
}

func (p *pass) verdict(ctx context.Context, rev lookup.Published) (health.Verdict, error) {
	if err := health.Check(p.repository); err != nil {
		return health.Verdict{}, err
	}
	name, err := health.NameOf(p.repository, p.pkg)
	switch {
	case err != nil:
		return health.Verdict{}, err
	case p.repository.Spec.Health.Object != nil:
		return p.fromObject(ctx, name, rev.Tree)
	}
	return p.fromStatuses(ctx, name, rev)
}
