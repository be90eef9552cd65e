// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"context"
	"io"
	"net"
	"sync"
)

// startService stands in for one port of a Kubernetes Service: it hands each connection to the next ready manager.
func (s *Sandbox) startService(target func(*Manager) port) (port, error) {
	var p port
	if err := s.pickPorts(&p); err != nil {
		return 0, err
	}
	listener, err := net.Listen("tcp", p.addr())
	if err != nil {
		return 0, err
	}
	// The managers still need their webhooks while they stop, which is after the sandbox's life has ended.
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for turn := 0; ; turn++ {
			client, err := listener.Accept()
			if err != nil {
				s.end(err)
				return
			}
			running.Go(func() { s.forward(ctx, client, turn, target) })
		}
	})
	s.onStop(func() error {
		defer running.Wait()
		cancel()
		return listener.Close()
	})
	return p, nil
}

func (s *Sandbox) forward(ctx context.Context, client net.Conn, turn int, target func(*Manager) port) {
	defer func() { _ = client.Close() }()
	for i := range s.Managers {
		m := s.Managers[(turn+i)%len(s.Managers)]
		if !m.ready.Load() || m.shard != "" {
			continue
		}
		if server, err := target(m).dial(ctx); err == nil {
			splice(ctx, client, server)
			return
		}
	}
}

// splice copies both ways until either side or the context ends.
func splice(ctx context.Context, a, b net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	var copies sync.WaitGroup
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // The peers notice a broken connection themselves.
		cancel()
	}
	copies.Go(func() { pipe(a, b) })
	copies.Go(func() { pipe(b, a) })
	<-ctx.Done()
	_, _ = a.Close(), b.Close()
	copies.Wait()
}

func (p port) dial(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", p.addr())
}

func (p port) listening(ctx context.Context) error {
	conn, err := p.dial(ctx)
	if err != nil {
		return err
	}
	return conn.Close()
}
