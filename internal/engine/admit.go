// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/memory"
)

// parsing waits for the memory to work on packages as YAML.
func parsing(ctx context.Context, packages ...content.Files) (_ context.Context, done func(), _ error) {
	sizes := make([]int64, len(packages))
	for i, files := range packages {
		sizes[i] = files.Size()
	}
	return memory.Parse(ctx, sizes...)
}

// rendering is parsing for work that runs functions, and so needs a slot as well.
func (e *Engine) rendering(ctx context.Context, packages ...content.Files) (_ context.Context, done func(), _ error) {
	ctx, parsed, err := parsing(ctx, packages...)
	if err != nil {
		return nil, nil, err
	}
	ctx, release, err := e.renders.Acquire(ctx)
	if err != nil {
		parsed()
		return nil, nil, err
	}
	return ctx, func() {
		release()
		parsed()
	}, nil
}
