// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package memory_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/memory"
)

const (
	mib    = 1 << 20
	budget = 384 * mib
)

type beginner func(context.Context, string) (context.Context, func())

func inBubble(t *testing.T, test func(context.Context, *memory.Budget, Gomega)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := memory.NewBudget(budget)
		test(memory.With(t.Context(), b), b, NewWithT(t))
	})
}

// crowd starts work that loads a package and never ends, and returns how much of it has been admitted so far.
func crowd(ctx context.Context, begin beginner, namespace string, count int, size int64) func() int {
	var admitted atomic.Int64
	for range count {
		go func() {
			ctx, end := begin(ctx, namespace)
			defer end()
			if memory.Load(ctx, size) == nil {
				admitted.Add(1)
				<-ctx.Done()
			}
		}()
	}
	synctest.Wait()
	return func() int {
		synctest.Wait()
		return int(admitted.Load())
	}
}

func TestOneNamespaceLeavesRoomForOthersAndForSmallPackages(t *testing.T) {
	inBubble(t, func(ctx context.Context, _ *memory.Budget, g Gomega) {
		g.Expect(crowd(ctx, memory.Begin, "fleet", 200, mib)()).To(Equal(9))
		g.Expect(crowd(ctx, memory.Begin, "other", 1, mib)()).To(Equal(1))
		g.Expect(crowd(ctx, memory.Begin, "fleet", 1, 1<<10)()).To(Equal(1))
		g.Expect(crowd(ctx, memory.BeginRequest, "fleet", 1, mib)()).To(Equal(1), "a reconcile may be waiting for it")
	})
}

func TestPackagesLargerThanTheBudgetGoOneAtATime(t *testing.T) {
	inBubble(t, func(ctx context.Context, _ *memory.Budget, g Gomega) {
		first, leave := context.WithCancel(ctx)
		g.Expect(crowd(first, memory.Begin, "a", 1, budget)()).To(Equal(1))
		others := crowd(ctx, memory.Begin, "b", 5, budget)
		g.Expect(others()).To(BeZero())
		leave()
		g.Expect(others()).To(Equal(1))
	})
}

func TestAClientIsToldToComeBackAndAReconcileWaits(t *testing.T) {
	inBubble(t, func(ctx context.Context, _ *memory.Budget, g Gomega) {
		crowd(ctx, memory.BeginRequest, "a", 1, budget)
		request, end := memory.BeginRequest(ctx, "a")
		defer end()
		began := time.Now()
		g.Expect(memory.Load(request, mib)).To(MatchError(memory.ErrBusy))
		g.Expect(time.Since(began)).To(Equal(memory.RequestPatience))

		_, done, err := memory.Parse(request, budget)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(memory.Parse(request, mib)).Error().To(MatchError(memory.ErrBusy))
		time.AfterFunc(time.Hour, done)
		reconcile, finish := memory.Begin(ctx, "a")
		defer finish()
		g.Expect(memory.Parse(reconcile, mib)).Error().NotTo(HaveOccurred())
	})
}

func TestTheIndexTakesRoomFromWorkButNotAll(t *testing.T) {
	inBubble(t, func(ctx context.Context, b *memory.Budget, g Gomega) {
		b.CountIndex(10 * budget)
		admitted := crowd(ctx, memory.Begin, "a", 200, mib)
		g.Expect(admitted()).To(Equal(2))
		b.CountIndex(-10 * budget)
		g.Expect(admitted()).To(Equal(9))
	})
}

func TestWorkThatKeepsGrowingEndsAndStaysFew(t *testing.T) {
	inBubble(t, func(ctx context.Context, _ *memory.Budget, g Gomega) {
		var all sync.WaitGroup
		var loaded atomic.Int64
		for range 100 {
			all.Go(func() {
				ctx, end := memory.Begin(ctx, "a")
				defer end()
				g.Expect(memory.Load(ctx, mib)).To(Succeed())
				g.Expect(loaded.Add(1)).To(BeNumerically("<=", 9))
				defer loaded.Add(-1)
				for _, size := range []int64{4 * mib, 20 * mib} {
					time.Sleep(time.Second)
					g.Expect(memory.Load(ctx, size)).To(Succeed())
				}
				parsing, done, err := memory.Parse(ctx, 20*mib)
				g.Expect(err).NotTo(HaveOccurred())
				defer done()
				g.Expect(memory.Parse(parsing, 20*mib)).Error().NotTo(HaveOccurred())
				g.Expect(memory.Load(parsing, 30*mib)).To(Succeed())
			})
		}
		all.Wait()
	})
}
