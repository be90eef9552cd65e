// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// The manager runs Porch Operator: its reconcilers, its webhooks and its aggregated API.
package main

import (
	"fmt"
	"os"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/manager"
)

func main() {
	builtin.ServeWorker()
	if err := manager.Main(ctrl.SetupSignalHandler(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}
