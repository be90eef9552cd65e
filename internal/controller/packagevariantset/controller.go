// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package packagevariantset reconciles PackageVariantSets.
package packagevariantset

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
)

// whileBehind paces the passes that wait for the upstream's objects.
const whileBehind = time.Second

// Reconciler keeps a PackageVariant for each target of a PackageVariantSet.
type Reconciler struct {
	client.Client
	// Live reads from the API server.
	Live                    client.Reader
	Catalog                 *revisions.Catalog
	Recorder                events.EventRecorder
	MaxConcurrentReconciles int

	sets    *reconciling.Own[configv1alpha2.PackageVariantSet, set]
	granted *clusterobjects.Watcher
}

// pass is one reconcile of one set.
type pass struct {
	*Reconciler
	set          *configv1alpha2.PackageVariantSet
	objects      *clusterobjects.Reader
	children     map[string]*configv1alpha1.PackageVariant
	validTargets []int
	upstream     string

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
	p := &pass{Reconciler: r, objects: r.granted.Reader(req)}
	var err error
	if p.set, err = r.sets.Get(ctx, req.NamespacedName); err != nil || !p.set.DeletionTimestamp.IsZero() {
		p.objects.Done()
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := p.listChildren(ctx); err != nil {
		return ctrl.Result{}, err
	}
	p.upstream = p.set.Status.Upstream
	switch err := p.sync(ctx); {
	case ctx.Err() != nil:
		return ctrl.Result{}, nil
	case errors.Is(err, revisions.ErrBehind) || r.Catalog.WarmingUp(err):
		return ctrl.Result{RequeueAfter: whileBehind}, nil
	case err != nil:
		p.retry = err
		p.stall(configv1alpha2.ReasonUnexpectedError, err.Error())
	}
	return reconciling.Result(reconciling.Classify(p.retry, configv1alpha2.ReasonUnexpectedError), p.writeStatus(ctx))
}

func (p *pass) sync(ctx context.Context) error {
	if !p.validate() {
		return nil
	}
	upstream, err := p.Catalog.Upstream(ctx, p.set.Namespace, *p.set.Spec.Upstream)
	switch {
	case errors.Is(err, revisions.ErrNoUpstream):
		p.upstream = ""
		p.stall(configv1alpha2.ReasonUpstreamNotFound, err.Error())
	case errors.Is(err, revisions.ErrAmbiguous):
		p.stall(configv1alpha1.ReasonValidationError, err.Error())
	case err != nil:
		return err
	default:
		p.upstream = upstream.Name
		p.converge(ctx, p.wanted(ctx, exposed(upstream)))
	}
	return nil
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
