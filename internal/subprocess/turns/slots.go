// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package turns

import (
	"cmp"
	"context"
	"math"
	"time"
)

// yieldAfter is how long a render keeps its slot while its function runs elsewhere.
const yieldAfter = time.Second

// Slots bound the renders that run at once. One that waits for a worker, or long for a function outside the process,
// gives its slot up meanwhile, so that a looping script or a slow pod delays only those who need it.
type Slots struct {
	running *Queue
}

// NewSlots allows count renders at once, or any number if that is 0.
func NewSlots(count int) *Slots {
	return &Slots{running: NewQueue(cmp.Or(int64(max(count, 0)), math.MaxInt64))}
}

type slotKey struct{}

// slot belongs to one render, whose steps run one at a time.
type slot struct {
	*Slots
	// release is nil while the slot is given up.
	release func()
}

// Acquire waits for a slot. The render must use the context that it returns.
func (s *Slots) Acquire(ctx context.Context) (_ context.Context, release func(), err error) {
	own := &slot{Slots: s}
	if own.release, err = s.running.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	return context.WithValue(ctx, slotKey{}, own), func() {
		if own.release != nil {
			own.release()
		}
	}, nil
}

// Yield says that the render waits until it calls resume, which fails only if the context ends.
func Yield(ctx context.Context) (resume func() error) { return yield(ctx, yieldAfter) }

func yield(ctx context.Context, after time.Duration) (resume func() error) {
	own, ok := ctx.Value(slotKey{}).(*slot)
	if !ok || own.release == nil {
		return func() error { return nil }
	}
	yielded := make(chan struct{})
	timer := time.AfterFunc(after, func() {
		own.release()
		close(yielded)
	})
	return func() (err error) {
		if timer.Stop() {
			return nil
		}
		<-yielded
		own.release, err = own.running.Acquire(ctx, 1)
		return err
	}
}

// Do calls work in its namespace's turn, and fails only if the context ends. A render that must wait for the turn
// gives its slot up at once.
func (q *Queue) Do(ctx context.Context, work func()) (err error) {
	t, patience := q.join(Namespace(ctx), 1, false), yieldAfter
	if !t.isGranted() {
		patience = 0
	}
	resume := yield(ctx, patience)
	// This runs last, so that no worker stands idle while its render waits for a slot.
	defer func() { err = cmp.Or(err, resume()) }()
	release, err := q.await(ctx, t)
	if err != nil {
		return err
	}
	defer release()
	work()
	return nil
}
