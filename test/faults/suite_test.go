// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package faults_test runs random operations against two replicas while it breaks what they depend on,
// and then compares what the clients were told with what Git and the cluster hold. See docs/design/faults.md.
package faults_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

// faultsPerRound keeps repositories small, and a failure's history short.
const faultsPerRound = 50

var (
	faultCount = flag.Int("faults", 30, "Faults to inject.")
	seed       = flag.Uint64("seed", 1, "Seed of every random choice.")

	cluster *harness.Cluster
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

func TestFaults(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Faults")
}

var _ = BeforeSuite(func() {
	cluster = harness.Start(sandbox.Options{Replicas: 2, ManagerArgs: []string{
		// Nothing asks for a sync, so only a health check finds what others pushed.
		"--repositories.health-check-frequency=3s",
		// Memory would hide a damaged cache folder.
		"--repositories.cache-memory-bytes=16384",
	}})
})

var _ = Describe("Under faults", func() {
	struck := map[string]int{}
	dealt := deal(*faultCount, rand.New(rand.NewPCG(*seed, 0)))
	for i, hand := range slices.Collect(slices.Chunk(dealt, faultsPerRound)) {
		It(fmt.Sprintf("every invariant holds (seed %d, round %d)", *seed, i+1), func() {
			w := newWorld(rand.New(rand.NewPCG(*seed, uint64(i+1))))
			w.run(hand)
			for _, f := range hand {
				struck[f.name]++
			}
			AddReportEntry("Operations", w.tally())
			AddReportEntry("Faults so far", counts(struck))

			w.settle()
			for _, r := range w.repositories {
				found := r.checkHistory()
				Expect(found).To(BeEmpty(), func() string { return r.explain(found) })
			}
		})
	}
})

func counts(of map[string]int) (text string) {
	total := 0
	for _, name := range slices.Sorted(maps.Keys(of)) {
		text += fmt.Sprintf("%6d %s\n", of[name], name)
		total += of[name]
	}
	return text + fmt.Sprintf("%6d in all", total)
}
