// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/engine"
)

// deleted tells when a Repository is going or gone.
func (l *Locator) deleted(repository *configv1alpha1.Repository) engine.Probe {
	key, uid := client.ObjectKeyFromObject(repository), repository.UID
	goneFrom := func(ctx context.Context, reader client.Reader) bool {
		now := &configv1alpha1.Repository{}
		err := reader.Get(ctx, key, now)
		return apierrors.IsNotFound(err) || err == nil && (now.UID != uid || !now.DeletionTimestamp.IsZero())
	}
	// The cache may not have a new one yet.
	return func(ctx context.Context) bool { return goneFrom(ctx, l.Cache) && goneFrom(ctx, l.Live) }
}
