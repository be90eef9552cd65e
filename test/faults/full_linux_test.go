// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"math/rand/v2"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"
)

// A limit on the size of one process's files fails its writes part of the way, as a full disk does.
var fullCacheFaults = []fault{{name: "the cache is full", share: 60, inject: func(w *world, rng *rand.Rand) {
	processes.Lock()
	defer processes.Unlock()
	m := pick(rng, cluster.Managers)
	pid := m.PID()
	var usual unix.Rlimit
	Expect(unix.Getrlimit(unix.RLIMIT_FSIZE, &usual)).To(Succeed())
	limit := func(bytes uint64) {
		// A manager that has lost its lease ends by itself, and its number is then no longer ours.
		if m.PID() == pid {
			Expect(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: usual.Max}, nil)).
				To(Or(Succeed(), MatchError(unix.ESRCH)))
		}
	}
	limit(rng.Uint64N(1000))
	defer limit(usual.Cur)
	time.Sleep(time.Second)
	pause(w.tenant.Ctx, rng, time.Second)
}}}
