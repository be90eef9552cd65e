// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package v1alpha1 holds the admission rules of Repository that CEL cannot express.
package v1alpha1

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// +kubebuilder:webhook:path=/validate-config-porch-kpt-dev-v1alpha1-repository,mutating=false,failurePolicy=fail,sideEffects=None,groups=config.porch.kpt.dev,resources=repositories,verbs=create;update;delete,versions=v1alpha1,name=vrepository.porch.kpt.dev,admissionReviewVersions=v1

// SetupRepositoryWebhookWithManager registers the webhook.
func SetupRepositoryWebhookWithManager(mgr ctrl.Manager, locator *lookup.Locator) error {
	return ctrl.NewWebhookManagedBy(mgr, &configv1alpha1.Repository{}).
		WithValidator(&validator{locator, mgr.GetRESTMapper()}).Complete()
}

type validator struct {
	locator *lookup.Locator
	mapper  meta.RESTMapper
}

func (v *validator) ValidateCreate(ctx context.Context, object *configv1alpha1.Repository) (admission.Warnings, error) {
	return v.ValidateUpdate(ctx, &configv1alpha1.Repository{}, object)
}

// ValidateUpdate looks only at what changes, so that an object from before a rule keeps working.
func (v *validator) ValidateUpdate(
	ctx context.Context, old, object *configv1alpha1.Repository,
) (admission.Warnings, error) {
	if err := checkURLs(old, object); err != nil {
		return nil, err
	}
	if err := v.checkHealth(ctx, old, object); err != nil {
		return nil, err
	}
	if change := loosening(old, object); change != "" {
		if err := v.checkPolicyRight(ctx, "update", object, change); err != nil {
			return nil, err
		}
	}
	before, git := old.Spec.Git, object.Spec.Git
	if git == nil {
		return nil, nil
	}
	moved := before == nil || store.PlaceOf(before.Repo) != store.PlaceOf(git.Repo)
	if moved {
		if err := v.checkLocation(ctx, object); err != nil {
			return nil, err
		}
	}
	if moved {
		before = &configv1alpha1.GitRepository{}
	}
	if err := v.checkSecrets(ctx, object.Namespace, before, git); err != nil {
		return nil, err
	}
	if hasPolicy(object) && !hasPolicy(old) {
		return v.warnOfOpenTwins(ctx, object)
	}
	return nil, nil
}

// ValidateDelete passes Kubernetes' garbage collector and namespace controller, which may delete everything.
func (v *validator) ValidateDelete(ctx context.Context, object *configv1alpha1.Repository) (admission.Warnings, error) {
	if !hasPolicy(object) || !object.DeletionTimestamp.IsZero() {
		return nil, nil
	}
	return nil, v.checkPolicyRight(ctx, "delete", object, "deleting a Repository that has an approval policy")
}

// checkSecrets covers each new use of a Secret. A signature and a webhook's secret count as going to the Git host.
func (v *validator) checkSecrets(
	ctx context.Context, namespace string, before, git *configv1alpha1.GitRepository,
) error {
	req, err := admission.RequestFromContext(ctx)
	if err != nil {
		return err
	}
	mayGet, known := v.locator.AskCluster(req.UserInfo, namespace), secretUses(before)
	for i, use := range secretUses(git) {
		if use.Secret == known[i].Secret && store.PlaceOf(use.URL) == store.PlaceOf(known[i].URL) {
			continue
		}
		if err := v.locator.CheckSecretUse(ctx, namespace, use.SecretUse, mayGet); err != nil {
			return fmt.Errorf("spec.git.%s: %w", use.field, err)
		}
	}
	return nil
}

type secretUse struct {
	field string
	lookup.SecretUse
}

// secretUses always has the same fields, in the same order.
func secretUses(git *configv1alpha1.GitRepository) []secretUse {
	use := func(field string, secret configv1alpha1.SecretRef, url string) secretUse {
		return secretUse{field, lookup.SecretUse{Secret: secret.Name, URL: url}}
	}
	// Unless it is named, the API is on the Git host, or on one that the host's maker keeps for it.
	api := secretUse{field: "apiURL"}
	if git.APIURL != "" {
		api = use(api.field, git.SecretRef, git.APIURL)
	}
	return []secretUse{
		use("secretRef", git.SecretRef, git.Repo), api, use("signingSecretRef", git.SigningSecretRef, git.Repo),
		use("webhookSecretRef", git.WebhookSecretRef, git.Repo),
	}
}
