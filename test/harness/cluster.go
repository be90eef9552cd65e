// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package harness lets a Ginkgo suite use a sandbox as its users would: through the Kubernetes API, kubectl and git.
//
// A suite calls sandbox.Reexec in TestMain and Start in BeforeSuite. Each spec then works in a Tenant of its own.
// A method that returns no error fails the spec.
package harness

import (
	"context"
	"os"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox"
)

const (
	// patience is long because a deadline that passes means failure, and CI machines are slow.
	patience = 90 * time.Second
	logLines = 60
)

var raceReport = regexp.MustCompile(`(?s)WARNING: DATA RACE\n.*?(={18}|$)`)

// Cluster is a running sandbox.
type Cluster struct {
	*sandbox.Sandbox
	// Scheme knows Kubernetes' kinds and ours. A suite may add more.
	Scheme *runtime.Scheme
	// Admin may do anything.
	Admin client.WithWatch
}

// Start runs a sandbox until the suite, or the container that calls it, ends. Options.Dir is chosen here.
func Start(options sandbox.Options) *Cluster {
	GinkgoHelper()
	options.Disposable = true
	c := StartUntuned(options)
	// Each look takes processor time from the work that it waits for, and from the other suites.
	SetDefaultEventuallyPollingInterval(60 * time.Millisecond)
	return c
}

// StartUntuned is Start for a benchmark, which needs a Kubernetes that costs what a user's does, and close polling.
func StartUntuned(options sandbox.Options) *Cluster {
	GinkgoHelper()
	logf.SetLogger(GinkgoLogr)
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(25 * time.Millisecond)

	c := &Cluster{Scheme: runtime.NewScheme()}
	builder := runtime.NewSchemeBuilder(clientscheme.AddToScheme,
		configv1alpha1.AddToScheme, configv1alpha2.AddToScheme, porchv1alpha1.AddToScheme, porchv1alpha2.AddToScheme)
	Expect(builder.AddToScheme(c.Scheme)).To(Succeed())

	options.Dir, options.Log = GinkgoT().TempDir(), GinkgoWriter
	var err error
	c.Sandbox, err = sandbox.Start(context.Background(), options)
	Expect(err).NotTo(HaveOccurred())
	// Cleanups run last to first, so this also sees what the managers log as they stop.
	DeferCleanup(c.failOnRace)
	DeferCleanup(c.Stop)
	c.Admin = c.NewClient(c.Config)
	return c
}

// NewClient makes a client that reads from no cache.
func (c *Cluster) NewClient(config *rest.Config) client.WithWatch {
	GinkgoHelper()
	made, err := client.NewWithWatch(config, client.Options{Scheme: c.Scheme})
	Expect(err).NotTo(HaveOccurred())
	return made
}

// Logs returns all that the managers have logged.
func (c *Cluster) Logs() string {
	GinkgoHelper()
	var all strings.Builder
	for _, manager := range c.Managers {
		data, err := os.ReadFile(manager.LogPath)
		Expect(err).NotTo(HaveOccurred())
		all.Write(data)
	}
	return all.String()
}

// failOnRace speaks for the race detector, whose exit status is lost with the managers and their restarts.
func (c *Cluster) failOnRace() {
	if report := raceReport.FindString(c.Logs()); report != "" {
		Fail("A manager has a data race:\n" + report)
	}
}

// printLogs shows the last lines that mention a word, for a spec that failed.
func (c *Cluster) printLogs(word string) {
	var lines []string
	for line := range strings.Lines(c.Logs()) {
		if strings.Contains(line, word) {
			lines = append(lines, line)
		}
	}
	GinkgoWriter.Print(strings.Join(lines[max(0, len(lines)-logLines):], ""))
}

// Corpus returns the folder of real packages and repositories, and skips the spec without one.
func Corpus() string {
	dir := os.Getenv("PORCH_CORPUS")
	if dir == "" {
		Skip("PORCH_CORPUS is not set")
	}
	return dir
}
