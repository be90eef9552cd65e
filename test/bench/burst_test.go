// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

const (
	burstSize = 200
	blueprint = "blueprints.seeded-0.w1"
)

// burst clones, proposes and publishes packages in the Repository "sites".
func burst(t *harness.Tenant) time.Duration {
	tr := track(t)
	name := func(i int) string { return fmt.Sprintf("sites.app-%d.v1", i) }
	return timed(func() {
		for _, lifecycle := range lifecycles {
			each(burstSize, func(i int) error {
				if lifecycle == api.LifecycleDraft {
					return t.Client.Create(t.Ctx, t.NewDraft(name(i), harness.CloneOf(blueprint)))
				}
				return t.SetLifecycle(name(i), lifecycle)
			})
			for i := range burstSize {
				tr.reach(name(i), lifecycle)
			}
		}
	})
}

func median(count int, measure func(i int) time.Duration) time.Duration {
	times := make([]time.Duration, count)
	for i := range times {
		times[i] = measure(i)
	}
	slices.Sort(times)
	return times[count/2]
}

var _ = Describe("Writing", func() {
	DescribeTable("a burst", func(work string, g goal, delay time.Duration) {
		t := newTenant()
		t.Register("blueprints", seed(t, "blueprints", 1, 1))
		least := measureFloor(t, t.Draft("blueprints.model.v1", harness.CloneOf(blueprint)), burstSize, len(lifecycles))
		remote := t.AddRepository("sites", harness.Deployment)
		remote.Intercept(func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				time.Sleep(delay)
				next.ServeHTTP(w, r)
			})
		})
		before := remote.Pushes()
		reportAgainstFloor(work, g, burst(t), least)
		pushes := remote.Pushes() - before
		report(work+": pushes", goal{60, "pushes"}, float64(pushes), "%d", pushes)
	},
		Entry("on loopback", Label("burst"), "Burst of 200 packages", times(2), time.Duration(0)),
		Entry("with a delay", Label("delay"), "Burst, 50 ms added to each Git request", noGoal, 50*time.Millisecond),
	)

	It("a content push", Label("push"), func() {
		const name = "repo.app.v1"
		t := newTenant()
		t.AddRepository("repo")
		t.Draft(name, harness.Init())
		tr := track(t)
		took := median(51, func(i int) time.Duration {
			update := t.Resources(name)
			update.Spec.Resources = packageFiles("app", i)
			return timed(func() {
				Expect(t.Client.Update(t.Ctx, update)).To(Succeed())
				tr.until(func() bool { return tr.ready[name].request == update.ResourceVersion })
			})
		})
		report("Content push until Ready, two builtins", seconds(0.15), took.Seconds(), "%d ms", took.Milliseconds())
	})
})
