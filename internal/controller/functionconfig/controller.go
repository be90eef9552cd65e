// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package functionconfig puts FunctionConfigs in force, and reports on them.
package functionconfig

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/revision"
)

// upstreamFinalizer starts the finalizers that upstream Porch leaves on its objects. We need none.
const upstreamFinalizer = "config.porch.kpt.dev/functionconfig-"

// Reconciler writes the status. The rules don't wait for it.
type Reconciler struct {
	Client client.Client
	Reader *Reader
	// Runner says that this is a function runner, which writes only its own field.
	Runner bool
}

// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=functionconfigs,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=functionconfigs/status,verbs=update

// SetupWithManager adds the controller, and on every replica the watch that the Reader needs.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	if _, err := mgr.GetCache().GetInformer(ctx, &api.FunctionConfig{}); err != nil {
		return fmt.Errorf("watching FunctionConfigs: %w", err)
	}
	return ctrl.NewControllerManagedBy(mgr).Named("functionconfigs").For(&api.FunctionConfig{}).Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	stored := &api.FunctionConfig{}
	if err := r.Client.Get(ctx, req.NamespacedName, stored); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var err error
	config := stored.DeepCopy()
	config.Finalizers = slices.DeleteFunc(config.Finalizers, func(name string) bool {
		return strings.HasPrefix(name, upstreamFinalizer)
	})
	if !r.Runner && !config.DeletionTimestamp.IsZero() && len(config.Finalizers) < len(stored.Finalizers) {
		err = r.Client.Patch(ctx, config, client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{}))
	} else if r.setStatus(config); !equality.Semantic.DeepEqual(config.Status, stored.Status) {
		err = r.Client.Status().Update(ctx, config)
	}
	if apierrors.IsConflict(err) {
		// The write that won brings another pass.
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

func (r *Reconciler) setStatus(config *api.FunctionConfig) {
	status := &config.Status
	ready := metav1.Condition{
		Type: api.FunctionConfigReady, Status: metav1.ConditionFalse, ObservedGeneration: config.Generation,
	}
	switch _, err := r.Reader.rule(config.Spec); {
	case config.Namespace != r.Reader.Namespace:
		ready.Reason, ready.Message = api.FunctionConfigWrongNamespace,
			"a FunctionConfig counts only in the namespace "+r.Reader.Namespace
	case err != nil:
		ready.Reason, ready.Message = api.FunctionConfigInvalid, err.Error()
	case r.Runner:
		status.FunctionRunnerObservedGeneration = config.Generation
	default:
		ready.Status, ready.Reason = metav1.ConditionTrue, api.FunctionConfigApplied
		// One process is both.
		status.ControllerObservedGeneration, status.APIServerObservedGeneration = config.Generation, config.Generation
	}
	if !r.Runner {
		status.Error, status.ObservedGeneration = ready.Message, config.Generation
		meta.SetStatusCondition(&status.Conditions, ready)
		revision.SetStalled(&status.Conditions, ready, true)
	}
}
