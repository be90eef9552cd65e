// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build !linux

package binary

import "os/exec"

// run has no memory limit here.
func run(cmd *exec.Cmd, _ int64) error { return cmd.Run() }
