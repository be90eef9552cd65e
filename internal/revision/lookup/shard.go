// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

// Owns reports whether this shard reconciles the Repository and its revisions. Any shard may read them.
func (l *Locator) Owns(repository *configv1alpha1.Repository) bool {
	return repository.Labels[configv1alpha1.ShardLabel] == l.Shard
}

// OwnsNamed is Owns for a Repository that may not exist. What a deleted one leaves behind is the default shard's.
func (l *Locator) OwnsNamed(ctx context.Context, namespace, name string) (bool, error) {
	key, repository := client.ObjectKey{Namespace: namespace, Name: name}, &configv1alpha1.Repository{}
	err := l.Cache.Get(ctx, key, repository, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		err = l.Live.Get(ctx, key, repository)
	}
	return l.Owns(repository), client.IgnoreNotFound(err)
}
