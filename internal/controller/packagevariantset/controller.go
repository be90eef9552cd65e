// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package packagevariantset reconciles PackageVariantSets.
package packagevariantset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/controller/packagevariant"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision"
)

const (
	// whileBehind paces the passes that wait for the upstream's objects.
	whileBehind      = time.Second
	maxNamedProblems = 10
)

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

func (p *pass) writeStatus(ctx context.Context) error {
	before := p.set.Status
	status := configv1alpha2.PackageVariantSetStatus{
		Conditions: slices.Clone(before.Conditions), ObservedGeneration: p.set.Generation, Upstream: p.upstream, Failed: p.failedTargets,
	}
	for _, child := range p.children {
		count(&status, child)
	}
	message := strings.Join(p.problems[:min(len(p.problems), maxNamedProblems)], "; ")
	if more := len(p.problems) - maxNamedProblems; more > 0 {
		message += fmt.Sprintf("; and %d more", more)
	}
	ready := metav1.Condition{Type: configv1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: p.reason, Message: message}
	if message == "" {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionTrue, configv1alpha2.ReasonReconciled, "package variants successfully reconciled"
	}
	packagevariant.SetConditions(&status.Conditions, p.set.Generation, packagevariant.StalledCondition(p.reason, message), ready)
	written, err := p.sets.WriteStatus(ctx, p.set, func(object set) (bool, error) {
		changed := !equality.Semantic.DeepEqual(object.Status, status)
		object.Status = status
		return changed, nil
	})
	if written != nil && message != "" && !meta.IsStatusConditionTrue(before.Conditions, configv1alpha1.ConditionStalled) {
		p.Recorder.Eventf(p.set, nil, corev1.EventTypeWarning, p.reason, "Reconcile", "%s", revision.Clip(message, objects.MaxEventNote))
	}
	return err
}

func count(status *configv1alpha2.PackageVariantSetStatus, child *configv1alpha1.PackageVariant) {
	status.Variants++
	ready := meta.FindStatusCondition(child.Status.Conditions, configv1alpha1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != child.Generation {
		return
	}
	open := slices.ContainsFunc(child.Status.DownstreamTargets, func(target configv1alpha1.DownstreamTarget) bool { return !target.Lifecycle.IsPublished() })
	switch {
	case ready.Reason == configv1alpha1.ReasonError:
		status.Failed++
	case ready.Reason == configv1alpha1.ReasonWaitingForApproval:
		status.AwaitingApproval++
	case ready.Status != metav1.ConditionTrue || child.Status.Upstream != status.Upstream:
	case open:
		status.Ready++
		status.AwaitingApproval++
	default:
		status.Ready++
		status.Current++
	}
}
