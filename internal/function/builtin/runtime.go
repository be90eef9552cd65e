// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package builtin runs the common functions of kpt's catalog without a container.
package builtin

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/worker"
)

// Options configure the runtime.
type Options struct {
	// DefaultImagePrefix completes an image name that has no slash. Empty means the catalog's.
	DefaultImagePrefix string
	// Pool runs scripts. Nil means a pool with the default limits.
	Pool *worker.Pool
}

// ServeWorker must be the first call of every main and TestMain whose process runs functions.
// It returns at once, unless this process was started as a worker. Then it does the job and exits.
func ServeWorker() {
	worker.Main(map[string]worker.Job{})
}

type runtime struct{ prefix string }

// New returns the runtime of the builtin functions. It is safe for concurrent use.
func New(options Options) function.Runtime {
	return &runtime{prefix: strings.TrimSuffix(cmp.Or(options.DefaultImagePrefix, function.DefaultImagePrefix), "/")}
}

func (r *runtime) Run(_ context.Context, call function.Call) (function.Output, error) {
	return function.Output{Image: call.Image}, fmt.Errorf("%w: %s", function.ErrUnknownImage, call.Image)
}
