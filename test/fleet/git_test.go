// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

var _ = DescribeTableSubtree("A variant, when Git changes behind its back,", func(downstream harness.RepositoryOption) {
	var blueprints, edge harness.Remote

	BeforeEach(func() {
		blueprints = addBlueprints()
		edge = t.AddRepository("edge", downstream)
		applyVariant("app", fromLatest, toEdge)
		approve("app", first)
	})

	It("works from what the branch has, and notices when the package has left it", func() {
		hotfix := func(file, text string) { push("edge", edge, map[string]files{"app": {file: text}}) }
		hotfix("app.yaml", strings.Replace(t.Files(first)["app.yaml"], "owner: nobody", "owner: fixed", 1))
		awaitTarget("app", "edge.app.main", published)
		release(blueprints, "v2", blueprint("two"))
		awaitTarget("app", second, draft)
		Expect(t.Files(second)["app.yaml"]).To(has("version: two", "owner: fixed"))

		By("making its draft anew, or rebasing it once a person has edited it")
		hotfix("first.txt", "first")
		awaitFile(edge, secondDraft, "", has("first.txt"))
		awaitTarget("app", second, draft)
		replace(second, "app.yaml", "owner: fixed", "owner: ann")
		hotfix("second.txt", "second")
		awaitFile(edge, secondDraft, "", has("second.txt"))
		approve("app", second)
		Expect(edge.Git("show", "main:app/app.yaml", "main:app")).To(has("owner: ann", "first.txt", "second.txt"))

		By("offering to put the package back")
		work := edge.Clone()
		work.Git("rm", "-r", "app")
		work.Commit("Remove app", files{"README.md": "Empty."})
		work.Push("HEAD:refs/heads/main")
		t.Sync("edge")
		approve("app", third)
		Expect(edge.Git("show", "main:app/app.yaml")).To(has("owner: ann"))
	})

	It("knows its own revisions again, and does not follow latest backwards", func() {
		release(blueprints, "v2", blueprint("two"))
		awaitTarget("app", second, draft)
		refs := edge.Refs()
		deleteVariant("app", client.PropagationPolicy(metav1.DeletePropagationOrphan))
		awaitNoVariant("app")
		applyVariant("app", fromLatest, toEdge)
		awaitTarget("app", second, draft)
		Expect(variantOwners(first)).To(HaveLen(1))
		Expect(edge.Refs()).To(Equal(refs))
		approve("app", second)

		By("losing its tag for one sync")
		refs = edge.Refs()
		edge.Git("tag", "--delete", "app/v2")
		t.Sync("edge")
		awaitTarget("app", "edge.app.main", published)
		edge.Git("update-ref", "refs/tags/app/v2", refs["refs/tags/app/v2"])
		t.Sync("edge")
		awaitTarget("app", second, published)
		Expect(variantOwners(second)).To(HaveLen(1))

		By("losing the upstream's tag")
		blueprints.Git("tag", "--delete", "app/v2")
		t.Sync("blueprints")
		awaitReason("app", config.ReasonWaitingForUpstream, "never goes back", "app/v2")
		Expect(edge.Refs()).To(Equal(refs))
		applyVariant("app", fromRevision(1), toEdge)
		awaitTarget("app", third, draft)
		Expect(t.Files(third)["app.yaml"]).To(has("version: one"))
	})
},
	Entry("on v1alpha2", onV1alpha2),
	Entry("on v1alpha1", Label("v1alpha1"), harness.NotMigrated),
)

var _ = It("upgrades after the upstream's history is rewritten with the same content", SpecPriority(1), func() {
	blueprints := t.AddRepository("blueprints")
	push("blueprints", blueprints, map[string]files{"app": blueprint("one"), "other": blueprint("odd")},
		"app/v1", "other/v1")
	t.AddRepository("edge")
	applyVariant("app", fromLatest, toEdge)
	awaitTarget("app", first, draft)
	replace(first, "app.yaml", "owner: nobody", "owner: ann")
	approve("app", first)
	applyVariant("other", "upstream: {repo: blueprints, package: other, latest: true}",
		"downstream: {repo: edge, package: other}")
	approve("other", "edge.other.packagevariant-1")

	work := blueprints.Clone()
	work.Git("checkout", "--orphan", "rewritten")
	work.Commit("Start anew", files{"other/app.yaml": blueprint("changed")["app.yaml"]})
	work.Push("+HEAD:refs/heads/main", "+HEAD:refs/tags/app/v1", "+HEAD:refs/tags/other/v1")
	blueprints.Git("gc", "--prune=now")
	restart()
	t.Sync("blueprints")

	push("blueprints", blueprints, map[string]files{"app": blueprint("two"), "other": blueprint("new")},
		"app/v2", "other/v2")
	awaitTarget("app", second, draft)
	Expect(t.Files(second)["app.yaml"]).To(has("version: two", "owner: ann"))
	awaitReason("other", "Error", "Push that commit to the upstream again")
})

var _ = It("waits until the upstream's moved tag is accepted", func() {
	const upstream = "blueprints.app.first"
	blueprints, edge := t.AddRepository("blueprints"), t.AddRepository("edge")
	t.Release(upstream, harness.Init(), blueprint("one"))
	applyVariant("app", fromLatest, toEdge)
	awaitTarget("app", first, draft)
	refs := edge.Refs()

	work := blueprints.Clone()
	work.Commit("Change what was published", files{"app/unseen.txt": "unseen"})
	work.Push("+HEAD:refs/tags/app/v1")
	t.Sync("blueprints")
	awaitReason("app", config.ReasonOpenFindings, upstream, "its tag was moved")
	Expect(edge.Refs()).To(Equal(refs))

	t.NotReady(upstream, "TagMoved")
	Expect(t.PatchRevision(upstream, `{"metadata":{"annotations":{"porch.kpt.dev/acknowledge-conflicts":"true"}}}`)).
		To(Succeed())
	awaitFile(edge, "drafts/app/packagevariant-1", "", has("unseen.txt"))
})
