// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"errors"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// generateKustomization changes no resource. The renderer writes the file, once every function has run.
func generateKustomization(_ context.Context, in *invocation) error {
	if in.hasConfig() && (!in.hasConfigMap() || len(yamldoc.ToMap(yamldoc.Get(in.config, "data"))) > 0) {
		return errors.New("the function takes no config; to leave a resource out, mark it as local config")
	}
	return nil
}
