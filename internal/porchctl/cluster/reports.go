// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
)

// report reads a subresource of a revision's files.
func (c *Client) report(ctx context.Context, name, subresource string, into client.Object) error {
	files := &porchv1alpha1.PackageRevisionResources{}
	files.Namespace, files.Name = c.Namespace, name
	return c.Kube.SubResource(subresource).Get(ctx, files, into)
}

// Log returns who did what to a revision, oldest first.
func (c *Client) Log(ctx context.Context, name string) ([]porchv1alpha1.LogEntry, error) {
	log := &porchv1alpha1.PackageRevisionLog{}
	err := c.report(ctx, name, porchv1alpha1.LogSubresource, log)
	return log.Entries, err
}

// Charts asks the server for the newer versions of a revision's Helm charts.
func (c *Client) Charts(ctx context.Context, name string) ([]porchv1alpha1.ChartVersions, error) {
	charts := &porchv1alpha1.PackageRevisionCharts{}
	err := c.report(ctx, name, porchv1alpha1.ChartsSubresource, charts)
	return charts.Charts, err
}
