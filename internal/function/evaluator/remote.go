// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package evaluator

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/porch-operator/porch/internal/function"
)

const (
	// RunnerName is the name from which a function runner's identities are derived.
	RunnerName = "function-runner"
	retryDelay = time.Second
)

// Remote is a function runner, or one of upstream's servers. Each call has a connection of its own, so that calls
// spread over the replicas behind a Service.
type Remote struct {
	Address string
	// Key is nil for plaintext.
	Key      KeySource
	MaxBytes int
	// Retries is how often a call is repeated when its connection fails.
	Retries int
	// Patience is what the server gets on top of a request's timeout, to start a pod.
	Patience time.Duration
}

// Evaluate implements Evaluator.
func (r Remote) Evaluate(ctx context.Context, request Request) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, request.Timeout+r.Patience)
	defer cancel()
	var response Response
	var err error
	// The last attempt's error says more than the one that ends the wait. gRPC's own retries are not used, since
	// they stop at five and repeat no call whose answer has begun.
	backoff := wait.Backoff{Duration: retryDelay, Steps: r.Retries + 1}
	stopped := wait.ExponentialBackoffWithContext(ctx, backoff, func(ctx context.Context) (bool, error) {
		response, err = r.attempt(ctx, request)
		return !errors.Is(err, ErrUnreachable), nil
	})
	// A runner reports a function's own timeout, so at this deadline it has not answered at all.
	if errors.Is(err, ErrUnreachable) || (r.Key != nil && errors.Is(err, context.DeadlineExceeded)) {
		return response, function.Unavailable(err)
	}
	return response, cmp.Or(err, stopped)
}

func (r Remote) attempt(ctx context.Context, request Request) (Response, error) {
	creds, err := r.credentials(ctx)
	if err != nil {
		return Response{}, err
	}
	client, err := NewClient(r.Address, creds, r.MaxBytes)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = client.Close() }()
	return client.Evaluate(ctx, request)
}

func (r Remote) credentials(ctx context.Context) (credentials.TransportCredentials, error) {
	if r.Key == nil {
		return insecure.NewCredentials(), nil
	}
	key, err := r.Key(ctx)
	if err != nil {
		return nil, function.Unavailable(err)
	}
	caller, _ := key.Identities(RunnerName)
	return caller.Credentials()
}
