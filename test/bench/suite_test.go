// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

// Package bench_test measures the product from outside, through the Kubernetes API, and prints one table.
// It fails if the median of the runs misses a goal.
package bench_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

const (
	// connections is how many requests the client has in flight.
	connections = 16
	patience    = 20 * time.Minute
)

var runs = flag.Int("runs", 3, "how often to measure each thing")

// manager is the real program, since the test's own code would count as its memory.
var manager string

var _ = BeforeSuite(func() {
	var err error
	manager, err = gexec.Build("github.com/porch-operator/porch/cmd")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(gexec.CleanupBuildArtifacts)
})

func TestMain(m *testing.M) {
	sandbox.Reexec()
	code := m.Run()
	if missed := printTable(os.Stdout); missed > 0 {
		fmt.Printf("\nFAIL: %d goal(s) missed\n", missed)
		code = 1
	}
	os.Exit(code)
}

func TestBench(t *testing.T) {
	RegisterFailHandler(Fail)
	suite, reporter := GinkgoConfiguration()
	// One seed keeps the rows in one order.
	suite.RandomSeed, suite.Timeout, suite.MustPassRepeatedly = 1, 6*time.Hour, *runs
	RunSpecs(t, "Benchmarks", suite, reporter)
}

// newTenant starts a sandbox of its own, so that no measurement carries another's objects.
// PORCH_PPROF is an address at which its manager serves profiles.
func newTenant() *harness.Tenant {
	return newTenantWith(sandbox.Options{})
}

func newTenantWith(options sandbox.Options) *harness.Tenant {
	options.ManagerProgram = cmp.Or(options.ManagerProgram, manager)
	if address := os.Getenv("PORCH_PPROF"); address != "" && options.Shards == nil {
		options.ManagerArgs = append(options.ManagerArgs, "--pprof-bind-address="+address)
	}
	cluster := harness.StartUntuned(options)
	cluster.Config.QPS, cluster.Config.ContentType = -1, runtime.ContentTypeJSON
	cluster.Admin = cluster.NewClient(cluster.Config)
	return cluster.NewTenant()
}

// each makes count calls over the client's connections.
func each(count int, call func(i int) error) {
	GinkgoHelper()
	var calls errgroup.Group
	calls.SetLimit(connections)
	for i := range count {
		calls.Go(func() error { return call(i) })
	}
	Expect(calls.Wait()).To(Succeed())
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}
