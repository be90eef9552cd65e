// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

// AwaitSet follows a set until waitsFor returns "".
func (c *Client) AwaitSet(
	ctx context.Context, set *configv1alpha2.PackageVariantSet, waitsFor func(*configv1alpha2.PackageVariantSet) string,
) (*configv1alpha2.PackageVariantSet, error) {
	return await(ctx, c, set, &configv1alpha2.PackageVariantSetList{}, waitsFor)
}
