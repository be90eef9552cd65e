// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package subprocess runs package authors' code in a subprocess with a deadline and a memory cap.
// The subprocess is this same binary, started again for each job.
package subprocess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/porch-operator/porch/internal/subprocess/turns"
)

// The limits that a job can pass. Each fails only that job.
var (
	ErrTimeout = errors.New("the function ran past its deadline")
	ErrMemory  = errors.New("the function ran out of memory, by allocating or recursing too much")
	ErrOutput  = errors.New("the function's output is too large")
)

const (
	maxLogBytes = 64 << 10
	// outputShare keeps a job's output, which the parent holds, to a fraction of the job's own cap.
	outputShare = 4
)

// Options are the limits of a Pool. A zero value means the one in Defaults.
type Options struct {
	// Workers is how many jobs run at once.
	Workers int
	// MemoryBytes is what one job may use, beyond what the idle binary does.
	MemoryBytes int64
	// Timeout is how long one job may run. Waiting for a free worker does not count.
	Timeout time.Duration
}

// Defaults are the limits that hold unless Options say otherwise. The memory leaves a script
// room to work on an 8 MB package of small resources, which takes about 240 MiB to load.
var Defaults = Options{Workers: 2, MemoryBytes: 320 << 20, Timeout: 20 * time.Second}

// Pool bounds how many workers run, and what each may use. Namespaces take turns at them.
type Pool struct {
	options Options
	workers *turns.Queue
}

// NewPool returns a pool. It holds no process while it is idle.
func NewPool(options Options) *Pool {
	options.Workers = cmp.Or(max(options.Workers, 0), Defaults.Workers)
	options.MemoryBytes = cmp.Or(max(options.MemoryBytes, 0), Defaults.MemoryBytes)
	options.Timeout = cmp.Or(max(options.Timeout, 0), Defaults.Timeout)
	return &Pool{options: options, workers: turns.NewQueue(int64(options.Workers))}
}

// MemoryBytes is the cap of each job.
func (p *Pool) MemoryBytes() int64 { return p.options.MemoryBytes }

// Result is what a job wrote.
type Result struct {
	Output []byte
	// Log is cut at 64 KiB. It is set even when Run fails.
	Log string
}

// Run runs the named job in a new worker, and waits for it to end.
func (p *Pool) Run(ctx context.Context, job string, input io.Reader) (Result, error) {
	if !serving.Load() {
		return Result{}, errors.New("this program cannot start a worker: its main does not serve worker jobs")
	}
	var result Result
	var failure error
	if err := p.workers.Do(ctx, func() { result, failure = p.run(ctx, job, input) }); err != nil && failure == nil {
		return Result{}, fmt.Errorf("waiting for a free worker: %w", err)
	}
	return result, failure
}

func (p *Pool) run(ctx context.Context, job string, input io.Reader) (Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	deadline := time.AfterFunc(p.options.Timeout, func() {
		stop(fmt.Errorf("%w: the limit is %s (--function-timeout)", ErrTimeout, p.options.Timeout))
	})
	defer deadline.Stop()

	maxOutput := p.options.MemoryBytes / outputShare
	output := &boundedBuffer{limit: maxOutput, onOverflow: func() {
		stop(fmt.Errorf("%w: the limit is %d bytes, a quarter of --function-memory-bytes", ErrOutput, maxOutput))
	}}
	log := &boundedBuffer{limit: maxLogBytes}

	cmd, err := p.command(ctx, job)
	if err != nil {
		return Result{}, fmt.Errorf("finding the worker's binary: %w", err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, log
	err = p.supervise(cmd, stop)

	switch {
	case ctx.Err() != nil:
		return Result{Log: log.text()}, context.Cause(ctx)
	case err == nil:
		return Result{Output: output.data, Log: log.text()}, nil
	case cmd.ProcessState == nil:
		return Result{}, fmt.Errorf("starting a worker: %w", err)
	case outOfMemory(cmd.ProcessState):
		// The log ends in the Go runtime's dump, which would not help the function's author.
		return Result{}, p.memoryError()
	default:
		return Result{Log: log.text()}, fmt.Errorf("the %s worker failed: %w", job, err)
	}
}

func (p *Pool) command(ctx context.Context, job string) (*exec.Cmd, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, workerFlag, job, strconv.FormatInt(p.options.MemoryBytes, 10))
	cmd.Args[0] = os.Args[0]
	cmd.Env = []string{}
	cmd.Dir = "/"
	return cmd, nil
}

// supervise runs cmd to its end, and calls stop if it grows past the cap.
func (p *Pool) supervise(cmd *exec.Cmd, stop context.CancelCauseFunc) error {
	// Nothing is written to the lifeline. It closes when this process ends, however that happens.
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _, _ = theirs.Close(), ours.Close() }()
	if hasLifeline {
		cmd.ExtraFiles = []*os.File{theirs}
	}

	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan struct{})
	defer close(done)
	go func() {
		if outgrows(cmd.Process.Pid, p.options.MemoryBytes*memoryFactor, done) {
			stop(p.memoryError())
		}
	}()
	return cmd.Wait()
}

func (p *Pool) memoryError() error {
	return fmt.Errorf("%w: the limit is %d bytes (--function-memory-bytes)", ErrMemory, p.options.MemoryBytes)
}

// boundedBuffer keeps the first limit bytes written to it, and drops the rest.
type boundedBuffer struct {
	limit      int64
	onOverflow func()

	data       []byte
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	keep := min(int64(len(p)), b.limit-int64(len(b.data)))
	b.data = append(b.data, p[:keep]...)
	if keep < int64(len(p)) && !b.overflowed {
		b.overflowed = true
		if b.onOverflow != nil {
			b.onOverflow()
		}
	}
	return len(p), nil
}

func (b *boundedBuffer) text() string {
	text := strings.ToValidUTF8(string(b.data), "\uFFFD")
	if b.overflowed {
		text += "\n[the rest was cut]\n"
	}
	return text
}
