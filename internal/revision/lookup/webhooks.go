// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/store"
)

const (
	// repositoriesByWebhook takes the name of a webhook's Secret, or anyWebhook, which no Secret can be named.
	repositoriesByWebhook = "webhook"
	anyWebhook            = "*"
)

// WebhookSecret returns the name of the Secret that proves a Repository's webhooks, or "" if it takes none.
func WebhookSecret(repository *configv1alpha1.Repository) string {
	if repository.Spec.Git == nil {
		return ""
	}
	return repository.Spec.Git.WebhookSecretRef.Name
}

func webhookKeys(repository *configv1alpha1.Repository) []string {
	if secret := WebhookSecret(repository); secret != "" {
		return []string{secret, anyWebhook}
	}
	return nil
}

// TakesWebhooks reports whether any Repository does.
func (l *Locator) TakesWebhooks(ctx context.Context) (bool, error) {
	var list configv1alpha1.RepositoryList
	err := l.Cache.List(ctx, &list, client.MatchingFields{repositoriesByWebhook: anyWebhook}, client.Limit(1),
		client.UnsafeDisableDeepCopy)
	return len(list.Items) > 0, err
}

// WebhookUsers returns the Repositories that a delivery for one of them concerns: those of its namespace that have the
// same Git repository and the same Secret, and are not suspended.
func (l *Locator) WebhookUsers(ctx context.Context, named *configv1alpha1.Repository) ([]client.ObjectKey, error) {
	var list configv1alpha1.RepositoryList
	err := l.Cache.List(ctx, &list, client.InNamespace(named.Namespace),
		client.MatchingFields{repositoriesByWebhook: WebhookSecret(named)}, client.UnsafeDisableDeepCopy)
	place := store.PlaceOf(named.Spec.Git.Repo)
	var users []client.ObjectKey
	for i := range list.Items {
		if other := &list.Items[i]; !other.Spec.Suspend && place.SameRepository(store.PlaceOf(other.Spec.Git.Repo)) {
			users = append(users, client.ObjectKeyFromObject(other))
		}
	}
	return users, err
}
