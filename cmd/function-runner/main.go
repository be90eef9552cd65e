// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// function-runner serves KRM functions over gRPC. It is "manager function-runner" as a program of its own.
package main

import (
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/manager/functionrunner"
)

func main() {
	builtin.ServeWorker()
	if err := functionrunner.Main(signals.SetupSignalHandler(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}
