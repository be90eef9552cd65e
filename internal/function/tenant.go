// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package function

import "context"

type tenantKey struct{}

// WithTenant says which namespace a render is for. Pods and cached results are never shared between namespaces.
func WithTenant(ctx context.Context, namespace string) context.Context {
	return context.WithValue(ctx, tenantKey{}, namespace)
}

// Tenant returns what WithTenant was given, or nothing.
func Tenant(ctx context.Context) string {
	namespace, _ := ctx.Value(tenantKey{}).(string)
	return namespace
}
