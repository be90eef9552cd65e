// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
	fn "github.com/porch-operator/porch/test/harness/testfunction"
)

var _ = Describe("Sharing", func() {
	It("a draft beside another namespace's looping scripts", Label("turns"), func() {
		const loops, tries = 24, 11
		hog := newTenant()
		other := hog.Cluster.NewTenant()
		hog.AddRepository("repo")
		other.AddRepository("repo")
		name := func(i int) string { return fmt.Sprintf("repo.app-%d.v1", i) }
		each(loops, func(i int) error { return hog.Client.Create(hog.Ctx, hog.NewDraft(name(i), harness.Init())) })
		track(hog).reachCount(loops)
		tr := track(other)
		for i := range loops {
			Expect(hog.Push(name(i), fn.Package(`{image: starlark, configMap: {source: "while True: pass"}}`, ""))).
				To(Succeed())
		}
		var longest time.Duration
		took := median(tries, func(i int) time.Duration {
			wait := timed(func() {
				Expect(other.Client.Create(other.Ctx, other.NewDraft(name(i), harness.Init()))).To(Succeed())
				tr.reachCount(i + 1)
			})
			longest = max(longest, wait)
			return wait
		})
		report("New draft until Ready, beside 24 looping scripts", seconds(2), took.Seconds(),
			"median %d ms, longest %d ms", took.Milliseconds(), longest.Milliseconds())
	})
})
