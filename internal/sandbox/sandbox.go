// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package sandbox runs the whole product on loopback: a Kubernetes control plane without nodes, a Git server,
// and the manager under the permissions that config/ gives it.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"slices"
	"sync"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

// Options configure a Sandbox.
type Options struct {
	// Dir holds all state. Starting in it again brings back the repositories and the cluster's objects.
	Dir string
	// Replicas is the number of managers, by default 1. More turn on leader election.
	Replicas int
	// Shards names further managers, which follow the replicas in Managers and get no requests.
	Shards []string
	// ManagerProgram is the path of a manager to run in place of a copy of this program.
	ManagerProgram string
	// Manifests is the config folder of ManagerProgram, if that is another release's.
	Manifests fs.FS
	// ManagerArgs follow the sandbox's own flags, and so override them.
	ManagerArgs []string
	// Disposable makes etcd and Kubernetes quicker. They take more memory, and a power cut may damage Dir.
	Disposable bool
	// Log receives a line for each step of the start, and for each restart. Nil discards them.
	Log io.Writer
}

// Sandbox is a running cluster with Porch installed.
type Sandbox struct {
	// Config reaches kube-apiserver as an administrator, without client-side throttling to speak of.
	Config *rest.Config
	// Kubeconfig is the path of a file that says the same as Config.
	Kubeconfig string
	// Kubectl is the path of a kubectl that suits the server.
	Kubectl  string
	Git      *gitserver.Server
	Managers []*Manager
	// ReceiverURL stands in for the Service that takes the Git hosts' webhooks.
	ReceiverURL string

	dir       directory
	log       *log.Logger
	tools     tools
	pki       *pki
	apiServer *process
	kube      kubernetes.Interface
	dynamic   dynamic.Interface

	route         routing
	apiServerArgs []string
	disposable    bool

	// life ends at Stop, or when a part dies that is not restarted. Its cause says which.
	life context.Context
	end  context.CancelCauseFunc

	cleanups []func() error
	stopOnce sync.Once
	stopErr  error
}

var errStopped = errors.New("the sandbox was stopped")

// Start returns once every part answers. The context bounds only the start; the sandbox runs until Stop.
func Start(ctx context.Context, o Options) (*Sandbox, error) {
	switch {
	case !reexecCalled:
		return nil, errors.New("main or TestMain must call sandbox.Reexec first")
	case o.Dir == "":
		return nil, errors.New("the sandbox needs a directory")
	case o.Replicas < 0:
		return nil, fmt.Errorf("cannot run %d managers", o.Replicas)
	}
	o.Replicas = cmp.Or(o.Replicas, 1)
	s := &Sandbox{log: log.New(cmp.Or(o.Log, io.Discard), "", 0), disposable: o.Disposable}
	s.life, s.end = context.WithCancelCause(context.Background())
	if err := s.start(ctx, o); err != nil {
		s.end(errStopped)
		return nil, errors.Join(err, s.cleanUp())
	}
	return s, nil
}

func (s *Sandbox) start(ctx context.Context, o Options) (err error) {
	if s.tools, err = findTools(); err != nil {
		return err
	}
	s.Kubectl = s.tools.kubectl
	if err := s.claimDirectory(o.Dir); err != nil {
		return err
	}
	if err := s.startGit(); err != nil {
		return err
	}
	if s.pki, err = writePKI(s.dir); err != nil {
		return fmt.Errorf("make certificates: %w", err)
	}
	s.log.Print("Starting etcd and kube-apiserver")
	if err := s.startAPIServer(ctx); err != nil {
		return err
	}
	s.log.Print("Installing Porch")
	if err := s.installPorch(ctx, o); err != nil {
		return err
	}
	// The garbage collector looks for new kinds only every 30 seconds, so it starts once ours exist.
	s.log.Print("Starting kube-controller-manager")
	if err := s.startControllerManager(ctx); err != nil {
		return err
	}
	if err := s.writeEnv(); err != nil {
		return err
	}
	s.log.Printf("Ready. In another shell, run:\n\n    source %s\n\n", shellQuote(s.dir.path(envFile)))
	return nil
}

// Done is closed when the sandbox is stopped, or when etcd or Kubernetes dies. Stop then says which part did.
func (s *Sandbox) Done() <-chan struct{} {
	return s.life.Done()
}

// Stop ends every process and waits for it. It also reports a part that died earlier. The directory stays.
func (s *Sandbox) Stop() error {
	s.stopOnce.Do(func() {
		s.end(errStopped)
		s.stopErr = errors.Join(s.failure(), s.cleanUp())
	})
	return s.stopErr
}

func (s *Sandbox) failure() error {
	if cause := context.Cause(s.life); !errors.Is(cause, errStopped) {
		return cause
	}
	return nil
}

// onStop adds a step to Stop. The steps run last to first.
func (s *Sandbox) onStop(cleanup func() error) {
	s.cleanups = append(s.cleanups, cleanup)
}

func (s *Sandbox) cleanUp() (err error) {
	for _, cleanup := range slices.Backward(s.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}
