// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package faults_test runs random operations against two replicas while it breaks what they depend on,
// and then compares what the clients were told with what Git and the cluster hold. See docs/design/faults.md.
package faults_test

import (
	"context"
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
	"github.com/porch-operator/porch/test/harness/pgtest"
)

// faultsPerRound keeps repositories small, and a failure's history short.
const faultsPerRound = 50

// settings take turns, one to a round. A short run has the first three.
var settings = []setting{
	{enough: 60},
	{enough: 80, policy: true, shared: v1alpha2{}},
	{enough: 80, policy: true, shared: v1alpha1{}, database: true},
	{enough: 60, database: true},
	{enough: 80, policy: true, shared: v1alpha2{}, database: true},
	{enough: 80, policy: true, shared: v1alpha1{}},
}

var (
	faultCount = flag.Int("faults", 42, "Faults to inject.")
	seed       = flag.Uint64("seed", 1, "Seed of every random choice.")

	cluster *harness.Cluster
	// onDatabase says that the managers run with the DB store.
	onDatabase bool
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
	if _, err := pgtest.Find(); err == nil {
		for name, value := range pgtest.Start(GinkgoTB()).Variables() {
			GinkgoT().Setenv(name, value)
		}
	}
	cluster = harness.Start(sandbox.Options{Replicas: 2, ManagerArgs: []string{
		// Nothing asks for a sync, so only a health check finds what others pushed.
		"--repositories.health-check-frequency=3s",
		// Memory would hide a damaged cache folder.
		"--repositories.cache-memory-bytes=16384",
	}})
})

// useStore restarts the managers if they have the other store.
func useStore(database bool) {
	var args []string
	if database {
		if _, err := pgtest.Find(); err != nil {
			Skip(err.Error())
		}
		args = []string{"--cache-type=db"}
	}
	if database == onDatabase {
		return
	}
	for _, m := range cluster.Managers {
		Expect(m.Stop(context.Background())).To(Succeed())
	}
	for _, m := range cluster.Managers {
		Expect(m.Start(context.Background(), args...)).To(Succeed())
	}
	onDatabase = database
}

// These come last, so that a short run changes the store only once.
var _ = Describe("Under faults", SpecPriority(-1), func() {
	struck := map[string]int{}
	dealt := deal(*faultCount, rand.New(rand.NewPCG(*seed, 0)))
	for i, hand := range slices.Collect(slices.Chunk(dealt, min(faultsPerRound, (len(dealt)+2)/3))) {
		s := settings[i%len(settings)]
		It(fmt.Sprintf("every invariant holds (seed %d, round %d: %s)", *seed, i+1, s), func() {
			w := newWorld(s, rand.New(rand.NewPCG(*seed, uint64(i+1))))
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
