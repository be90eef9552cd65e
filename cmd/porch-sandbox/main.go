// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Command porch-sandbox runs Porch, a Kubernetes control plane and a Git server on this machine.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/internal/version"
)

const usage = `Usage: porch-sandbox [flags] [-- manager flags]

Runs Porch, a Kubernetes control plane and a Git server on loopback, until interrupted.
When all is ready it writes DIR/env. Source that file to use kubectl and git with it.

Flags:
`

func main() {
	sandbox.Reexec()
	options, err := parseFlags(os.Args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		return
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "porch-sandbox: %v\nRun porch-sandbox --help for usage.\n", err)
		os.Exit(2)
	}
	if err := run(options); err != nil {
		fmt.Fprintln(os.Stderr, "porch-sandbox:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) (sandbox.Options, error) {
	options := sandbox.Options{Log: os.Stderr}
	flags := pflag.NewFlagSet("porch-sandbox", pflag.ContinueOnError)
	flags.StringVar(&options.Dir, "dir", ".sandbox", "keep all state in `DIR`; a later start there resumes from it")
	flags.IntVar(&options.Replicas, "replicas", 1, "run `N` managers, with leader election if there are several")
	showVersion := flags.Bool("version", false, "print the version and exit")
	flags.Usage = func() { fmt.Print(usage, flags.FlagUsages()) }
	if err := flags.Parse(args); err != nil {
		return options, err
	}
	if *showVersion {
		fmt.Println(version.String())
		return options, pflag.ErrHelp
	}
	if flags.NArg() > 0 && flags.ArgsLenAtDash() != 0 {
		return options, fmt.Errorf("unexpected argument %q; flags for the manager go after --", flags.Arg(0))
	}
	if options.Replicas < 1 {
		return options, errors.New("--replicas must be at least 1")
	}
	options.ManagerArgs = flags.Args()
	return options, nil
}

func run(options sandbox.Options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s, err := sandbox.Start(ctx, options)
	if ctx.Err() != nil && err != nil {
		return nil // Being told to stop is no failure, even halfway through the start.
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Ctrl-C stops the sandbox and keeps its state.")
	select {
	case <-ctx.Done():
	case <-s.Done():
	}
	fmt.Fprintln(os.Stderr, "Stopping")
	return s.Stop()
}
