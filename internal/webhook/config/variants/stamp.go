// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package variants records who changes the spec of a PackageVariant or a PackageVariantSet.
package variants

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/revision"
)

// +kubebuilder:webhook:path=/mutate-config-porch-kpt-dev-variants,mutating=true,failurePolicy=fail,sideEffects=None,reinvocationPolicy=IfNeeded,groups=config.porch.kpt.dev,resources=packagevariants;packagevariantsets,verbs=create;update,versions=v1alpha1;v1alpha2,name=mvariants.porch.kpt.dev,admissionReviewVersions=v1

// SetupWebhookWithManager registers the webhook. Operator is the user name of the manager itself.
func SetupWebhookWithManager(mgr ctrl.Manager, operator string) {
	mgr.GetWebhookServer().Register("/mutate-config-porch-kpt-dev-variants",
		&admission.Webhook{Handler: stamper{operator: operator}})
}

type stamper struct{ operator string }

// eitherKind is what the stamp needs of a variant or a set.
type eitherKind struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              any `json:"spec"`
}

// content leaves out a set's rollout. Whoever pauses that, or changes its waves, writes nothing into a package.
func (e eitherKind) content() any {
	spec, ok := e.Spec.(map[string]any)
	if !ok {
		return e.Spec
	}
	spec = maps.Clone(spec)
	delete(spec, "rollout")
	return spec
}

// Handle implements admission.Handler.
func (s stamper) Handle(_ context.Context, req admission.Request) admission.Response {
	var old, object eitherKind
	err := json.Unmarshal(req.Object.Raw, &object)
	if req.Operation == admissionv1.Update {
		err = errors.Join(err, json.Unmarshal(req.OldObject.Raw, &old))
	}
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	editors := revision.SpecEditorsOf(&old)
	if !equality.Semantic.DeepEqual(old.content(), object.content()) {
		users := []string{req.UserInfo.Username}
		if req.UserInfo.Username == s.operator {
			users = revision.OnBehalfOf(object.Annotations)
		}
		for _, user := range users {
			editors[user] = old.Generation + 1
		}
	}
	before, beforeErr := json.Marshal(object)
	stamp, stampErr := json.Marshal(editors)
	if delete(object.Annotations, configv1alpha1.EditedByAnnotation); len(editors) > 0 {
		metav1.SetMetaDataAnnotation(&object.ObjectMeta, configv1alpha1.EditedByAnnotation, string(stamp))
	}
	after, afterErr := json.Marshal(object)
	if err := errors.Join(beforeErr, stampErr, afterErr); err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(before, after)
}
