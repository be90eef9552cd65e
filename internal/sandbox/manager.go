// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
)

const (
	pidSuffix = ".pid"
	// restartDelay spaces out the restarts of a manager that dies before it is ready.
	restartDelay = 2 * time.Second
)

// Manager is one replica. It comes back on the same ports whenever it dies, unless it was stopped.
type Manager struct {
	// LogPath holds the output of all its runs.
	LogPath string
	// CacheDir is its Git cache, which outlives a restart.
	CacheDir string

	sandbox               *Sandbox
	name, program, shard  string
	args                  []string
	api, webhooks, health port
	receiver              port
	ready                 atomic.Bool

	// mu is held from the start of a run until it is ready.
	mu        sync.Mutex
	extraArgs []string
	// current is the latest run, or nil if the manager is to stay down.
	current *process
}

func managerName(index int) string {
	if index == 0 {
		return "manager"
	}
	return "manager-" + strconv.Itoa(index+1)
}

func (s *Sandbox) addManager(index int, o Options) error {
	name := managerName(index)
	m := &Manager{sandbox: s, name: name, LogPath: s.dir.logPath(name), CacheDir: s.dir.path("cache", name)}
	m.program = cmp.Or(o.ManagerProgram, s.tools.self)
	if err := s.pickPorts(&m.api, &m.webhooks, &m.health, &m.receiver); err != nil {
		return err
	}
	m.args = append([]string{
		"--kubeconfig=" + s.dir.path(managerKubeconfig),
		"--bind-address=" + loopback,
		"--secure-port=" + m.api.String(),
		"--webhook-port=" + m.webhooks.String(),
		"--cert-dir=" + s.dir.path(managerPair),
		"--health-probe-bind-address=" + m.health.addr(),
		"--metrics-bind-address=0",
		// There is no kubelet.
		"--disable-runtimes=pod",
		"--leader-elect=" + strconv.FormatBool(o.Replicas > 1),
		"--leader-election-namespace=" + namespace,
		"--repositories.cache-directory=" + m.CacheDir,
	}, o.ManagerArgs...)
	if index >= o.Replicas {
		m.shard = o.Shards[index-o.Replicas]
		m.args = append(m.args, "--shard="+m.shard)
	}
	s.Managers = append(s.Managers, m)
	return os.MkdirAll(m.CacheDir, 0o700)
}

func (s *Sandbox) startManagers(ctx context.Context) error {
	s.onStop(func() error {
		var stopping errgroup.Group
		for _, m := range s.Managers {
			stopping.Go(func() error { return m.Stop(context.Background()) })
		}
		return stopping.Wait()
	})
	starting, ctx := errgroup.WithContext(ctx)
	for _, m := range s.Managers {
		starting.Go(func() error { return m.Start(ctx) })
	}
	return starting.Wait()
}

// APIConfig reaches this replica's aggregated server directly, as an administrator.
func (m *Manager) APIConfig() *rest.Config {
	return m.sandbox.pki.adminConfig(m.api)
}

// ReceiverURL is where this replica takes the Git hosts' webhooks.
func (m *Manager) ReceiverURL() string {
	return m.receiver.http()
}

// PID is the process of the latest run, or 0 if the manager is stopped.
func (m *Manager) PID() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current == nil {
		return 0
	}
	return m.current.pid
}

// Start runs a stopped manager and waits until it is ready. The arguments follow Options.ManagerArgs,
// and hold until the next Start. If it fails, the manager stays down.
func (m *Manager) Start(ctx context.Context, extraArgs ...string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current != nil {
		return fmt.Errorf("%s is already running", m.name)
	}
	m.extraArgs = extraArgs
	if err := m.launch(ctx); err != nil {
		return errors.Join(err, m.stop(ctx))
	}
	return nil
}

// Upgrade replaces Options.ManagerProgram with this build, as a Deployment replaces one pod.
func (m *Manager) Upgrade(ctx context.Context) error {
	if err := m.Stop(ctx); err != nil {
		return err
	}
	m.mu.Lock()
	m.program = m.sandbox.tools.self
	m.mu.Unlock()
	// A new pod has an empty cache.
	if err := errors.Join(os.RemoveAll(m.CacheDir), os.Mkdir(m.CacheDir, 0o700)); err != nil {
		return err
	}
	return m.Start(ctx)
}

// Kill sends SIGKILL, and returns when the restarted manager is ready.
func (m *Manager) Kill(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current == nil {
		return fmt.Errorf("%s is stopped", m.name)
	}
	m.current.kill()
	return m.launch(ctx)
}

// Stop sends SIGTERM, and SIGKILL after ten seconds or when the context ends. The manager stays down until Start.
func (m *Manager) Stop(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stop(ctx)
}

func (m *Manager) stop(ctx context.Context) error {
	if m.current == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stopGrace)
	defer cancel()
	m.current.stop(ctx)
	m.current = nil
	m.ready.Store(false)
	return m.sandbox.dir.remove(m.name + pidSuffix)
}

// launch starts a run. A run that does not become ready is killed, so that its supervisor tries again.
func (m *Manager) launch(ctx context.Context) error {
	s := m.sandbox
	m.ready.Store(false)
	if err := context.Cause(s.life); err != nil {
		return err
	}
	cmd := exec.Command(m.program, slices.Concat(m.args, m.extraArgs)...)
	cmd.Env = append(os.Environ(), managerVariable+"=1", "RECEIVER_BIND_ADDRESS="+m.receiver.addr())
	p, err := startProcess(m.name, m.LogPath, cmd)
	if err != nil {
		s.end(err)
		return err
	}
	m.current = p
	err = m.awaitReady(ctx, p)
	if err != nil {
		p.kill()
	}
	go m.supervise(p, err)
	return err
}

func (m *Manager) awaitReady(ctx context.Context, p *process) error {
	s := m.sandbox
	if err := s.dir.write(m.name+pidSuffix, fmt.Appendln(nil, p.pid)); err != nil {
		return err
	}
	if err := s.await(ctx, p, "become ready", m.probe); err != nil {
		return err
	}
	m.ready.Store(true)
	if err := s.await(ctx, p, "answer through the APIService", s.apiServiceAnswers); err != nil {
		return err
	}
	return s.await(ctx, p, "answer as a webhook", s.webhooksAnswer)
}

// supervise replaces a run when it ends, unless Stop or Kill has dealt with it.
func (m *Manager) supervise(p *process, launchErr error) {
	s := m.sandbox
	<-p.running.Done()
	cause := context.Cause(p.running)
	if launchErr != nil {
		cause = launchErr
		select {
		case <-time.After(restartDelay):
		case <-s.life.Done():
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current != p || s.life.Err() != nil {
		return
	}
	s.log.Printf("%v\nRestarting %s", cause, m.name)
	// A failure goes to the next run's supervisor, or ends the sandbox.
	if m.launch(s.life) == nil {
		s.log.Printf("%s is ready again", m.name)
	}
}
