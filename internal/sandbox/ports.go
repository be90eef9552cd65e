// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"syscall"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

const (
	loopback = "127.0.0.1"

	// The range lies below the kernel's ephemeral ports, so that no outgoing connection
	// takes a manager's port while the manager is down.
	firstPort = 20000
	portCount = 10000

	gitPortFile = "git.port"
)

// port is a TCP port on loopback.
type port int

func (p port) String() string { return strconv.Itoa(int(p)) }
func (p port) addr() string   { return net.JoinHostPort(loopback, p.String()) }
func (p port) http() string   { return "http://" + p.addr() }
func (p port) https() string  { return "https://" + p.addr() }

// reserve keeps other sandboxes off a free port, even while nothing listens on it, by holding its UDP twin.
func (p port) reserve() (io.Closer, error) {
	twin, err := net.ListenPacket("udp", p.addr())
	if err != nil {
		return nil, err
	}
	// A process that was forked meanwhile would keep the port in use until it had started its program.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	listener, err := net.Listen("tcp", p.addr())
	if err == nil {
		err = listener.Close()
	}
	if err != nil {
		return nil, errors.Join(err, twin.Close())
	}
	return twin, nil
}

// pickPorts sets each of its arguments to a port that is this sandbox's until it stops.
func (s *Sandbox) pickPorts(ports ...*port) error {
	for _, p := range ports {
		if err := s.pickPort(p); err != nil {
			return fmt.Errorf("find a free port: %w", err)
		}
	}
	return nil
}

func (s *Sandbox) pickPort(p *port) (err error) {
	for range 100 {
		*p = port(firstPort + rand.IntN(portCount))
		if err = s.keepPort(*p); err == nil {
			break
		}
	}
	return err
}

func (s *Sandbox) keepPort(p port) error {
	reservation, err := p.reserve()
	if err == nil {
		s.onStop(reservation.Close)
	}
	return err
}

// gitPort is the same at every start, because Repositories name it.
func (s *Sandbox) gitPort() (p port, err error) {
	saved, err := os.ReadFile(s.dir.path(gitPortFile))
	if errors.Is(err, fs.ErrNotExist) {
		if err := s.pickPorts(&p); err != nil {
			return 0, err
		}
		return p, s.dir.write(gitPortFile, fmt.Appendln(nil, p))
	}
	if err != nil {
		return 0, err
	}
	if _, err := fmt.Sscan(string(saved), &p); err != nil {
		return 0, fmt.Errorf("read %s: %w", s.dir.path(gitPortFile), err)
	}
	if err := s.keepPort(p); err != nil {
		return 0, fmt.Errorf("the Git server needs port %s again, since Repositories name it; "+
			"free the port, or remove %s and register them anew: %w", p, s.dir.path(gitPortFile), err)
	}
	return p, nil
}

func (s *Sandbox) startGit() error {
	p, err := s.gitPort()
	if err != nil {
		return err
	}
	if s.Git, err = gitserver.Start(gitserver.Options{Root: s.dir.path("git"), Addr: p.addr()}); err != nil {
		return err
	}
	s.onStop(func() error {
		s.Git.Close()
		return nil
	})
	return nil
}
