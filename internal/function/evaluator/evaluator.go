// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package evaluator is the interface of functions that run outside the process, and its gRPC form.
package evaluator

import (
	"context"
	"time"

	"github.com/porch-operator/porch/internal/function"
)

// Evaluator runs functions on encoded ResourceLists.
type Evaluator interface {
	// Evaluate returns an error only if the function could not run to its end. The Log may be set even then.
	Evaluate(ctx context.Context, request Request) (Response, error)
}

// Request is one run of a function.
type Request struct {
	Image        function.Image
	ResourceList []byte
	// Tenant is empty for a caller that speaks only upstream's protocol.
	Tenant string
	// ExecPath names the function's program, if the caller knows of one.
	ExecPath     string
	SkipBuiltins bool
	// Timeout bounds the run, and not the wait for a pod.
	Timeout time.Duration
}

// Response is what a function wrote.
type Response struct {
	// Image is the reference that ran, if it differs from the request's.
	Image             string
	ResourceList, Log []byte
	ExitCode          int
}

// Resolved is a function that has been found, and is ready to run.
type Resolved struct {
	Evaluator
	Image function.Image
	// Fingerprint changes with anything but the input that may change the output.
	Fingerprint string
}
