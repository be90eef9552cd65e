// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package function

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyARenderThatWaitsLongAndFitsGivesUpItsSlot(t *testing.T) {
	for name, c := range map[string]struct {
		wait   time.Duration
		bytes  int64
		yields bool
	}{
		"a short wait":    {wait: yieldAfter / 2, bytes: 1},
		"a long wait":     {wait: 2 * yieldAfter, bytes: waitingBytes, yields: true},
		"a large package": {wait: 2 * yieldAfter, bytes: waitingBytes + 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				slots := NewSlots(1)
				expectFree := func(when string, want bool) {
					free := slots.running.TryAcquire(1)
					if free {
						slots.running.Release(1)
					}
					if free != want {
						t.Errorf("%s, the slot is free: %t", when, free)
					}
				}
				ctx, release, err := slots.Acquire(t.Context(), c.bytes)
				if err != nil {
					t.Fatal(err)
				}
				for range 2 {
					resume := Yield(ctx)
					time.Sleep(c.wait)
					expectFree("during the wait", c.yields)
					if err := resume(); err != nil {
						t.Fatal(err)
					}
					expectFree("after the wait", false)
				}
				release()
				expectFree("after the render", true)
			})
		})
	}
}

func TestACancelledRenderDoesNotReleaseAnothersSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots := NewSlots(1)
		ctx, cancel := context.WithCancel(t.Context())
		ctx, release, _ := slots.Acquire(ctx, 1)
		resume := Yield(ctx)
		if _, _, err := slots.Acquire(t.Context(), 1); err != nil {
			t.Fatal(err)
		}
		cancel()
		if resume() == nil {
			t.Error("the render went on without a slot")
		}
		release()
		if slots.running.TryAcquire(1) {
			t.Error("the other render lost its slot")
		}
	})
}
