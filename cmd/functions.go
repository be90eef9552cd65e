// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"github.com/porch-operator/porch/internal/function/wrapper"
	"github.com/porch-operator/porch/internal/runner"
)

func init() {
	commands["function-runner"] = runner.Main
	commands[wrapper.InstallCommand] = wrapper.Install
	commands[wrapper.ServeCommand] = wrapper.Serve
}
