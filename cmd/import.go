// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"os"

	"github.com/porch-operator/porch/internal/v1alpha1compat/upstreamdb"
)

func init() {
	commands[upstreamdb.CommandName] = func(ctx context.Context, args []string) error {
		return upstreamdb.Main(ctx, args, os.Getenv, os.Stdout)
	}
}
