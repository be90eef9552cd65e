// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package turns

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func inBubble(t *testing.T, test func(context.Context, Gomega)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t.Context(), NewWithT(t)) })
}

func (q *Queue) inUse() int64 {
	synctest.Wait()
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.held
}

func TestNamespacesTakeTurns(t *testing.T) {
	// Each letter is a request of that namespace. The oldest holder is the next to finish.
	for name, c := range map[string]struct {
		capacity    int64
		asked, want string
	}{
		"a newcomer is next":           {1, "aaaab", "abaaa"},
		"all get one before any more":  {1, "aaabbbccc", "abcabcabc"},
		"two places are shared evenly": {2, "aaaaabbb", "aabababa"},
		"nobody else wants a place":    {2, "aaa", "aaa"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(ctx context.Context, g Gomega) {
				queue, order := NewQueue(c.capacity), ""
				served, releases := make(chan string, len(c.asked)), make(chan func(), len(c.asked))
				for namespace := range strings.SplitSeq(c.asked, "") {
					go func() {
						release, _ := queue.Acquire(For(ctx, namespace), 1)
						served <- namespace
						releases <- release
					}()
					synctest.Wait()
				}
				for range c.asked {
					g.Expect(queue.inUse()).To(BeNumerically("<=", c.capacity))
					order += <-served
					(<-releases)()
				}
				g.Expect(order).To(Equal(c.want))
				g.Expect(queue.lines).To(BeEmpty())
			})
		})
	}
}

func TestAHeavyRequestIsNotPassedUntilItIsCancelled(t *testing.T) {
	inBubble(t, func(ctx context.Context, g Gomega) {
		queue := NewQueue(4)
		g.Expect(queue.Acquire(For(ctx, "a"), 1)).NotTo(BeNil())
		heavy, cancel := context.WithCancel(For(ctx, "b"))
		go func() { _, _ = queue.Acquire(heavy, 100) }()
		synctest.Wait()
		go func() { _, _ = queue.Acquire(For(ctx, "c"), 2) }()
		g.Expect(queue.inUse()).To(BeEquivalentTo(1))
		cancel()
		g.Expect(queue.inUse()).To(BeEquivalentTo(3))
	})
}

// hog starts renders whose jobs never end, and returns how many have begun.
func hog(ctx context.Context, slots *Slots, workers *Queue, count int) (begun int64) {
	var started atomic.Int64
	for range count {
		go func() {
			if ctx, release, err := slots.Acquire(ctx); err == nil {
				defer release()
				started.Add(1)
				_ = workers.Do(ctx, func() { <-ctx.Done() })
			}
		}()
	}
	synctest.Wait()
	return started.Load()
}

func TestARenderHoldsNoSlotWhileItWaitsForAWorker(t *testing.T) {
	inBubble(t, func(ctx context.Context, g Gomega) {
		slots, workers := NewSlots(3), NewQueue(2)
		hogs, cancel := context.WithCancel(For(ctx, "hog"))
		g.Expect(hog(hogs, slots, workers, 100)).To(BeEquivalentTo(100))
		g.Expect(slots.running.inUse()).To(BeEquivalentTo(2), "only those that have a worker")

		began := time.Now()
		_, release, err := slots.Acquire(For(ctx, "other"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(time.Since(began)).To(BeZero())
		release()

		cancel()
		g.Expect(workers.inUse()).To(BeZero())
		g.Expect(slots.running.inUse()).To(BeZero())
	})
}

func TestOnlyARenderThatWaitsLongGivesUpItsSlot(t *testing.T) {
	for wait, held := range map[time.Duration]int64{yieldAfter / 2: 1, 2 * yieldAfter: 0} {
		inBubble(t, func(ctx context.Context, g Gomega) {
			slots := NewSlots(1)
			ctx, release, err := slots.Acquire(ctx)
			g.Expect(err).NotTo(HaveOccurred())
			for range 2 {
				resume := Yield(ctx)
				time.Sleep(wait)
				g.Expect(slots.running.inUse()).To(Equal(held))
				g.Expect(resume()).To(Succeed())
				g.Expect(slots.running.inUse()).To(BeEquivalentTo(1))
			}
			release()
			g.Expect(slots.running.inUse()).To(BeZero())
		})
	}
}

func TestACancelledRenderDoesNotReleaseAnothersSlot(t *testing.T) {
	inBubble(t, func(ctx context.Context, g Gomega) {
		slots := NewSlots(1)
		first, cancel := context.WithCancel(ctx)
		first, release, _ := slots.Acquire(first)
		resume := Yield(first)
		g.Expect(slots.Acquire(ctx)).Error().NotTo(HaveOccurred())
		cancel()
		g.Expect(resume()).To(MatchError(context.Canceled))
		release()
		g.Expect(slots.running.inUse()).To(BeEquivalentTo(1))
	})
}

func TestUnwantedWorkEndsWithTheReason(t *testing.T) {
	inBubble(t, func(ctx context.Context, g Gomega) {
		asked, gone := 0, errors.New("gone")
		ctx, stop := Until(ctx, func(context.Context) error {
			if asked++; asked < 3 {
				return nil
			}
			return gone
		})
		<-ctx.Done()
		stop()
		g.Expect(context.Cause(ctx)).To(MatchError(gone))
		g.Expect(asked).To(Equal(3))
	})
}
