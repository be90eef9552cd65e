// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"math/rand/v2"
	"net/http"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

// This order of events is too rare to leave to chance.
var _ = Describe("A late reply", func() {
	It("does not hide a later write from the replica that waited for it", func() {
		w := newWorld(setting{}, rand.New(rand.NewPCG(*seed, 0)))
		t, u := w.tenant, w.users[0]
		name := u.objectName(u.create(t.Ctx, blueprint))
		t.Ready(name)
		leader, follower := u.routes[1], u.routes[2]
		if !leads(cluster.Managers[0]) {
			leader, follower = follower, leader
		}
		add := func(route client.Client, file string) error {
			patch := mergePatch(`{"spec":{"resources":{%q:""}}}`, file)
			return route.Patch(t.Ctx, &porchv1alpha1.PackageRevisionResources{ObjectMeta: t.Meta(name)}, patch)
		}

		landed, release, first := make(chan struct{}), make(chan struct{}), make(chan error, 1)
		late := replyAfter(func() {
			close(landed)
			select {
			case <-release:
			case <-t.Ctx.Done():
			}
		})
		var pushes atomic.Int32
		u.git.Intercept(func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
				if gitserver.IsPush(r) && pushes.Add(1) == 1 {
					late(reply, r, next)
				} else {
					next.ServeHTTP(reply, r)
				}
			})
		})
		go func() { first <- add(follower, "first.txt") }()
		Eventually(landed).Should(BeClosed())
		Expect(add(leader, "second.txt")).To(Succeed())
		t.Ready(name)
		close(release)
		Expect(<-first).To(Succeed())

		resources := &porchv1alpha1.PackageRevisionResources{}
		Expect(follower.Get(t.Ctx, t.Key(name), resources)).To(Succeed())
		Expect(resources.Spec.Resources).To(And(HaveKey("first.txt"), HaveKey("second.txt")))
	})
})
