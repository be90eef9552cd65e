// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

// tick is the unit of times in Linux's /proc.
const tick = 10 * time.Millisecond

func readProc(name string) string {
	text, err := os.ReadFile("/proc/" + name)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func number(text string) int {
	value, err := strconv.Atoi(text)
	Expect(err).NotTo(HaveOccurred())
	return value
}

// memoryOf returns a line of the manager's status, in MiB.
func memoryOf(m *sandbox.Manager, field string) float64 {
	status := readProc(fmt.Sprint(m.PID(), "/status"))
	return float64(number(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(status)[1]) >> 10)
}

func reportMemory(t *harness.Tenant, work string, g goal) {
	resident := memoryOf(t.Cluster.Managers[0], "VmRSS")
	report(work, g, resident, "%.0f MiB, of which %.0f are the program's file", resident,
		memoryOf(t.Cluster.Managers[0], "RssFile"))
}

func peakMiB(t *harness.Tenant) float64 {
	return memoryOf(t.Cluster.Managers[0], "VmHWM")
}

// processorTime is what the manager has used since its start.
func processorTime(t *harness.Tenant) time.Duration {
	_, afterName, _ := strings.Cut(readProc(fmt.Sprint(t.Cluster.Managers[0].PID(), "/stat")), ") ")
	fields := strings.Fields(afterName)
	return time.Duration(number(fields[11])+number(fields[12])) * tick
}

// awaitIdle waits until the manager's processor time all but stands still.
func awaitIdle(t *harness.Tenant) {
	last := -time.Hour
	Eventually(func() time.Duration {
		before := last
		last = processorTime(t)
		return last - before
	}, patience, time.Second).Should(BeNumerically("<=", 2*tick))
}

// awaitQuiet waits until the machine is mostly idle, as it is once Gitea has worked off its queues.
func awaitQuiet() {
	last := -time.Hour
	Eventually(func() time.Duration {
		before, all := last, strings.Fields(readProc("stat"))
		last = time.Duration(number(all[1])+number(all[3])) * tick
		return last - before
	}, patience, time.Second).Should(BeNumerically("<", 250*time.Millisecond))
}
