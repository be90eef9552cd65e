// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package v1alpha1 holds the admission rules of Repository that CEL cannot express.
package v1alpha1

import (
	"context"
	"fmt"
	"strings"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/store"
)

// +kubebuilder:webhook:path=/validate-config-porch-kpt-dev-v1alpha1-repository,mutating=false,failurePolicy=fail,sideEffects=None,groups=config.porch.kpt.dev,resources=repositories,verbs=create;update,versions=v1alpha1,name=vrepository.porch.kpt.dev,admissionReviewVersions=v1

// SetupRepositoryWebhookWithManager registers the webhook.
func SetupRepositoryWebhookWithManager(mgr ctrl.Manager) error {
	return ctrl.NewWebhookManagedBy(mgr, &configv1alpha1.Repository{}).
		WithValidator(&repositoryValidator{live: mgr.GetAPIReader()}).
		Complete()
}

// repositoryValidator keeps two Repositories of a namespace from claiming the same packages.
type repositoryValidator struct {
	// live, because the two often come from one file, a few milliseconds apart.
	live client.Reader
}

func (v *repositoryValidator) ValidateCreate(ctx context.Context, repository *configv1alpha1.Repository) (admission.Warnings, error) {
	git := repository.Spec.Git
	if git == nil {
		return nil, nil
	}
	var others configv1alpha1.RepositoryList
	if err := v.live.List(ctx, &others, client.InNamespace(repository.Namespace), client.MatchingFields{"spec.git.repo": git.Repo}); err != nil {
		return nil, fmt.Errorf("looking for conflicting repositories: %w", err)
	}
	for i := range others.Items {
		if other := &others.Items[i]; other.Name != repository.Name && other.DeletionTimestamp.IsZero() && overlap(git, other.Spec.Git) {
			return nil, conflictError{client.ObjectKeyFromObject(other)}
		}
	}
	if store.RedactURL(git.Repo) != git.Repo {
		return admission.Warnings{"spec.git.repo holds credentials, which everyone who can read this Repository will see; use spec.git.secretRef"}, nil
	}
	return nil, nil
}

func (v *repositoryValidator) ValidateUpdate(ctx context.Context, old, repository *configv1alpha1.Repository) (admission.Warnings, error) {
	if old.Spec.Git != nil {
		// The location is immutable, and has been checked.
		return nil, nil
	}
	return v.ValidateCreate(ctx, repository)
}

func (v *repositoryValidator) ValidateDelete(context.Context, *configv1alpha1.Repository) (admission.Warnings, error) {
	return nil, nil
}

type conflictError struct{ other client.ObjectKey }

func (e conflictError) Error() string {
	return fmt.Sprintf("Repository conflict with existing repository: %s has the same URL and branch, and an overlapping directory", e.other)
}

func overlap(a, b *configv1alpha1.GitRepository) bool {
	if b == nil || a.Branch != b.Branch {
		return false
	}
	prefix := func(directory string) string { return strings.TrimLeft(strings.Trim(directory, "/")+"/", "/") }
	first, second := prefix(a.Directory), prefix(b.Directory)
	return strings.HasPrefix(first, second) || strings.HasPrefix(second, first)
}
