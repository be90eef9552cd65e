// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

const (
	tailLines = 20
	tailBytes = 16 << 10
)

// process is a child that leads its own process group and writes to a log file.
type process struct {
	name    string
	pid     int
	logPath string
	// logStart is where this run's output begins, after that of earlier runs.
	logStart int64
	// running ends when the process has, with a cause that shows the end of its log.
	running context.Context
	// unwatch lets a part of the control plane end without ending the sandbox.
	unwatch func() bool
}

func startProcess(name, logPath string, cmd *exec.Cmd) (*process, error) {
	output, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = output.Close() }()
	p := &process{name: name, logPath: logPath}
	if p.logStart, err = output.Seek(0, io.SeekEnd); err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = output, output, childAttributes()
	started := make(chan error)
	go p.run(cmd, started)
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	return p, nil
}

func (p *process) run(cmd *exec.Cmd, started chan<- error) {
	// Linux signals the child when the thread that started it ends, so that thread has to stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		started <- err
		return
	}
	running, exited := context.WithCancelCause(context.Background())
	p.pid, p.running = cmd.Process.Pid, running
	started <- nil

	_ = cmd.Wait() // ProcessState says the same, and also covers a clean exit.
	p.signal(syscall.SIGKILL)
	exited(fmt.Errorf("%s ended (%s)\n%s", p.name, cmd.ProcessState, p.logTail()))
}

// signal reaches the process and whatever it started. It does nothing once they are gone.
func (p *process) signal(sig syscall.Signal) {
	if p.running.Err() == nil {
		_ = syscall.Kill(-p.pid, sig)
	}
}

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.running.Done()
}

// stop asks the process to end, and kills it if the context ends first.
func (p *process) stop(ctx context.Context) {
	if p.running.Err() == nil {
		_ = syscall.Kill(p.pid, syscall.SIGTERM)
	}
	select {
	case <-p.running.Done():
	case <-ctx.Done():
		p.kill()
	}
}

// logTail quotes the last lines that this run wrote.
func (p *process) logTail() string {
	text, err := readEnd(p.logPath, p.logStart)
	if err != nil {
		return fmt.Sprintf("Its log is unreadable: %v", err)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	lines = lines[max(0, len(lines)-tailLines):]
	return fmt.Sprintf("The end of %s:\n    %s", p.logPath, strings.Join(lines, "\n    "))
}

// readEnd reads at most the last tailBytes of a file, and nothing before offset.
func readEnd(path string, offset int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(offset, size-tailBytes), tailBytes))
}
