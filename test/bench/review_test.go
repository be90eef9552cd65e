// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

const siteDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: %s}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: "nginx:1.2%d"}
`

var porchctlProgram = sync.OnceValues(func() (string, error) {
	return gexec.Build("github.com/porch-operator/porch/cmd/porchctl")
})

// porchctl runs a command in the tenant's namespace, and returns what it printed.
func porchctl(t *harness.Tenant, args ...string) string {
	GinkgoHelper()
	program, err := porchctlProgram()
	Expect(err).NotTo(HaveOccurred())
	cmd := exec.Command(program, append(args, "--kubeconfig", t.Cluster.Kubeconfig, "--namespace", t.Namespace)...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + GinkgoT().TempDir()}, GinkgoWriter
	out, err := cmd.Output()
	Expect(err).NotTo(HaveOccurred())
	return string(out)
}

// newReviewedFleet gives each site a Git repository with app published, and a proposal that bumps its image.
func newReviewedFleet(size int) *harness.Tenant {
	t := newTenant()
	tr := track(t)
	for i := range size {
		var stream strings.Builder
		data := func(text string) { fmt.Fprintf(&stream, "data %d\n%s\n", len(text), text) }
		commit := func(ref, annotation string, version int) {
			fmt.Fprintf(&stream, "commit %s\nmark :%d\ncommitter Seed <seed@example.com> 1700000000 +0000\n",
				ref, version)
			data(fmt.Sprintf("Seed\n\nkpt:{\"package\":\"app\",\"workspaceName\":\"w%d\"%s}\n", version, annotation))
			if version > 1 {
				stream.WriteString("from :1\n")
			}
			files := packageFiles("app", 1)
			files["web.yaml"] = fmt.Sprintf(siteDeployment, siteName(i), version)
			for path, text := range files {
				fmt.Fprintf(&stream, "M 100644 inline app/%s\n", path)
				data(text)
			}
		}
		commit("refs/heads/main", `,"revision":"1"`, 1)
		commit("refs/heads/proposed/app/w2", "", 2)
		stream.WriteString("reset refs/tags/app/v1\nfrom :1\n\n")
		remote := t.NewRemote(siteName(i))
		remote.Pipe(stream.String(), "fast-import", "--quiet")
		Expect(t.Client.Create(t.Ctx, t.NewRepository(siteName(i), remote.URL, harness.Deployment))).To(Succeed())
	}
	for i := range size {
		tr.reach(siteName(i)+".app.w2", api.LifecycleProposed)
	}
	awaitIdle(t)
	return t
}

// besideKubectl reports the median time of some work, and that of listing the namespace's revisions.
func besideKubectl(t *harness.Tenant, name string, g goal, work func()) {
	// The first run of each builds a program, or fills a cache of discovery.
	warm := func(run func()) time.Duration {
		run()
		return median(5, func(int) time.Duration { return timed(run) })
	}
	took, listing := warm(work), warm(func() { t.Kubectl("get", "rpkg") })
	figure := ratio(took, listing)
	if g == seconds(g.limit) {
		figure = took.Seconds()
	}
	report(name, g, figure, "%.2f s, %.1f x the %.2f s of kubectl get rpkg",
		took.Seconds(), ratio(took, listing), listing.Seconds())
}

var _ = Describe("Review", Label("review"), func() {
	DescribeTable("a grouped diff, and the console", Label("console"), func(size int) {
		t := newReviewedFleet(size)
		besideKubectl(t, fmt.Sprintf("Grouped diff of %d sites", size), seconds(5), func() {
			shown := porchctl(t, "rpkg", "diff", "--selector", api.RepositoryLabel)
			Expect(shown).To(HavePrefix("%d revisions, with 1 distinct change\n", size))
			Expect(strings.Count(shown, "\n")).To(BeNumerically("<", 40))
		})
		measureConsole(t, size)
	},
		Entry("of 20 sites", Label("review-small"), 20),
		Entry("of 200 sites", 200),
	)

	DescribeTable("a search", func(packages int) {
		t := newTenant()
		remote, tr := seed(t, "large", packages, 1), track(t)
		Expect(t.Client.Create(t.Ctx, t.NewRepository("large", remote.URL))).To(Succeed())
		tr.reachCount(2 * packages)
		awaitIdle(t)
		besideKubectl(t, fmt.Sprintf("Search of %d packages", packages), seconds(5), func() {
			found := porchctl(t, "rpkg", "find", "--expr", `object.data.value.endsWith(" 1")`)
			Expect(strings.Count(found, "cm0.yaml")).To(Equal(packages))
		})
	},
		Entry("of 100 packages", Label("review-small"), 100),
		Entry("of 1,000 packages", 1000),
	)
})
