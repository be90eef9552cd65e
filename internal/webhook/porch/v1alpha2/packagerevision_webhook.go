// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package v1alpha2 holds the admission rules of PackageRevision that CEL cannot express.
package v1alpha2

import (
	"encoding/json"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// Options configure the webhooks.
type Options struct {
	Locator             *lookup.Locator
	AllowUnreadyPublish bool
	// AllowDirectPublication lets a Draft become Published in one update.
	AllowDirectPublication bool
}

// +kubebuilder:webhook:path=/mutate-porch-kpt-dev-v1alpha2-packagerevision,mutating=true,failurePolicy=fail,sideEffects=None,reinvocationPolicy=IfNeeded,groups=porch.kpt.dev,resources=packagerevisions,verbs=create;update,versions=v1alpha2,name=mpackagerevision.porch.kpt.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-porch-kpt-dev-v1alpha2-packagerevision,mutating=false,failurePolicy=fail,sideEffects=NoneOnDryRun,groups=porch.kpt.dev,resources=packagerevisions,verbs=create;update;delete,versions=v1alpha2,name=vpackagerevision.porch.kpt.dev,admissionReviewVersions=v1

// SetupPackageRevisionWebhookWithManager registers both webhooks.
func SetupPackageRevisionWebhookWithManager(mgr ctrl.Manager, options Options) error {
	mgr.GetWebhookServer().Register("/mutate-porch-kpt-dev-v1alpha2-packagerevision", &admission.Webhook{
		Handler: &stamper{Options: options, decoder: admission.NewDecoder(mgr.GetScheme())},
	})
	return ctrl.NewWebhookManagedBy(mgr, &porchv1alpha2.PackageRevision{}).
		WithValidator(&validator{Options: options, client: mgr.GetClient()}).
		Complete()
}

// fromOperator reports whether a request is the operator's own, which follows Git and so is not bound by the rules
// for users. The field manager tells it from a person who runs the manager with their own kubeconfig.
func (o Options) fromOperator(req admission.Request) bool {
	if req.UserInfo.Username != o.Locator.Access.Operator {
		return false
	}
	var options metav1.UpdateOptions
	return req.Operation == admissionv1.Delete ||
		(json.Unmarshal(req.Options.Raw, &options) == nil && options.FieldManager == revision.FieldManager)
}
