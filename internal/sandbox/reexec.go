// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/manager"
)

// managerVariable is set for a copy of this program that is to be a manager.
const managerVariable = "PORCH_SANDBOX_MANAGER"

// reexecCalled guards against a program that would start sandboxes without end in place of a manager.
var reexecCalled bool

// Reexec must be the first call in main or TestMain. If this process was started as a worker or
// as a manager, it serves as one and exits. Otherwise it returns.
func Reexec() {
	builtin.ServeWorker()
	if os.Getenv(managerVariable) == "" {
		reexecCalled = true
		return
	}
	if err := manager.Main(signals.SetupSignalHandler(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
