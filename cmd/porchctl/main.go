// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Command porchctl manages Porch's repositories and package revisions. As kubectl-porch, it is a kubectl plugin.
package main

import (
	"os"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // For a kubeconfig with an OIDC provider.

	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/porchctl"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

func main() {
	builtin.ServeWorker()
	out := terminal.New(os.Stdin, os.Stdout, os.Stderr)
	if err := porchctl.Run(out, os.Args); err != nil {
		out.Fail(err)
		os.Exit(1)
	}
}
