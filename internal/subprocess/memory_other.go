// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build !linux

package subprocess

import (
	"os"
	"runtime/metrics"
	"time"
)

func executable() (string, error) { return os.Executable() }

// capMemory has the worker watch its own heap, because only Linux counts that against RLIMIT_DATA.
func capMemory(limit int64) error {
	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for range time.Tick(5 * time.Millisecond) {
			if metrics.Read(heap); heap[0].Value.Uint64() > uint64(limit) {
				os.Exit(exitFatal)
			}
		}
	}()
	return nil
}

func outgrows(int, int64, <-chan struct{}) bool { return false }
