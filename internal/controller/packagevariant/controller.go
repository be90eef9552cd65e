// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package packagevariant reconciles PackageVariants.
package packagevariant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

const (
	// afterRace is the pause before a pass that acted on stale objects starts over.
	afterRace = 100 * time.Millisecond
	// whileWarming paces the passes that wait for the aggregated API after a start.
	whileWarming = time.Second
	// whilePending covers a change that only a Git snapshot saw.
	whilePending = 15 * time.Second
)

// Previewer renders a package, and stores nothing.
type Previewer interface {
	Preview(context.Context, content.Files) (render.Rendering, error)
}

// Reconciler keeps a PackageVariant's downstream package in step with its upstream and its spec.
type Reconciler struct {
	client.Client
	Locator                 *lookup.Locator
	Catalog                 *revisions.Catalog
	Previewer               Previewer
	Recorder                events.EventRecorder
	MaxConcurrentReconciles int

	variants *reconciling.Own[configv1alpha1.PackageVariant, *configv1alpha1.PackageVariant]
	granted  *clusterobjects.Watcher
	// memories maps a request to its *recollection.
	memories sync.Map
	// foreground holds the UIDs of the variants that were seen to be deleted in the foreground.
	foreground sync.Map
}

// recollection is what one pass over a variant leaves for the next. Losing it costs at most a commit.
type recollection struct {
	// pushed counts the pushes, of the inputs in pushedFor, that have not settled the draft.
	pushed    int
	pushedFor string
}

// pass is one reconcile of one variant.
type pass struct {
	*Reconciler
	*recollection
	variant *configv1alpha1.PackageVariant
	// status starts as the stored one, and each step replaces what it has seen.
	status   configv1alpha1.PackageVariantStatus
	objects  *clusterobjects.Reader
	upstream *revisions.Upstream
	// orphaning says that the revisions that are no longer wanted stay as they are.
	orphaning bool
}

// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=packagevariants,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=packagevariants/status,verbs=update

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	ctx, end := memory.Begin(ctx, req.Namespace)
	defer end()
	remembered, _ := r.memories.LoadOrStore(req, &recollection{})
	p := &pass{Reconciler: r, recollection: remembered.(*recollection), objects: r.granted.Reader(req)}
	var err error
	p.variant, err = r.variants.Get(ctx, req.NamespacedName)
	if apierrors.IsNotFound(err) {
		r.memories.Delete(req)
		p.objects.Done()
	}
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	p.status = *p.variant.Status.DeepCopy()
	// A status that was restored onto a new object counts the generations of the old one.
	if p.status.PublishedGeneration > p.variant.Generation {
		p.status.PublishedGeneration = 0
	}
	if p.variant.DeletionTimestamp.IsZero() {
		err = p.sync(ctx)
	} else if err = p.finalize(ctx); err == nil {
		return ctrl.Result{}, nil
	}
	switch {
	case apierrors.IsConflict(err):
		return ctrl.Result{RequeueAfter: afterRace}, nil
	case ctx.Err() != nil:
		return ctrl.Result{}, nil
	case r.Catalog.WarmingUp(err) && p.status.ObservedGeneration == p.variant.Generation:
		return ctrl.Result{RequeueAfter: whileWarming}, nil
	}
	return p.conclude(ctx, err)
}

func (p *pass) sync(ctx context.Context) error {
	if mistakes := Validate(&p.variant.Spec); len(mistakes) > 0 {
		return invalid(strings.Join(mistakes, "; "))
	}
	if err := p.editFinalizers(ctx, controllerutil.AddFinalizer); err != nil {
		return err
	}
	if err := p.findUpstream(ctx); err != nil {
		return err
	}
	// Trouble with an earlier package does not hold up the present one.
	retireErr := p.retireAll(ctx, p.variant.Spec.Downstream)
	return worst(p.ensureDownstream(ctx), retireErr)
}

func (p *pass) findUpstream(ctx context.Context) (err error) {
	p.upstream, err = p.Catalog.Upstream(ctx, p.variant.Namespace, *p.variant.Spec.Upstream)
	if errors.Is(err, revisions.ErrNoUpstream) || errors.Is(err, revisions.ErrAmbiguous) {
		p.status.Upstream, p.status.UpstreamTree = "", ""
		return invalid(err.Error())
	} else if err != nil {
		return err
	}
	p.status.Upstream, p.status.UpstreamTree = p.upstream.Name, p.upstream.Stored.Tree
	return nil
}

func (p *pass) editFinalizers(ctx context.Context, edit func(client.Object, string) bool) error {
	before := p.variant.DeepCopy()
	if !edit(p.variant, configv1alpha1.PackageVariantFinalizer) {
		return nil
	}
	if err := p.variants.Patch(ctx, p.variant, before); err != nil {
		return fmt.Errorf("updating the finalizers: %w", err)
	}
	return nil
}

// worst prefers a failure to a wait.
func worst(first, second error) error {
	if first != nil && second != nil && !isFailure(classify(first)) && isFailure(classify(second)) {
		return second
	}
	return cmp.Or(first, second)
}
