// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package function

import (
	"context"

	"github.com/porch-operator/porch/internal/subprocess/turns"
)

// WithTenant says which namespace a render is for. Namespaces take turns at slots and workers, and never share pods
// or cached results.
func WithTenant(ctx context.Context, namespace string) context.Context {
	return turns.For(ctx, namespace)
}

// Tenant returns what WithTenant was given, or nothing.
func Tenant(ctx context.Context) string { return turns.Namespace(ctx) }
