// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

const workload = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
  namespace: example
  labels:
    app.kubernetes.io/name: %[1]s
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: %[1]s
  template:
    metadata:
      labels:
        app.kubernetes.io/name: %[1]s
    spec:
      containers:
      - name: server
        image: example.com/%[1]s:1.%[2]d.0
        args:
        - --listen=:8080
        - --name=%[1]s
        ports:
        - name: http
          containerPort: 8080
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
`

// workloads is that many bytes of Deployments, in 40 files. A new version changes every tenth.
func workloads(name string, bytes, version int) map[string]string {
	const count = 40
	files := map[string]string{}
	for file := range count {
		var text strings.Builder
		for i := 0; text.Len() < bytes/count; i++ {
			fmt.Fprintf(&text, workload, fmt.Sprintf("%s-%d-%d", name, file, i), version*max(1-i%10, 0))
		}
		files[fmt.Sprintf("workloads-%d.yaml", file)] = text.String()
	}
	return files
}

// upgradeLargeFleet returns the time for each site's upgrade, and the manager's peak in its whole life.
func upgradeLargeFleet(size int, options sandbox.Options) (time.Duration, float64) {
	f := newFleetOf(newTenantWith(options), size, 800<<10)
	f.createSet()
	f.reach(1, api.LifecycleDraft)
	f.publish(1)
	awaitIdle(f.Tenant)
	took := timed(func() {
		f.release(2)
		f.reach(2, api.LifecycleDraft)
	})
	Expect(f.sites[0].Git("show", "drafts/app/packagevariant-2:app/workloads-0.yaml")).To(ContainSubstring(":1.2.0"))
	defer func() { Expect(f.Cluster.Managers[0].Stop(f.Ctx)).To(Succeed()) }()
	return took / time.Duration(size), peakMiB(f.Tenant)
}

// readAtOnce has each client list the namespace's content once, as client-go does: it comes back after a 429.
func readAtOnce(t *harness.Tenant, clients int, limit string, atLeast int64) {
	server, err := kubernetes.NewForConfig(t.Cluster.Config)
	Expect(err).NotTo(HaveOccurred())
	var all errgroup.Group
	for range clients {
		all.Go(func() error {
			body, err := server.RESTClient().Get().Param("limit", limit).
				AbsPath("/apis/porch.kpt.dev/v1alpha1/namespaces", t.Namespace, "packagerevisionresources").
				Stream(t.Ctx)
			if err != nil {
				return err
			}
			defer func() { _ = body.Close() }()
			if size, err := io.Copy(io.Discard, body); err != nil || size < atLeast {
				return fmt.Errorf("the list ended after %d bytes: %w", size, err)
			}
			return nil
		})
	}
	Expect(all.Wait()).To(Succeed())
}

var _ = Describe("Memory", func() {
	DescribeTable("sites that upgrade a large package", func(size int) {
		took, peak := upgradeLargeFleet(size, sandbox.Options{})
		work := fmt.Sprintf("%d sites upgrade 0.8 MiB", size)
		report(work, mib(512), peak, "%.0f MiB at the peak, %d ms for a site", peak, took.Milliseconds())
		// A build without the budget has not the memory for as many.
		if program := os.Getenv("PORCH_BASELINE"); program != "" {
			before, peakBefore := upgradeLargeFleet(size/4, sandbox.Options{ManagerProgram: program})
			report(work+": time for a site", times(1), ratio(took, before),
				"%.2f x the baseline's %d ms; its %d sites peak at %.0f MiB", ratio(took, before),
				before.Milliseconds(), size/4, peakBefore)
		}
	},
		Entry("40", Label("large-40"), 40),
		Entry("200", Label("large-200"), 200),
	)

	It("readers of large packages", Label("readers"), func() {
		const packages, size = 5, 20 << 20
		t := newTenant()
		remote := t.NewRemote("large")
		work := remote.Clone()
		for i := range packages {
			name := fmt.Sprint("app-", i)
			files := map[string]string{name + "/Kptfile": fmt.Sprintf(kptfile, name)}
			for path, text := range workloads(name, size, 1) {
				files[name+"/"+path] = text
			}
			work.Commit("Add "+name, files)
		}
		work.Push("HEAD:refs/heads/main")
		t.Register("large", remote)
		paged := timed(func() { readAtOnce(t, 20, "500", 2*size) })
		whole := timed(func() { readAtOnce(t, 8, "0", packages*size) })
		report("20 clients read a page of 20 MiB packages, then 8 read all", mib(768), peakMiB(t),
			"%.0f MiB at the peak, in %.1f s and %.1f s", peakMiB(t), paged.Seconds(), whole.Seconds())
	})
})
