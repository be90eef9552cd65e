// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("A shard", Ordered, ContinueOnFailure, func() {
	var sharded *harness.Cluster
	inShard := func(repo *configv1alpha1.Repository) {
		repo.Labels = map[string]string{configv1alpha1.ShardLabel: "one"}
	}
	shardOf := func(name string) func() string {
		return func() string { return t.Revision(name).Labels[configv1alpha1.ShardLabel] }
	}
	BeforeAll(func() { sharded = harness.Start(sandbox.Options{Shards: []string{"one"}}) })
	BeforeEach(func() { t = sharded.NewTenant() })

	It("takes over objects under any name, and gives them back", func() {
		remote := t.AddRepository("repo")
		named := t.NewDraft("repo.app.v1", harness.Init())
		named.Name = "my-name"
		Expect(t.Client.Create(t.Ctx, named)).To(Succeed())
		t.Ready(named.Name)

		t.Kubectl("label", "repository", "repo", configv1alpha1.ShardLabel+"=one")
		Eventually(shardOf(named.Name)).Should(Equal("one"))
		t.Publish(named.Name)
		t.Ready("repo.app.main")
		Expect(shardOf("repo.app.main")()).To(Equal("one"))

		By("keeping the label from users")
		Expect(t.PatchRevision(named.Name, fmt.Sprintf(`{"metadata":{"labels":{%q:"other"}}}`,
			configv1alpha1.ShardLabel))).To(Succeed())
		Expect(shardOf(named.Name)()).To(Equal("one"))

		t.Kubectl("label", "repository", "repo", configv1alpha1.ShardLabel+"-")
		Eventually(shardOf(named.Name)).Should(BeEmpty())
		t.Release("repo.app.v2", harness.CopyOf(named.Name), files{"a.txt": "a"})
		t.Sync("repo")
		Expect(revisionNames()).To(ConsistOf(named.Name, "repo.app.v2", "repo.app.main"))
		Expect(refNames(remote)).To(ConsistOf("refs/heads/main", "refs/tags/app/v1", "refs/tags/app/v2"))
	})

	It("takes over v1alpha1 revisions, and carries their labels to v1alpha2", func() {
		const name = "repo.app.v1"
		t.AddRepository("repo", harness.NotMigrated)
		harness.V1alpha1.Draft(t, name, "", files{"a.txt": "a"})
		t.Kubectl("label", "packagerevisions.v1alpha1.porch.kpt.dev", name, "tier=web")
		Expect(t.MergePatch(t.Repository("repo"), fmt.Sprintf(
			`{"metadata":{"labels":{%q:"one"},"annotations":{%q:"true"}}}`,
			configv1alpha1.ShardLabel, configv1alpha1.MigrationAnnotation))).To(Succeed())
		Expect(t.Ready(name).Labels).
			To(And(HaveKeyWithValue("tier", "web"), HaveKeyWithValue(configv1alpha1.ShardLabel, "one")))
	})

	It("clones what another shard publishes later, also by its derived name", func() {
		t.AddRepository("blueprints")
		t.AddRepository("site", inShard)
		upstream := t.NewDraft("blueprints.app.v1", harness.Init())
		upstream.Name = "the-blueprint"
		Expect(t.Client.Create(t.Ctx, upstream)).To(Succeed())
		t.Ready(upstream.Name)
		Expect(t.Client.Create(t.Ctx, t.NewDraft("site.app.v1", harness.CloneOf("blueprints.app.v1")))).To(Succeed())
		Expect(t.NotReady("site.app.v1", api.ReasonFailed)).To(ContainSubstring("must be published"))
		t.Publish(upstream.Name)
		t.Ready("site.app.v1")
	})
})
