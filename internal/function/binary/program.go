// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package binary runs a function as a child process.
package binary

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"github.com/porch-operator/porch/internal/function/evaluator"
)

const (
	// logHalf is how much of stderr is kept from each end.
	logHalf = 16 << 10
	// pipeGrace is how long the program's own children may hold its output open after it has ended.
	pipeGrace = 2 * time.Second
)

// Program is a command that speaks the KRM function protocol.
type Program struct {
	Command []string
	// Env and Dir are as in exec.Cmd.
	Env []string
	Dir string
	// MaxOutputBytes bounds stdout.
	MaxOutputBytes int
	// MemoryBytes is unlimited if it is 0.
	MemoryBytes int64
}

// TimeoutError is the error for a function that ran for too long.
func TimeoutError(timeout time.Duration) error {
	return fmt.Errorf("the function timed out: it did not finish within %s", timeout)
}

// Evaluate runs the program once. None of its processes outlives the call.
func (p Program) Evaluate(ctx context.Context, request evaluator.Request) (evaluator.Response, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if request.Timeout > 0 {
		defer time.AfterFunc(request.Timeout, func() { stop(TimeoutError(request.Timeout)) }).Stop()
	}
	stdout, stderr := &output{limit: p.MaxOutputBytes, stop: stop}, &log{}
	cmd := exec.CommandContext(ctx, p.Command[0], p.Command[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = p.Env, p.Dir, pipeGrace
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(request.ResourceList), stdout, stderr

	err := run(cmd, p.MemoryBytes)
	response := evaluator.Response{Log: stderr.bytes()}
	switch {
	case ctx.Err() != nil:
		return response, context.Cause(ctx)
	case cmd.ProcessState == nil:
		return response, fmt.Errorf("the function cannot be started: %w", err)
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return response, signalError(status.Signal())
	}
	response.ResourceList, response.ExitCode = stdout.data, cmd.ProcessState.ExitCode()
	return response, nil
}

func signalError(signal syscall.Signal) error {
	if signal == syscall.SIGKILL {
		return errors.New("the function got SIGKILL, most likely because it ran out of memory (OOMKilled)")
	}
	return fmt.Errorf("the function crashed with signal %d (%s)", signal, signal)
}

// output stops the program once it has written too much.
type output struct {
	data  []byte
	limit int
	stop  context.CancelCauseFunc
}

func (o *output) Write(data []byte) (int, error) {
	if len(o.data)+len(data) > o.limit {
		err := fmt.Errorf("the output is too large: more than the limit of %d bytes", o.limit)
		o.stop(err)
		return 0, err
	}
	o.data = append(o.data, data...)
	return len(data), nil
}

// log keeps both ends of what is written, since either may hold the cause of a crash.
type log struct {
	head, tail []byte
	cut        bool
}

func (l *log) Write(data []byte) (int, error) {
	room := min(len(data), logHalf-len(l.head))
	l.head, l.tail = append(l.head, data[:room]...), append(l.tail, data[room:]...)
	if extra := len(l.tail) - logHalf; extra > 0 {
		l.tail, l.cut = l.tail[extra:], true
	}
	return len(data), nil
}

func (l *log) bytes() []byte {
	if l.cut {
		l.head = append(l.head, "\n...\n"...)
	}
	return append(l.head, l.tail...)
}
