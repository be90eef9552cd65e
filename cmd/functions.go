// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"github.com/porch-operator/porch/internal/function/wrapper"
	"github.com/porch-operator/porch/internal/manager/functionrunner"
)

func init() {
	commands["function-runner"] = functionrunner.Main
	commands[wrapper.InstallCommand] = wrapper.Install
	commands[wrapper.ServeCommand] = wrapper.Serve
}
