// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

// inspect returns a column of ps for the manager.
func inspect(t *harness.Tenant, column string) string {
	pid, err := os.ReadFile(filepath.Join(filepath.Dir(t.Cluster.Kubeconfig), "manager.pid"))
	Expect(err).NotTo(HaveOccurred())
	out, err := exec.Command("ps", "-o", column+"=", "-p", strings.TrimSpace(string(pid))).Output()
	Expect(err).NotTo(HaveOccurred())
	return strings.TrimSpace(string(out))
}

func residentMiB(t *harness.Tenant) int {
	kib, err := strconv.Atoi(inspect(t, "rss"))
	Expect(err).NotTo(HaveOccurred())
	return kib >> 10
}

// awaitIdle waits until the manager's processor time stands still.
func awaitIdle(t *harness.Tenant) {
	var last string
	Eventually(func() bool {
		before := last
		last = inspect(t, "time")
		return last == before
	}, patience, 3*time.Second).Should(BeTrue())
}

// publishTimes gives the median time to propose and publish one package, in each of two repositories.
// They take turns, so that both meet the same background work.
func publishTimes(t *harness.Tenant, tr *tracker, first, second string) (inFirst, inSecond time.Duration) {
	const rounds = 15
	once := func(repository string, i int) time.Duration {
		name := fmt.Sprintf("%s.timed-%d.v1", repository, i)
		t.Draft(name, harness.CloneOf(first+".seeded-0.w1"))
		defer tr.reach(fmt.Sprintf("%s.timed-%d.main", repository, i), api.LifecyclePublished)
		return timed(func() {
			for _, lifecycle := range []api.Lifecycle{api.LifecycleProposed, api.LifecyclePublished} {
				Expect(t.SetLifecycle(name, lifecycle)).To(Succeed())
				tr.reach(name, lifecycle)
			}
		})
	}
	others := make([]time.Duration, rounds)
	inFirst = median(rounds, func(i int) time.Duration {
		others[i] = once(second, i)
		return once(first, i)
	})
	return inFirst, median(rounds, func(i int) time.Duration { return others[i] })
}

// listingTime is how long the server's own git takes to list a remote's refs for a push.
func listingTime(remote harness.Remote) time.Duration {
	return median(15, func(int) time.Duration {
		return timed(func() { remote.Git("receive-pack", "--advertise-refs", ".") })
	})
}

var _ = Describe("Scale", func() {
	DescribeTable("one large repository", func(packages int, publishGoal, memoryGoal string) {
		tags, revisions := packages*tagsPerPackage, packages*(tagsPerPackage+1)
		t := newTenant()
		remote := seed(t, "large", packages, tagsPerPackage)
		other := t.Cluster.NewTenant()
		other.Register("model", seed(other, "model", 1, 1))
		least, tr := measureFloors(other, other.Ready("model.seeded-0.w1"), revisions, 1), track(t)

		By("syncing")
		took := timed(func() {
			Expect(t.Client.Create(t.Ctx, t.NewRepository("large", remote.URL))).To(Succeed())
			tr.reachCount(revisions)
		})
		report(fmt.Sprintf("Cold sync of %d revisions", revisions), "2 x", "%s", least.against(took))
		report("Memory after that sync", memoryGoal, "%d MiB", residentMiB(t))

		By("publishing")
		t.AddRepository("empty")
		large, empty := publishTimes(t, tr, "large", "empty")
		report(fmt.Sprintf("Propose and publish among %d tags", tags), publishGoal,
			"%d ms, %.2f x the %d ms in an empty one; one listing takes %d ms",
			large.Milliseconds(), float64(large)/float64(empty), empty.Milliseconds(),
			listingTime(remote).Milliseconds())

		By("syncing again, and restarting")
		writes, pushes := tr.writeCount(), remote.Pushes()
		resync := timed(func() { t.Sync("large") })
		restart := timed(func() {
			Expect(t.Cluster.Managers[0].Kill(t.Ctx)).To(Succeed())
			t.Sync("large")
		})
		awaitIdle(t)
		report("Resync, then restart", "no write, no push", "%.1f s and %.1f s, %d writes, %d pushes",
			resync.Seconds(), restart.Seconds(), tr.writeCount()-writes, remote.Pushes()-pushes)
		report("Memory after that restart", memoryGoal, "%d MiB", residentMiB(t))
	},
		Entry("of 1,200 revisions", Label("1200"), 200, "1.5 x", ""),
		Entry("of 12,000 revisions", Label("12000"), 2000, "1.5 x, plus listings", "300 MiB"),
	)

	It("many repositories", Label("repositories"), func() {
		const count = 500
		t := newTenant()
		report("Memory when idle", "100 MiB", "%d MiB", residentMiB(t))
		urls := make([]string, count)
		for i := range urls {
			urls[i] = seed(t, fmt.Sprint("repo-", i), 2, 2).URL
		}
		tr := track(t)
		took := timed(func() {
			each(count, func(i int) error {
				return t.Client.Create(t.Ctx, t.NewRepository(fmt.Sprint("repo-", i), urls[i]))
			})
			tr.reachCount(count * 6)
		})
		report("Memory with 500 repositories of 6 revisions", "500 MiB", "%d MiB, synced in %.1f s",
			residentMiB(t), took.Seconds())
	})
})
