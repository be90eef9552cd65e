// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("Shards", Label("shards"), Ordered, ContinueOnFailure, func() {
	deploymentOf := func(shard string) string { return strings.TrimSuffix(mainDeployment+"-"+shard, "-") }
	inShard := func(shard string) harness.RepositoryOption {
		return func(repo *configv1alpha1.Repository) {
			repo.Labels = map[string]string{configv1alpha1.ShardLabel: shard}
		}
	}
	moveTo := func(tenant *harness.Tenant, repository, shard string) {
		label := configv1alpha1.ShardLabel + "=" + shard
		if shard == "" {
			label = configv1alpha1.ShardLabel + "-"
		}
		tenant.Kubectl("label", "--overwrite", "repository", repository, label)
	}
	pushesBy := func(shard string) int {
		return int(porch.scrape(porch.leader(deploymentOf(shard))).sum("porch_git_push_batch_size_count"))
	}

	BeforeAll(func() {
		porch.skipUnlessSpare()
		DeferCleanup(porch.Kubectl, "delete", "deployments,poddisruptionbudgets", "-l", "k8s-app=porch-shard")
		porch.make("deploy", "CONFIG=config/shards")
	})

	It("each write only their own repositories, and clone from any", func() {
		tenant := newTenant()
		upstream := harness.Init()
		for _, shard := range []string{"one", "two", ""} {
			name := "in-" + strings.TrimPrefix(deploymentOf(shard), "porch-")
			before := pushesBy(shard)
			remote := tenant.AddRepository(name, inShard(shard))
			tenant.Draft(name+".app.first", upstream)
			tenant.Publish(name + ".app.first")
			Expect(pushesBy(shard)-before).To(Equal(remote.Pushes()), "shard %q", shard)
			Expect(tenant.Files(name + ".app.first")).To(HaveKey("Kptfile"))
			upstream = harness.CloneOf(name + ".app.first")
		}
	})

	It("leave a repository of an unknown shard alone, until it moves", func() {
		tenant := newTenant()
		remote := tenant.NewRemote("stray")
		Expect(tenant.Client.Create(tenant.Ctx, tenant.NewRepository("stray", remote.URL, inShard("three")))).
			To(Succeed())
		Consistently(remote.Requests, 2*time.Second).Should(BeZero())
		moveTo(tenant, "stray", "two")
		tenant.AwaitRepository("stray", configv1alpha1.ReasonReady)
	})

	It("lose nothing when a repository moves in the middle of its work", func() {
		tenant := newTenant()
		remote := tenant.AddRepository("moving")
		tags := make([]string, 0, 12)
		for round, shard := range []string{"one", "two", ""} {
			names := make([]string, 0, 4)
			for i := range 4 {
				pkg := fmt.Sprintf("p%d-%d", round, i)
				names, tags = append(names, "moving."+pkg+".first"), append(tags, pkg+"/v1")
				Expect(tenant.Client.Create(tenant.Ctx, tenant.NewDraft(names[i], harness.Init()))).To(Succeed())
			}
			for _, name := range names {
				tenant.Ready(name)
				Expect(tenant.Push(name, map[string]string{"name.txt": name})).To(Succeed())
			}
			for _, name := range names {
				tenant.Ready(name)
				tenant.Move(name, api.LifecycleProposed)
			}
			// Pushes are slowed, so that the former shard still has some in flight when the new one starts.
			remote.Intercept(slowPushes)
			for _, name := range names {
				Expect(tenant.SetLifecycle(name, api.LifecyclePublished)).To(Succeed())
			}
			moveTo(tenant, "moving", shard)
			for _, name := range names {
				Expect(tenant.Ready(name).Status.Revision).To(Equal(1))
				Expect(tenant.Files(name)).To(HaveKeyWithValue("name.txt", name))
			}
			remote.Intercept(nil)
		}
		Expect(strings.Fields(remote.Git("tag"))).To(ConsistOf(tags))
		Expect(remote.Refs()).To(HaveLen(len(tags) + 1))

		By("deleting the Repository, whose objects go while Git stays")
		refs := remote.Refs()
		tenant.Kubectl("delete", "repository", "moving", "--timeout=3m")
		Eventually(tenant.Revisions).Should(BeEmpty())
		Expect(remote.Refs()).To(Equal(refs))
	})
})

func slowPushes(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if gitserver.IsPush(r) {
			time.Sleep(500 * time.Millisecond)
		}
		next.ServeHTTP(w, r)
	})
}
