// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// The C library's resolver cannot work in an image that holds only this program.
//go:debug netdns=go

// The manager runs Porch Operator: its reconcilers, its webhooks and its aggregated API.
package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	_ "time/tzdata" // A sync schedule may name a time zone, and the image has none.

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/manager"
	"github.com/porch-operator/porch/internal/version"
)

// commands run in place of the operator. Each gets the arguments after its name, and adds itself from its own file.
var commands = map[string]func(ctx context.Context, args []string) error{
	"version": func(context.Context, []string) error {
		_, err := fmt.Println(version.String())
		return err
	},
}

func main() {
	builtin.ServeWorker()
	if err := run(ctrl.SetupSignalHandler(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return manager.Main(ctx, args)
	}
	command, ok := commands[args[0]]
	if !ok {
		return fmt.Errorf("unknown command %q; use %s, or only flags to run the operator",
			args[0], strings.Join(slices.Sorted(maps.Keys(commands)), ", "))
	}
	return command(ctx, args[1:])
}
