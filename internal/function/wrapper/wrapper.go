// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package wrapper is the first process of a function's pod. It runs the image's entrypoint once for each request.
package wrapper

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"

	"github.com/porch-operator/porch/internal/function/binary"
	"github.com/porch-operator/porch/internal/function/evaluator"
)

// What a pod's spec must say.
const (
	ServeCommand   = "wrapper-server"
	InstallCommand = "install-wrapper"
	// IdentityVariable holds the server's end of the connection, which is of use for this pod only.
	IdentityVariable = "PORCH_WRAPPER_IDENTITY"
	Port             = 9446
)

// Install copies this program to the path that is its argument, since its image has no cp.
func Install(_ context.Context, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("usage: %s PATH", InstallCommand)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	from, err := os.Open(self)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := os.Create(args[0])
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	// The function may run as another user.
	return errors.Join(err, to.Chmod(0o755), to.Close())
}

// Serve runs until the context ends. The arguments after the flags are the function's command.
func Serve(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet(ServeCommand, flag.ContinueOnError)
	host := flags.String("bind-address", "", "IP address to listen on. By default, all.")
	port := flags.Int("port", Port, "Port to listen on.")
	maxBytes := flags.Int("max-request-body-size", 6<<20, "Size of the function's input, and of its output.")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return fmt.Errorf("usage: %s [flags] -- COMMAND [ARGUMENT...]", ServeCommand)
	}
	identity, err := evaluator.ParseIdentity(os.Getenv(IdentityVariable))
	if err != nil {
		return fmt.Errorf("%s: %w", IdentityVariable, err)
	}
	creds, err := identity.Credentials()
	if err := errors.Join(err, os.Unsetenv(IdentityVariable)); err != nil {
		return err
	}
	program := binary.Program{Command: flags.Args(), MaxOutputBytes: *maxBytes}
	server := evaluator.NewServer(program, evaluator.ServerOptions{Credentials: creds, MaxBytes: *maxBytes})
	// A pod that is going breaks its calls at once, so that they are retried in the next.
	defer context.AfterFunc(ctx, server.Stop)()
	return evaluator.Serve(context.WithoutCancel(ctx), server, net.JoinHostPort(*host, strconv.Itoa(*port)))
}
