// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package session

import (
	"context"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
)

// Sets offers the names of PackageVariantSets.
func (s *Session) Sets() cobra.CompletionFunc {
	return s.complete(func(ctx context.Context, c *cluster.Client) ([]string, error) {
		var list configv1alpha2.PackageVariantSetList
		err := c.Kube.List(ctx, &list, client.InNamespace(c.Namespace))
		return collect(list.Items, func(set configv1alpha2.PackageVariantSet) string { return set.Name }), err
	})
}
