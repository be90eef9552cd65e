// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
)

// restart stops the manager, and starts it with more flags until the spec ends.
func restart(flags ...string) {
	GinkgoHelper()
	manager := cluster.Managers[0]
	Expect(manager.Stop(t.Ctx)).To(Succeed())
	Expect(manager.Start(t.Ctx, flags...)).To(Succeed())
	if len(flags) > 0 {
		DeferCleanup(func() { restart() })
	}
}

// removeCRD deletes a kind with all its objects, until the spec ends.
func removeCRD(plural string) {
	GinkgoHelper()
	t.Kubectl("delete", "crd", plural+".config.porch.kpt.dev", "--timeout", "2m")
	DeferCleanup(func() {
		manifest := "../../config/crd/bases/config.porch.kpt.dev_" + plural + ".yaml"
		t.Kubectl("create", "--filename", manifest)
		Eventually(t.TryKubectl).WithArguments("", "get", plural).Should(BeEmpty())
	})
}

// These come first, since a restart takes longer with each object that an earlier spec has left.
var _ = Describe("The operator", SpecPriority(1), func() {
	It("writes nothing to a settled fleet, also across a restart", Label("v1alpha1"), func() {
		blueprints := addBlueprints()
		edge, far := t.AddRepository("edge"), t.AddRepository("far", harness.NotMigrated)
		applyConfigMap("edge-site", "", "size: large")
		applySet("web", "upstream: {repo: blueprints, package: app, workspaceName: main}", `targets: [{
			repositories: [{name: edge, packageNames: [app, open]}, {name: far, packageNames: [app, open]}],
			template: {`+injectSite+", "+addLabel+"}}]")
		approve("web-edge-app", first)
		approve("web-far-app", "far.app.packagevariant-1")
		push("blueprints", blueprints, map[string]files{"other": blueprint("other")})
		awaitSet("web", counts("Ready", 4), counts("Current", 2))
		t.Ready("edge.app.main")
		t.Ready("blueprints.other.main")

		state := func() []any {
			kinds := "packagevariants,packagevariantsets,packagerevisions.v1alpha2.porch.kpt.dev"
			versions := t.Kubectl("get", kinds, "--output",
				"jsonpath={range .items[*]}{.metadata.name}@{.metadata.resourceVersion} {end}")
			return []any{strings.Fields(versions), edge.Pushes(), far.Pushes(), blueprints.Pushes()}
		}
		before := state()
		restart()
		By("waiting until a change elsewhere shows that the controllers are at work on both APIs")
		own := t
		t = cluster.NewTenant()
		addBlueprints()
		t.AddRepository("edge", harness.NotMigrated)
		applyVariant("app", fromLatest, toEdge)
		awaitTarget("app", first, draft)
		t = own
		Consistently(state, 2*time.Second, 500*time.Millisecond).Should(Equal(before))
	})

	It("makes one finished draft for each variant, though it is killed halfway", Label("v1alpha1"), func() {
		addBlueprints()
		edge, far := t.AddRepository("edge"), t.AddRepository("far", harness.NotMigrated)
		applyConfigMap("edge-site", "", "size: large")
		applySet("web", fromLatest, `targets: [{
			repositories: [{name: edge, packageNames: [a, b, c, d]}, {name: far, packageNames: [a, b, c, d]}],
			template: {`+injectSite+"}}]")
		Eventually(far.Refs).Should(HaveKey(HavePrefix("refs/heads/drafts/")))
		Expect(cluster.Managers[0].Kill(t.Ctx)).To(Succeed())

		awaitSet("web", counts("Ready", 8))
		for _, remote := range []harness.Remote{edge, far} {
			Expect(remote.Refs()).To(HaveLen(5), "the branch and four drafts")
			for _, pkg := range []string{"a", "b", "c", "d"} {
				Expect(remote.Git("show", "drafts/"+pkg+"/packagevariant-1:"+pkg+"/app.yaml")).To(has("size: large"))
			}
		}
	})

	It("leaves Git alone when the CRD of sets or of variants is deleted", Label("v1alpha1"), func() {
		addBlueprints()
		edge, far := t.AddRepository("edge"), t.AddRepository("far", harness.NotMigrated)
		applySet("web", fromLatest,
			"targets: [{repositories: [{name: edge, packageNames: [app, open]}, {name: far, packageNames: [open]}]}]")
		applyVariant("single", fromLatest, "downstream: {repo: far, package: single}")
		approve("web-edge-app", first)
		awaitSet("web", counts("Ready", 3))
		awaitTarget("single", "far.single.packagevariant-1", draft)
		refs := func() []map[string]string { return []map[string]string{edge.Refs(), far.Refs()} }
		before := refs()

		removeCRD("packagevariantsets")
		Eventually(variants).Should(HaveLen(1))
		removeCRD("packagevariants")
		for _, name := range []string{
			first, "edge.open.packagevariant-1", "far.open.packagevariant-1", "far.single.packagevariant-1",
		} {
			Expect(variantOwners(name)).To(BeEmpty(), name)
		}
		Expect(refs()).To(Equal(before))
	})

	It("runs variants without the v1alpha1 API", Label("v1alpha1"), func() {
		restart("--enable-v1alpha1=false")
		addBlueprints()
		t.AddRepository("edge", harness.NotMigrated)
		applyVariant("app", fromLatest, toEdge)
		awaitReason("app", "Error", "the v1alpha1 API is turned off")

		t.Kubectl("annotate", "repository", "edge", "porch.kpt.dev/v1alpha2-migration=true")
		awaitTarget("app", first, draft)
	})
})
