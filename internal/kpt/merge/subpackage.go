// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"context"
	"fmt"
	"path"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
)

// UpgradeSubpackage is Upgrade for the subpackage in dir, which takes the place of o.Local.
// It returns the whole parent, and conflicts with the parent's paths.
func UpgradeSubpackage(
	ctx context.Context, r render.Renderer, parent content.Files, dir string, o Options,
) (content.Files, []Conflict, error) {
	if _, err := kpt.SubpackageName(dir); err != nil {
		return nil, nil, err
	}
	if !krm.LayoutOf(parent).IsPackage(dir) {
		return nil, nil, fmt.Errorf("subpackage %q not found in package", dir)
	}
	o.Base, o.Upstream, o.Local = kptfile.WithoutStatus(o.Base), kptfile.WithoutStatus(o.Upstream), parent.Sub(dir)
	o.Deployment = false // Only a root package gets its own context.
	files, conflicts, err := upgrade(o, func(probe content.Files) (content.Files, error) {
		// The pipelines around a subpackage change it too.
		rendered, failure := r.Probe(ctx, krm.Graft(parent, dir, probe))
		return rendered.Sub(dir), failure
	})
	for i := range conflicts {
		conflicts[i].File = path.Join(dir, conflicts[i].File)
	}
	if err != nil {
		err = fmt.Errorf("subpackage %q: %w", dir, err)
	}
	return checked(ctx, r, krm.Graft(parent, dir, files), conflicts, err)
}
