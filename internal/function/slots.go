// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package function

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// yieldAfter is how long a render keeps its slot while its function runs elsewhere.
	yieldAfter = time.Second
	// waitingBytes bounds the packages that wait without a slot, since they still take memory.
	waitingBytes = 32 << 20
)

// Slots bound the renders that run at once. One that waits long for a function outside the process gives its
// slot up meanwhile, so that a slow pod delays only those who need it.
type Slots struct {
	running, waiting *semaphore.Weighted
}

// NewSlots allows count renders at once.
func NewSlots(count int) *Slots {
	return &Slots{running: semaphore.NewWeighted(int64(count)), waiting: semaphore.NewWeighted(waitingBytes)}
}

type slotKey struct{}

// slot belongs to one render, whose steps run one at a time.
type slot struct {
	*Slots
	packageBytes int64
	held         bool
}

// Acquire waits for a slot. The render must use the context that it returns.
func (s *Slots) Acquire(ctx context.Context, packageBytes int64) (_ context.Context, release func(), _ error) {
	if err := s.running.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	own := &slot{Slots: s, packageBytes: packageBytes, held: true}
	return context.WithValue(ctx, slotKey{}, own), func() {
		if own.held {
			s.running.Release(1)
		}
	}, nil
}

// Yield says that the render waits until it calls resume, which fails only if the context ends.
func Yield(ctx context.Context) (resume func() error) {
	own, ok := ctx.Value(slotKey{}).(*slot)
	if !ok {
		return func() error { return nil }
	}
	yielded := make(chan bool, 1)
	timer := time.AfterFunc(yieldAfter, func() {
		fits := own.waiting.TryAcquire(own.packageBytes)
		if fits {
			own.running.Release(1)
		}
		yielded <- fits
	})
	return func() error {
		if timer.Stop() || !<-yielded {
			return nil
		}
		defer own.waiting.Release(own.packageBytes)
		err := own.running.Acquire(ctx, 1)
		own.held = err == nil
		return err
	}
}
