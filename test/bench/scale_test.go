// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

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
	DescribeTable("one large repository", func(packages int, listings int, memoryGoal goal) {
		tags, revisions := packages*tagsPerPackage, packages*(tagsPerPackage+1)
		t := newTenant()
		remote := seed(t, "large", packages, tagsPerPackage)
		other := t.Cluster.NewTenant()
		other.Register("model", seed(other, "model", 1, 1))
		least, tr := measureFloor(other, other.Ready("model.seeded-0.w1"), revisions, 1), track(t)

		By("syncing")
		took := timed(func() {
			Expect(t.Client.Create(t.Ctx, t.NewRepository("large", remote.URL))).To(Succeed())
			tr.reachCount(revisions)
		})
		reportAgainstFloor(fmt.Sprintf("Cold sync of %d revisions", revisions), times(1.3), took, least)
		reportMemory(t, fmt.Sprintf("Memory after the sync of %d", revisions), memoryGoal)

		By("publishing")
		t.AddRepository("empty")
		large, empty := publishTimes(t, tr, "large", "empty")
		allowed := time.Duration(listings) * listingTime(remote)
		report(fmt.Sprintf("Propose and publish among %d tags", tags), times(1.5), ratio(large-allowed, empty),
			"%d ms; less %d ms of listings, %.2f x the %d ms in an empty one",
			large.Milliseconds(), allowed.Milliseconds(), ratio(large-allowed, empty), empty.Milliseconds())

		By("syncing again, and restarting")
		writes, pushes := tr.writeCount(), remote.Pushes()
		resync := timed(func() { t.Sync("large") })
		restart := timed(func() {
			Expect(t.Cluster.Managers[0].Kill(t.Ctx)).To(Succeed())
			t.Sync("large")
		})
		awaitIdle(t)
		writes, pushes = tr.writeCount()-writes, remote.Pushes()-pushes
		report(fmt.Sprintf("Resync of %d, then restart", revisions), goal{0, "writes"}, float64(writes+pushes),
			"%.1f s and %.1f s, %d writes, %d pushes", resync.Seconds(), restart.Seconds(), writes, pushes)
		reportMemory(t, fmt.Sprintf("Memory after the restart with %d", revisions), memoryGoal)
	},
		Entry("of 1,200 revisions", Label("1200"), 200, 0, noGoal),
		Entry("of 12,000 revisions", Label("12000"), 2000, 2, mib(300)),
	)

	It("many repositories", Label("repositories"), func() {
		const count = 500
		t := newTenant()
		reportMemory(t, "Memory when idle", mib(100))
		urls := make([]string, count)
		for i := range urls {
			urls[i] = seed(t, fmt.Sprint("repo-", i), 2, 2).URL
		}
		tr := track(t)
		waits := make([]time.Duration, count)
		took := timed(func() {
			each(count, func(i int) (err error) {
				repository := t.NewRepository(fmt.Sprint("repo-", i), urls[i])
				waits[i] = timed(func() { err = t.Client.Create(t.Ctx, repository) })
				return err
			})
			tr.reachCount(count * 6)
		})
		report("Sync of 500 repositories of 6 revisions", noGoal, took.Seconds(),
			"%.1f s; the slowest registration took %.1f s", took.Seconds(), slices.Max(waits).Seconds())
		reportMemory(t, "Memory with those", mib(500))
	})

	It("one package with many revisions", Label("revisions"), func() {
		cost := func(versions int) time.Duration {
			t := newTenant()
			remote, tr := seed(t, "long", 1, versions), track(t)
			// The first Repository also pays for what the manager does only once.
			t.Register("first", seed(t, "first", 1, 1))
			awaitIdle(t)
			before := processorTime(t)
			t.Register("long", remote)
			tr.reachCount(versions + 3)
			awaitIdle(t)
			return processorTime(t) - before
		}
		few, many := cost(50), cost(500)
		report("Registering one package with 500 revisions", times(11), ratio(many, few),
			"%.2f s of processor time, %.1f x the %.2f s of 50", many.Seconds(), ratio(many, few), few.Seconds())
	})

	It("four shards", Label("shards"), func() {
		const packages = 500
		shards := []string{"a", "b", "c", "d"}
		revisions := len(shards) * packages * (tagsPerPackage + 1)
		t := newTenantWith(sandbox.Options{Shards: shards})
		tr, idle := track(t), memoryOf(t.Cluster.Managers[1], "VmRSS")
		for _, shard := range shards {
			repository := t.NewRepository(shard, seed(t, shard, packages, tagsPerPackage).URL)
			repository.Labels = map[string]string{configv1alpha1.ShardLabel: shard}
			Expect(t.Client.Create(t.Ctx, repository)).To(Succeed())
		}
		tr.reachCount(revisions)
		var largest float64
		for _, m := range t.Cluster.Managers[1:] {
			largest = max(largest, memoryOf(m, "VmRSS"))
		}
		report(fmt.Sprintf("Memory of the largest of four shards, with %d revisions", revisions), noGoal, largest,
			"%.0f MiB, from %.0f MiB when idle", largest, idle)
		reportMemory(t, "Memory of the main Deployment beside them", noGoal)
	})
})
