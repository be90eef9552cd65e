// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package subprocess

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
)

const (
	workerFlag = "--porch-worker"
	lifelineFD = 3

	exitFailed = 1
	// exitFatal is the Go runtime's code for a refused allocation or an exhausted stack.
	// Panics would share it, so a worker recovers those.
	exitFatal = 2
)

// hasLifeline is false where a child inherits no more than its three streams. Ctrl-C still ends it there.
const hasLifeline = runtime.GOOS != "windows"

// serving guards against starting a binary that would ignore workerFlag and run its own main again.
var serving atomic.Bool

// Job is the part of a function that runs in the worker. An error means that the job itself
// broke; a failure of the author's code belongs in the output.
type Job func(input io.Reader, output, log io.Writer) error

// A worker is short-lived, and its memory limit makes it collect when it must. This runs before most libraries fill
// the heap, which would otherwise take several collections at every start.
func init() {
	if isWorker() {
		debug.SetGCPercent(400)
	}
}

func isWorker() bool { return len(os.Args) == 4 && os.Args[1] == workerFlag }

// Main returns at once, unless a Pool started this process. Then it does the job and exits.
func Main(jobs map[string]Job) {
	serving.Store(true)
	if !isWorker() {
		return
	}
	code := 0
	if err := serve(jobs, os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = exitFailed
	}
	// os.Exit(0) would sleep for a second under the race detector.
	syscall.Exit(code)
}

func serve(jobs map[string]Job, name, memory string) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	job, ok := jobs[name]
	if !ok {
		return fmt.Errorf("there is no worker job %q", name)
	}
	memoryBytes, err := strconv.ParseInt(memory, 10, 64)
	if err != nil {
		return fmt.Errorf("reading the memory cap: %w", err)
	}
	if hasLifeline {
		go exitWithParent()
	}

	// Few threads, because in a cgo build each one's stack counts against the cap.
	runtime.GOMAXPROCS(min(2, runtime.GOMAXPROCS(0)))
	// Collect hard before the cap is reached, so that garbage alone never fails a job.
	debug.SetMemoryLimit(memoryBytes / 10 * 8)
	debug.SetMaxStack(int(memoryBytes / 4))
	if err := capMemory(memoryBytes * memoryFactor); err != nil {
		return fmt.Errorf("capping memory: %w", err)
	}

	output := bufio.NewWriter(os.Stdout)
	if err := job(bufio.NewReader(os.Stdin), output, os.Stderr); err != nil {
		return err
	}
	return output.Flush()
}

func exitWithParent() {
	_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
	os.Exit(exitFailed)
}

// outOfMemory tells whether a worker that its pool did not stop ended for lack of memory.
func outOfMemory(state *os.ProcessState) bool {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		// The kernel's OOM killer, or the C library when it cannot make a thread.
		return status.Signal() == syscall.SIGKILL || status.Signal() == syscall.SIGABRT
	}
	return slices.Contains([]int{exitFatal, exitNoShadowMemory}, state.ExitCode())
}
