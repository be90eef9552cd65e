// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package detach_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/porch-operator/porch/internal/controller/detach"
)

func request(group, name string) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Namespace: group, Name: name}}
}

// fixture holds each reconcile of the group "slow" until it is given a result.
type fixture struct {
	*detach.Reconciler
	queue   detach.Queue
	results chan error
	started atomic.Int32
}

func inFakeTime(t *testing.T, test func(ctx context.Context, g Gomega, f *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, time.Minute)
		f := &fixture{queue: workqueue.NewTypedRateLimitingQueue(backoff), results: make(chan error)}
		defer f.queue.ShutDown()
		defer close(f.results)
		f.Reconciler = detach.New(
			reconcile.Func(func(_ context.Context, req reconcile.Request) (reconcile.Result, error) {
				if req.Namespace != "slow" {
					return reconcile.Result{}, errors.New("answered")
				}
				f.started.Add(1)
				return reconcile.Result{}, <-f.results
			}), detach.Options{
				Group:    func(_ context.Context, req reconcile.Request) string { return req.Namespace },
				Patience: time.Second, PerGroup: 2, Backoff: backoff,
			})
		g := NewWithT(t)
		g.Expect(f.Start(t.Context(), f.queue)).To(Succeed())
		test(t.Context(), g, f)
	})
}

func (f *fixture) next() reconcile.Request {
	req, _ := f.queue.Get()
	return req
}

func TestSlowGroupDelaysOnlyItself(t *testing.T) {
	inFakeTime(t, func(ctx context.Context, g Gomega, f *fixture) {
		for _, name := range []string{"a", "b", "c"} {
			g.Expect(f.Reconcile(ctx, request("slow", name))).To(BeZero())
		}
		synctest.Wait()
		g.Expect(f.started.Load()).To(BeEquivalentTo(2))
		g.Expect(f.Reconcile(ctx, request("quick", "a"))).Error().To(MatchError("answered"))

		f.results <- nil
		g.Expect(f.next()).To(Equal(request("slow", "c")))
	})
}

func TestRequestNeverRunsTwiceAtOnce(t *testing.T) {
	inFakeTime(t, func(ctx context.Context, g Gomega, f *fixture) {
		for range 2 {
			g.Expect(f.Reconcile(ctx, request("slow", "a"))).To(BeZero())
		}
		f.results <- nil
		g.Expect(f.next()).To(Equal(request("slow", "a")))
		g.Expect(f.started.Load()).To(BeEquivalentTo(1))
	})
}

func TestBackgroundFailureIsRetried(t *testing.T) {
	inFakeTime(t, func(ctx context.Context, g Gomega, f *fixture) {
		g.Expect(f.Reconcile(ctx, request("slow", "a"))).To(BeZero())
		f.results <- errors.New("failed")
		g.Expect(f.next()).To(Equal(request("slow", "a")))
	})
}

func TestARequestWaitsOnceHoweverOftenItIsAskedFor(t *testing.T) {
	inFakeTime(t, func(ctx context.Context, g Gomega, f *fixture) {
		for _, name := range []string{"a", "b", "c", "c", "c", "d"} {
			g.Expect(f.Reconcile(ctx, request("slow", name))).To(BeZero())
		}
		f.results <- nil
		g.Expect(f.next()).To(Equal(request("slow", "c")))
		g.Expect(f.Reconcile(ctx, request("slow", "c"))).To(BeZero())
		f.results <- nil
		g.Expect(f.next()).To(Equal(request("slow", "d")))
	})
}

// oneRunnable is a manager that runs nothing else.
type oneRunnable struct{ manager.Runnable }

func (m *oneRunnable) Add(runnable manager.Runnable) error {
	m.Runnable = runnable
	return nil
}

func TestShutdownWaitsForTheBackground(t *testing.T) {
	inFakeTime(t, func(ctx context.Context, g Gomega, f *fixture) {
		ctx, stop := context.WithCancel(ctx)
		mgr, stopped := &oneRunnable{}, make(chan error, 1)
		g.Expect(f.StopWith(mgr)).To(Succeed())
		go func() { stopped <- mgr.Start(ctx) }()
		g.Expect(f.Reconcile(ctx, request("slow", "a"))).To(BeZero())

		stop()
		synctest.Wait()
		g.Expect(stopped).To(BeEmpty())
		g.Expect(f.Reconcile(ctx, request("slow", "b"))).To(BeZero())
		f.results <- nil
		g.Expect(<-stopped).To(Succeed())
		g.Expect(f.started.Load()).To(BeEquivalentTo(1))
	})
}
