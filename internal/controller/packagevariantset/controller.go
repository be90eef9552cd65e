// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package packagevariantset reconciles PackageVariantSets.
package packagevariantset

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/rollout"
)

// whileBehind paces the passes that wait for the upstream's objects.
const whileBehind = time.Second

// Reconciler keeps a PackageVariant for each target of a PackageVariantSet.
type Reconciler struct {
	client.Client
	// Live reads from the API server.
	Live                    client.Reader
	Catalog                 *revisions.Catalog
	Judge                   revisions.Judge
	Recorder                events.EventRecorder
	MaxConcurrentReconciles int

	sets    *reconciling.Own[configv1alpha2.PackageVariantSet, set]
	granted *clusterobjects.Watcher
	// verdicts maps the key of a finished draft to its *verdict, until the draft changes.
	verdicts sync.Map
	// awake is the time of the first rollout's first pass.
	awake func() time.Time
}

// pass is one reconcile of one set.
type pass struct {
	*Reconciler
	set          *configv1alpha2.PackageVariantSet
	objects      *clusterobjects.Reader
	children     map[string]*configv1alpha1.PackageVariant
	validTargets []int
	upstream     string
	selections   map[configv1alpha1.Upstream]selection
	// expected names, for each variant, the upstream revision with which it needs no change.
	expected map[string]string
	// seen is the status that the pass began with. rollout is nil until the pass has a plan.
	seen    configv1alpha2.PackageVariantSetStatus
	rollout *rollout.Status
	next    time.Time

	// problems are reported under the reason of the first. failedTargets of them are about one target.
	problems      []string
	reason        string
	failedTargets int32
	// retry is a problem that no watched object will cure.
	retry error
}

// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=packagevariantsets,verbs=get;list;watch
// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=packagevariantsets/status;packagevariantsets/finalizers,verbs=update
// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=packagevariants,verbs=get;list;watch;create;patch;delete

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	p := &pass{Reconciler: r, objects: r.granted.Reader(req), selections: map[configv1alpha1.Upstream]selection{}}
	var err error
	if p.set, err = r.sets.Get(ctx, req.NamespacedName); err != nil || !p.set.DeletionTimestamp.IsZero() {
		p.objects.Done()
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := p.listChildren(ctx); err != nil {
		return ctrl.Result{}, err
	}
	p.upstream, p.seen = p.set.Status.Upstream, p.set.Status
	switch err := p.sync(ctx); {
	case ctx.Err() != nil:
		return ctrl.Result{}, nil
	case apierrors.IsConflict(err):
		return ctrl.Result{RequeueAfter: gather}, nil
	case errors.Is(err, revisions.ErrBehind) || r.Catalog.WarmingUp(err):
		return ctrl.Result{RequeueAfter: whileBehind}, nil
	case err != nil:
		p.retry = err
		p.stall(configv1alpha2.ReasonUnexpectedError, err.Error())
	}
	// A retry backs off for no longer than half a minute, and so also serves what is due next.
	result, err := reconciling.Result(reconciling.Classify(p.retry, configv1alpha2.ReasonUnexpectedError),
		p.writeStatus(ctx))
	if err == nil && !p.next.IsZero() {
		result.RequeueAfter = max(time.Until(p.next), time.Millisecond)
	}
	return result, err
}

func (p *pass) sync(ctx context.Context) error {
	wanted, err := p.wanted(ctx)
	switch {
	case err != nil:
		return err
	case p.set.Spec.Rollout != nil:
		return p.rollOut(ctx, wanted)
	}
	p.converge(ctx, wanted)
	return nil
}

// lookAgain asks for a pass at a time, unless that is zero.
func (p *pass) lookAgain(at time.Time) {
	if !at.IsZero() && (p.next.IsZero() || at.Before(p.next)) {
		p.next = at
	}
}

// validate reports whether any target can go ahead.
func (p *pass) validate() bool {
	mistakes := validateSet(&p.set.Spec)
	for _, mistake := range mistakes {
		p.stall(configv1alpha1.ReasonValidationError, mistake)
	}
	for i := range p.set.Spec.Targets {
		if mistakes := validateTarget(targetField(i), &p.set.Spec.Targets[i]); len(mistakes) > 0 {
			p.fail(configv1alpha1.ReasonValidationError, strings.Join(mistakes, "; "))
		} else {
			p.validTargets = append(p.validTargets, i)
		}
	}
	return len(mistakes) == 0 && len(p.validTargets) > 0
}

// stall notes a problem of the whole set.
func (p *pass) stall(reason, message string) {
	if p.problems = append(p.problems, message); p.reason == "" {
		p.reason = reason
	}
}

// fail notes a problem of one target.
func (p *pass) fail(reason, message string) {
	p.failedTargets++
	p.stall(reason, message)
}
