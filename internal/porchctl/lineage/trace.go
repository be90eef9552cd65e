// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lineage

import (
	"context"
	"strings"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/revision/apis"
)

// Trace finds a revision's origin. The index covers the upstream's package, and may lack others.
func Trace(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (*Index, Origin, error) {
	// The lock's directory is the upstream's name, unless kpt wrote it. So a script that upgrades a fleet need not list
	// the namespace for each package.
	revisions, err := c.ListBoth(ctx, apis.InPackage(rev.Repository, rev.Package))
	if name := strings.Trim(rev.UpstreamLock.Directory, "/"); err == nil && name != "" {
		var namesakes []*cluster.Revision
		namesakes, err = c.ListBoth(ctx, cluster.InPackagesNamed(name))
		for _, other := range namesakes {
			if other.PackageKey() != rev.PackageKey() {
				revisions = append(revisions, other)
			}
		}
	}
	if err != nil {
		return nil, Origin{}, err
	}
	index := New(revisions)
	origin, err := index.Origin(rev)
	if err == nil {
		return index, origin, nil
	}
	if index, err = Load(ctx, c); err != nil {
		return nil, Origin{}, err
	}
	origin, err = index.Origin(rev)
	return index, origin, err
}

// Load indexes the whole namespace.
func Load(ctx context.Context, c *cluster.Client) (*Index, error) {
	revisions, err := c.ListBoth(ctx)
	index := New(revisions)
	index.moves.read(ctx, c)
	return index, err
}

// LoadEach indexes each namespace that the client covers and that has revisions, in order.
func LoadEach(ctx context.Context, c *cluster.Client) ([]*Index, error) {
	revisions, err := c.ListBoth(ctx)
	indexes := ByNamespace(revisions)
	for _, index := range indexes {
		index.moves.read(ctx, c.In(index.Revisions[0].Namespace))
	}
	return indexes, err
}

// ByNamespace indexes revisions that are in the order of their namespaces.
func ByNamespace(revisions []*cluster.Revision) (indexes []*Index) {
	for len(revisions) > 0 {
		end := 1
		for end < len(revisions) && revisions[end].Namespace == revisions[0].Namespace {
			end++
		}
		indexes, revisions = append(indexes, New(revisions[:end:end])), revisions[end:]
	}
	return indexes
}
