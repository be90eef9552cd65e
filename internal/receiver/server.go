// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

const (
	// requestTimeout is as long as the hosts wait.
	requestTimeout = 10 * time.Second
	maxConnections = 512
	maxHeaderBytes = 32 << 10
	relistenAfter  = 10 * time.Second
)

// SetupWithManager has the manager run the receiver.
func (r *Receiver) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	informer, err := mgr.GetCache().GetInformer(ctx, &configv1alpha1.Repository{})
	if err != nil {
		return err
	}
	s := newServer(r)
	if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { s.review() },
		UpdateFunc: func(_, _ any) { s.review() },
		DeleteFunc: func(object any) {
			if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
				r.hooks.Delete(client.ObjectKey(name))
			}
			s.review()
		},
	}); err != nil {
		return err
	}
	return mgr.Add(s)
}

// server keeps the port open for as long as some Repository takes webhooks.
type server struct {
	*Receiver
	changed chan struct{}
	// stop is nil while the port is closed.
	stop func()
}

func newServer(r *Receiver) *server {
	r.wakes = newWakes()
	return &server{Receiver: r, changed: make(chan struct{}, 1)}
}

func (s *server) review() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*server) NeedLeaderElection() bool { return false }

// Start implements manager.Runnable.
func (s *server) Start(ctx context.Context) error {
	var workers sync.WaitGroup
	for range wakeWorkers {
		workers.Go(func() { s.wakeAll(context.WithoutCancel(ctx)) })
	}
	for {
		select {
		case <-s.changed:
			if err := s.follow(ctx); err != nil {
				// The manager's other work does not depend on this port.
				log.FromContext(ctx).Error(err, "Cannot receive the Git hosts' webhooks")
				time.AfterFunc(relistenAfter, s.review)
			}
		case <-ctx.Done():
			if s.stop != nil {
				s.close()
				// A delivery that was accepted may be waiting for its gap to end.
				time.Sleep(2 * wakeGap)
			}
			s.wakes.ShutDown()
			workers.Wait()
			return nil
		}
	}
}

func (s *server) follow(ctx context.Context) error {
	wanted, err := s.Locator.TakesWebhooks(ctx)
	switch {
	case err != nil:
		return err
	case !wanted:
		s.close()
	case s.stop == nil:
		return s.listen(ctx)
	}
	return nil
}

func (s *server) listen(ctx context.Context) error {
	listener, err := net.Listen("tcp", s.Address)
	if err != nil {
		return err
	}
	log.FromContext(ctx).Info("Receiving the Git hosts' webhooks", "address", listener.Addr().String())
	web := &http.Server{
		Handler: s.handler(), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: requestTimeout / 2, ReadTimeout: requestTimeout, WriteTimeout: 2 * requestTimeout,
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = web.Serve(netutil.LimitListener(listener, maxConnections)) }) // It ends only by stop.
	s.stop = func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		if web.Shutdown(ctx) != nil {
			_ = web.Close()
		}
		serving.Wait()
	}
	return nil
}

func (s *server) close() {
	if s.stop != nil {
		s.stop()
		s.stop = nil
	}
}
