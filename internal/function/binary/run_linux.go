// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package binary

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// run gives the command a process group, and ends all of that.
func run(cmd *exec.Cmd, memoryBytes int64) error {
	killGroup := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr, cmd.Cancel = &syscall.SysProcAttr{Setpgid: true}, killGroup
	if err := cmd.Start(); err != nil {
		return err
	}
	// These fail only where there is nothing to do: the process has gone, or its limit is lower already.
	defer func() {
		_ = killGroup()
		go reap(cmd.Process.Pid)
	}()
	if limit := uint64(memoryBytes); limit > 0 {
		_ = unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}, nil)
	}
	return cmd.Wait()
}

// reap collects the orphans of a group, which fall to this process where it is a container's first.
func reap(group int) {
	for {
		if _, err := syscall.Wait4(-group, nil, 0, nil); err != nil {
			return
		}
	}
}
