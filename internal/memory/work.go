// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package memory

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/porch-operator/porch/internal/subprocess/turns"
)

// RequestPatience is how long a client's request waits for room. It leaves a write the time to finish.
const RequestPatience = 15 * time.Second

// ErrBusy means that a request found no room in time. It has changed nothing, and may be sent again.
var ErrBusy = errors.New("the server's memory budget is taken by other work; try again")

type (
	budgetKey  struct{}
	workKey    struct{}
	parsingKey struct{}
)

// With puts the work of a context under a budget. Without one, as in porchctl, nothing here waits.
func With(ctx context.Context, budget *Budget) context.Context {
	return context.WithValue(ctx, budgetKey{}, budget)
}

// work is one reconcile or request. It holds room for the largest package that it has loaded, until it ends.
type work struct {
	part     part
	isClient bool

	mu           sync.Mutex
	packageBytes int64
	release      func()
	ended        bool
}

// Begin starts a reconcile for a namespace, unless the context is part of some work already.
func Begin(ctx context.Context, namespace string) (_ context.Context, end func()) {
	return begin(ctx, namespace, false)
}

// BeginRequest is Begin for a client, who gets ErrBusy instead of a long wait.
func BeginRequest(ctx context.Context, namespace string) (_ context.Context, end func()) {
	return begin(ctx, namespace, true)
}

func begin(ctx context.Context, namespace string, isClient bool) (context.Context, func()) {
	budget, limited := ctx.Value(budgetKey{}).(*Budget)
	if !limited || ctx.Value(workKey{}) != nil {
		return ctx, func() {}
	}
	w := &work{part: budget.reconciling, isClient: isClient}
	if isClient {
		w.part = budget.serving
	}
	return context.WithValue(turns.For(ctx, namespace), workKey{}, w), w.end
}

func (w *work) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended = true; w.release != nil {
		w.release()
	}
}

// Load waits until the context's work has room for a package of that size.
func Load(ctx context.Context, packageBytes int64) error {
	w, begun := ctx.Value(workKey{}).(*work)
	// What parses has room for far more, and must not wait for an earlier part.
	if !begun || ctx.Value(parsingKey{}) != nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	// The next version of a package is often a little larger.
	if w.ended || packageBytes <= w.packageBytes+w.packageBytes/4 {
		return nil
	}
	queue, weight, held := w.part.queueFor(packageBytes), packageBytes*w.part.factor, w.release
	w.packageBytes, w.release = 0, nil
	release, err := w.await(ctx, func(ctx context.Context) (func(), error) {
		if held == nil {
			return queue.Acquire(ctx, weight)
		}
		return queue.Exchange(ctx, held, weight)
	})
	if err == nil {
		w.packageBytes, w.release = packageBytes, release
	}
	return err
}

// Parse waits for room to parse, merge or render packages of those sizes together. That must use the context that it
// returns, and should wait for nothing but functions.
func Parse(ctx context.Context, packageBytes ...int64) (_ context.Context, done func(), _ error) {
	budget, limited := ctx.Value(budgetKey{}).(*Budget)
	if !limited || ctx.Value(parsingKey{}) != nil {
		return ctx, func() {}, nil
	}
	var total, largest int64
	for _, size := range packageBytes {
		total, largest = total+size, max(largest, size)
	}
	w, _ := ctx.Value(workKey{}).(*work)
	done, err := w.await(ctx, func(ctx context.Context) (func(), error) {
		// A function gets a copy of one package, and returns another.
		return budget.parsing.queueFor(largest).Acquire(ctx, (total+2*largest)*budget.parsing.factor)
	})
	if err != nil {
		return nil, nil, err
	}
	return context.WithValue(ctx, parsingKey{}, true), done, nil
}

// await bounds a client's wait. The work may be nil.
func (w *work) await(ctx context.Context, acquire func(context.Context) (func(), error)) (func(), error) {
	if w != nil && w.isClient {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, RequestPatience, ErrBusy)
		defer cancel()
	}
	release, err := acquire(ctx)
	if err != nil {
		return nil, fmt.Errorf("waiting for memory: %w", context.Cause(ctx))
	}
	return release, nil
}
