// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package detach keeps slow work from occupying a controller's workers.
//
// A reconcile that waits for a silent Git server, or for a script that loops, is left to finish in the background.
// Each group of objects has its own allowance of such reconciles, so a bad repository delays only itself.
package detach

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Queue is a controller's work queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Options configure a Reconciler.
type Options struct {
	// Group names the dependency that a request may hang on.
	Group func(context.Context, reconcile.Request) string
	// Patience is how long a worker waits for a reconcile.
	Patience time.Duration
	// PerGroup bounds the reconciles of one group in the background.
	PerGroup int
	// Backoff delays the retry of a reconcile that fails in the background.
	Backoff workqueue.TypedRateLimiter[reconcile.Request]
}

// Reconciler wraps another. It must also be a source of its controller, to learn of the queue.
type Reconciler struct {
	inner   reconcile.Reconciler
	options Options

	mu     sync.Mutex
	queue  Queue
	groups map[string]*group
	// detached holds the requests in the background, and whether each was asked for again meanwhile.
	detached map[reconcile.Request]bool
	// reconciles counts those that run, in the background or not. None starts once stopping is set.
	reconciles sync.WaitGroup
	stopping   bool
}

type group struct {
	running int
	// parked holds each waiting request once, as the queue does, however often it is asked for.
	parked   []reconcile.Request
	isParked map[reconcile.Request]bool
}

type outcome struct {
	result reconcile.Result
	err    error
}

// New wraps a reconciler.
func New(inner reconcile.Reconciler, options Options) *Reconciler {
	return &Reconciler{
		inner: inner, options: options, groups: map[string]*group{}, detached: map[reconcile.Request]bool{},
	}
}

// Start implements source.Source.
func (r *Reconciler) Start(_ context.Context, queue Queue) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = queue
	return nil
}

// StopWith makes the manager wait for the reconciles in the background before it gives up its lease and returns.
func (r *Reconciler) StopWith(mgr interface{ Add(manager.Runnable) error }) error {
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		<-ctx.Done()
		r.mu.Lock()
		r.stopping = true
		r.mu.Unlock()
		r.reconciles.Wait()
		return nil
	}))
}

// Reconcile implements reconcile.Reconciler. As without the wrapper, one request never runs twice at once.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	name := r.options.Group(ctx, req)
	patience, admitted := r.admit(name, req)
	if !admitted {
		return reconcile.Result{}, nil
	}
	done := make(chan outcome, 1)
	go func() { done <- r.run(ctx, req) }()
	select {
	case outcome := <-done:
		r.reconciles.Done()
		if outcome.err == nil {
			r.options.Backoff.Forget(req)
		}
		return outcome.result, outcome.err
	case <-time.After(patience):
		r.detach(name, req)
		go func() {
			defer r.reconciles.Done()
			r.finish(ctx, name, req, <-done)
		}()
		return reconcile.Result{}, nil
	}
}

func (r *Reconciler) run(ctx context.Context, req reconcile.Request) (out outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			out.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	out.result, out.err = r.inner.Reconcile(ctx, req)
	return out
}

func (r *Reconciler) admit(name string, req reconcile.Request) (patience time.Duration, admitted bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, running := r.detached[req]; running {
		r.detached[req] = true
		return 0, false
	}
	switch slow := r.groups[name]; {
	case r.stopping:
		return 0, false
	case slow == nil:
		patience = r.options.Patience
	case slow.isParked[req]:
		return 0, false
	case slow.running >= r.options.PerGroup:
		slow.parked, slow.isParked[req] = append(slow.parked, req), true
		return 0, false
	}
	r.reconciles.Add(1)
	return patience, true
}

func (r *Reconciler) detach(name string, req reconcile.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.groups[name] == nil {
		r.groups[name] = &group{isParked: map[reconcile.Request]bool{}}
	}
	r.groups[name].running++
	r.detached[req] = false
}

// finish does for a background reconcile what the controller does for the others.
func (r *Reconciler) finish(ctx context.Context, name string, req reconcile.Request, out outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if out.err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(out.err, "Reconciler error")
	}
	switch {
	case r.detached[req]:
		r.queue.Add(req)
	case out.err != nil && !errors.Is(out.err, reconcile.TerminalError(nil)):
		r.queue.AddAfter(req, r.options.Backoff.When(req))
	case out.result.RequeueAfter > 0:
		r.queue.AddAfter(req, out.result.RequeueAfter)
	}
	if out.err == nil {
		r.options.Backoff.Forget(req)
	}
	delete(r.detached, req)

	slow := r.groups[name]
	slow.running--
	released := min(max(r.options.PerGroup-slow.running, 0), len(slow.parked))
	if slow.running == 0 {
		released = len(slow.parked)
		delete(r.groups, name)
	}
	for _, parked := range slow.parked[:released] {
		delete(slow.isParked, parked)
		r.queue.Add(parked)
	}
	slow.parked = slow.parked[released:]
}
