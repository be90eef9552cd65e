// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/render"
)

// Preview renders files, and stores nothing.
func (e *Engine) Preview(ctx context.Context, files content.Files) (render.Rendering, error) {
	return e.runPipeline(ctx, files, false)
}
