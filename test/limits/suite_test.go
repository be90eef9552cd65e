// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux && !race

package limits_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

const (
	// memoryCap is what config/manager leaves the manager beside its workers.
	memoryCap = 1376 << 20
	// softLimit is its GOMEMLIMIT there.
	softLimit = "1200MiB"
	// fetchBytes stands in for the default, which would take a test too much disk.
	fetchBytes = 64 << 20
)

var (
	cluster *harness.Cluster
	pid     int
	t       *harness.Tenant
)

func TestLimits(t *testing.T) {
	t.Setenv("GOMEMLIMIT", softLimit)
	RegisterFailHandler(Fail)
	RunSpecs(t, "Limits")
}

var _ = BeforeSuite(func() {
	cluster = harness.Start(sandbox.Options{
		ManagerArgs: []string{fmt.Sprint("--repositories.max-fetch-bytes=", fetchBytes)},
	})
	pid = cluster.Managers[0].PID()
	// RLIMIT_DATA also counts what is mapped and never touched, such as the stacks of threads.
	capped := unix.Rlimit{Cur: memory("VmData") + memoryCap, Max: unix.RLIM_INFINITY}
	Expect(unix.Prlimit(pid, unix.RLIMIT_DATA, &capped, nil)).To(Succeed())
})

var _ = BeforeEach(func() {
	t = cluster.NewTenant()
})

var _ = AfterEach(func() {
	Expect(cluster.Managers[0].PID()).To(Equal(pid), "The manager died")
	// The limit lets one allocation of any size through.
	Expect(memory("VmHWM")).To(BeNumerically("<", memoryCap))
	GinkgoWriter.Printf("Peak resident memory so far: %d MiB\n", memory("VmHWM")>>20)
})

// memory reads one of the manager's figures, in bytes.
func memory(field string) uint64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	Expect(err).NotTo(HaveOccurred())
	kibibytes, err := strconv.ParseUint(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 10, 64)
	Expect(err).NotTo(HaveOccurred())
	return kibibytes << 10
}
