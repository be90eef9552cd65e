// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
)

// Preview renders files, and stores nothing.
func (e *Engine) Preview(ctx context.Context, files content.Files) (render.Rendering, error) {
	return e.runPipeline(ctx, files, false)
}

// RendersTo reports whether files, in that repository, are known to render to the given content.
func (e *Engine) RendersTo(ctx context.Context, repo Repository, files, want content.Files) bool {
	if e.checkContent(files) != nil {
		return false
	}
	rendering, err := e.runPipeline(function.WithTenant(ctx, repo.ID.Namespace), files, repo.Deployment)
	return err == nil && rendering.Failure == nil && kptfile.SameButStatus(rendering.Files, want)
}
