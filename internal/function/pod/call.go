// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package pod

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/binary"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/wrapper"
)

const (
	// connectTimeout is how long the wrapper of a running pod may take to answer.
	connectTimeout = 30 * time.Second
	// reportTimeout is how long the kubelet gets to say why a connection broke, and a wrapper to report a timeout.
	reportTimeout = 15 * time.Second
)

// lostError means that a pod is of no more use, and that another may do better.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// Evaluate implements evaluator.Evaluator.
func (p *pool) Evaluate(ctx context.Context, request evaluator.Request) (evaluator.Response, error) {
	key, err := p.Key(ctx)
	if err != nil {
		return evaluator.Response{}, err
	}
	if err := p.awaitWatch(ctx); err != nil {
		return evaluator.Response{}, function.Unavailable(err)
	}
	name, leave, err := p.enter(ctx, p.names(key))
	if err != nil {
		return evaluator.Response{}, err
	}
	defer leave()
	c := &call{pool: p, name: name}
	c.caller, c.server = key.Identities(name)

	var cause error
	for range p.Retries + 1 {
		response, err := c.attempt(ctx, request)
		if _, lost := errors.AsType[lostError](err); !lost || ctx.Err() != nil {
			return response, err
		}
		// Another caller may have deleted the pod for a cause that this one saw before.
		if cause == nil || !errors.Is(err, errDeleted) {
			cause = err
		}
	}
	return evaluator.Response{}, fmt.Errorf("%w (pod %s/%s, %d attempts)", cause, p.Namespace, name, p.Retries+1)
}

func (r *Runtime) awaitWatch(ctx context.Context) error {
	synced := func(context.Context) (bool, error) { return r.informer.HasSynced(), nil }
	if err := wait.PollUntilContextTimeout(ctx, tick, connectTimeout, true, synced); err != nil {
		return fmt.Errorf("the pods in the namespace %s cannot be listed; check the operator's Role there: %w",
			r.Namespace, err)
	}
	return nil
}

// call is one request, and the place that it has in a pod.
type call struct {
	*pool
	name           string
	caller, server evaluator.Identity
	renewed        time.Time
}

func (c *call) attempt(ctx context.Context, request evaluator.Request) (response evaluator.Response, err error) {
	pod, err := c.start(ctx)
	if err == nil {
		response, err = c.supervise(ctx, pod, request)
	}
	if _, lost := errors.AsType[lostError](err); lost && ctx.Err() == nil {
		c.discard(ctx, pod)
	}
	return response, err
}

// supervise keeps the pod's lease during the run, and ends the run if the pod ends.
func (c *call) supervise(ctx context.Context, pod *corev1.Pod, request evaluator.Request) (evaluator.Response, error) {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watching.Go(func() {
		stop(wait.PollUntilContextCancel(ctx, tick, false, func(ctx context.Context) (bool, error) {
			now := c.find(c.name)
			if now == nil || now.UID != pod.UID {
				return false, errDeleted
			}
			c.renew(ctx, now)
			return false, fault(now)
		}))
	})

	response, err := c.run(ctx, pod, request)
	if errors.Is(err, evaluator.ErrUnreachable) {
		select {
		case <-ctx.Done():
		case <-time.After(reportTimeout):
			return response, lostError{function.Unavailable(err)}
		}
	}
	if err != nil && ctx.Err() != nil {
		return response, context.Cause(ctx)
	}
	return response, err
}

func (c *call) run(ctx context.Context, pod *corev1.Pod, request evaluator.Request) (evaluator.Response, error) {
	creds, err := c.caller.Credentials()
	if err != nil {
		return evaluator.Response{}, err
	}
	if c.UpstreamWrapper {
		creds = insecure.NewCredentials()
	}
	client, err := evaluator.NewClient(net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(wrapper.Port)),
		creds, c.MaxBytes)
	if err != nil {
		return evaluator.Response{}, err
	}
	defer func() { _ = client.Close() }()
	var refusal error
	if wait.PollUntilContextTimeout(ctx, tick, connectTimeout, true, func(ctx context.Context) (bool, error) {
		refusal = client.Check(ctx)
		return refusal == nil, nil
	}) != nil {
		return evaluator.Response{}, lostError{
			function.Unavailable(fmt.Errorf("the pod runs, but cannot be reached: %w", refusal)),
		}
	}

	ctx, cancel := context.WithTimeout(ctx, request.Timeout+reportTimeout)
	defer cancel()
	response, err := client.Evaluate(ctx, request)
	if errors.Is(err, context.DeadlineExceeded) {
		err = binary.TimeoutError(request.Timeout)
	}
	return response, err
}
