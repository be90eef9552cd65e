// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package subprocess

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

const (
	// threadStacks is room for the stacks that the C library maps, 8 MiB each, and barely touches.
	threadStacks = 64 << 20
	// idleBytes is room for the heap that the binary's libraries fill before main.
	idleBytes     = 16 << 20
	watchInterval = 5 * time.Millisecond
)

// executable stays right even after the file on disk was replaced.
func executable() (string, error) { return "/proc/self/exe", nil }

// capMemory lets this process map at most limit more bytes.
func capMemory(limit int64) error {
	used, err := readUsage(os.Getpid())
	if err != nil {
		return err
	}
	var current syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &current); err != nil {
		return err
	}
	total := min(uint64(used.mapped+limit+threadStacks), current.Max)
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: total, Max: total})
}

// outgrows watches a worker until done closes, and returns true as soon as it holds more than limit.
// RLIMIT_DATA alone is not enough: Go maps its heap over address space that it reserved, which Linux
// refuses only once the process is already past the limit. So one allocation of any size gets through.
func outgrows(pid int, limit int64, done <-chan struct{}) bool {
	tick := time.NewTicker(watchInterval)
	defer tick.Stop()
	for {
		select {
		case <-done:
			return false
		case <-tick.C:
			if used, err := readUsage(pid); err == nil && used.resident > limit+idleBytes*memoryFactor {
				return true
			}
		}
	}
}

// usage is a process's private memory, in bytes.
type usage struct{ mapped, resident int64 }

func readUsage(pid int) (usage, error) {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return usage{}, err
	}
	var size, resident, shared, text, lib, data int64
	if _, err := fmt.Sscan(string(statm), &size, &resident, &shared, &text, &lib, &data); err != nil {
		return usage{}, err
	}
	page := int64(os.Getpagesize())
	return usage{mapped: data * page, resident: (resident - shared) * page}, nil
}
