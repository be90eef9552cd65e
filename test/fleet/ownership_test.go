// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

const secondBranch = "refs/heads/drafts/app/packagevariant-2"

// publishedAndDraft gives the variant app a revision in each of those states.
func publishedAndDraft(fields ...string) {
	GinkgoHelper()
	applyVariant("app", append(fields, fromLatest, toEdge)...)
	approve("app", first)
	applyVariant("app", append(fields, fromLatest, toEdge, addLabel)...)
	awaitTarget("app", second, draft)
}

var _ = DescribeTableSubtree("A variant's revisions", func(downstream harness.RepositoryOption) {
	var edge harness.Remote

	BeforeEach(func() {
		addBlueprints()
		edge = t.AddRepository("edge", downstream)
	})

	It("are deleted or proposed for deletion with it, once Git agrees, and a new variant can take them back", func() {
		publishedAndDraft()
		edge.Hook("pre-receive", "echo frozen for the holidays; exit 1")
		deleteVariant("app")
		awaitReason("app", "Error", "frozen for the holidays")

		edge.Hook("pre-receive", "exit 0")
		awaitNoVariant("app")
		Expect(edge.Refs()).To(And(HaveKey("refs/tags/app/v1"), HaveKey("refs/heads/deletionProposed/app/v1"),
			Not(HaveKey(secondBranch))))
		Expect(lifecycle(first)).To(Equal(deletionProposed))
		Expect(variantOwners(first)).To(BeEmpty())

		applyVariant("app", fromLatest, toEdge, "adoptionPolicy: adoptExisting")
		awaitTarget("app", first, published)
		Expect(edge.Refs()).NotTo(HaveKey("refs/heads/deletionProposed/app/v1"))
	})

	It("are orphaned on request, and adopted by one variant only", func() {
		publishedAndDraft("deletionPolicy: orphan")
		refs := edge.Refs()
		deleteVariant("app")
		awaitNoVariant("app")
		Expect(edge.Refs()).To(Equal(refs))
		Expect(append(variantOwners(first), variantOwners(second)...)).To(BeEmpty())

		applyVariant("heir", fromLatest, toEdge)
		awaitReason("heir", "Error",
			"`clone` cannot create a new revision for package \"app\" that already exists in repo \"edge\"")
		applyVariant("heir", fromLatest, toEdge, "adoptionPolicy: adoptExisting", "labels: {adopted: 'true'}")
		awaitTarget("heir", second, draft)
		Expect(revision(first).GetLabels()).To(HaveKeyWithValue("adopted", "true"))

		applyVariant("rival", fromLatest, toEdge, "adoptionPolicy: adoptExisting")
		awaitReason("rival", "Error", "belongs to the PackageVariant heir")
		Expect(variantOwners(second)).To(HaveExactElements(HaveField("Name", "heir")))
	})

	It("get the deletion policy when it is deleted in the foreground", func() {
		publishedAndDraft()
		deleteVariant("app", client.PropagationPolicy(metav1.DeletePropagationForeground))
		awaitNoVariant("app")
		Expect(edge.Refs()).To(And(HaveKey("refs/heads/deletionProposed/app/v1"), Not(HaveKey(secondBranch))))
	})

	It("are orphaned by the policy in a foreground deletion, and by --cascade=orphan", func() {
		publishedAndDraft("deletionPolicy: orphan")
		refs := edge.Refs()
		for _, cascade := range []metav1.DeletionPropagation{
			metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan,
		} {
			deleteVariant("app", client.PropagationPolicy(cascade))
			awaitNoVariant("app")
			Expect(edge.Refs()).To(Equal(refs))

			applyVariant("app", fromLatest, toEdge, addLabel, "adoptionPolicy: adoptExisting")
			awaitTarget("app", second, draft)
			Expect(edge.Refs()).To(Equal(refs))
		}
	})

	It("get the deletion policy when the downstream changes", func() {
		publishedAndDraft()
		applyVariant("app", fromLatest, "downstream: {repo: edge, package: renamed}")
		awaitTarget("app", "edge.renamed.packagevariant-1", draft)
		Expect(edge.Refs()).NotTo(HaveKey(secondBranch))
		Expect(lifecycle(first)).To(Equal(deletionProposed))
		Expect(variantOwners(first)).To(HaveLen(1))
	})

	It("stay in Git when the namespace goes", func() {
		publishedAndDraft()
		refs := edge.Refs()
		Expect(t.Client.Delete(t.Ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: t.Namespace}})).
			To(Succeed())
		// The namespace's controller would get to it only after a pause.
		deleteVariant("app")
		awaitNoVariant("app")
		Expect(edge.Refs()).To(Equal(refs))
	})
},
	Entry("on v1alpha2", onV1alpha2),
	Entry("on v1alpha1", Label("v1alpha1"), harness.NotMigrated),
)

var _ = Describe("A variant", func() {
	var edge harness.Remote

	BeforeEach(func() {
		addBlueprints()
		edge = t.AddRepository("edge")
	})

	It("finds its revisions again when their Repository is registered anew", func() {
		publishedAndDraft()
		refs := edge.Refs()
		Expect(t.Client.Delete(t.Ctx, t.Repository("edge"))).To(Succeed())
		awaitReason("app", "Error", `repository "edge" not found`)
		Eventually(func() error { return t.Client.Create(t.Ctx, t.NewRepository("edge", edge.URL)) }).Should(Succeed())

		awaitTarget("app", second, draft)
		Expect(variantOwners(first)).To(HaveLen(1))
		Expect(edge.Refs()).To(Equal(refs))
	})

	It("keeps its revisions through a rollback and a migration", Label("v1alpha1"), func() {
		serve := func(version string) {
			GinkgoHelper()
			patch := fmt.Sprintf(`{"metadata":{"annotations":{%q:"%t"}}}`, config.MigrationAnnotation,
				version == "v1alpha2")
			Expect(t.MergePatch(t.Repository("edge"), patch)).To(Succeed())
			awaitVariant("app",
				HaveField("OwnedPackages", HaveExactElements(HaveField("APIVersion", HaveSuffix(version)))))
		}
		publishedAndDraft()
		serve("v1alpha1")
		approve("app", second)
		applyVariant("app", fromLatest, toEdge)
		awaitTarget("app", third, draft)

		serve("v1alpha2")
		approve("app", third)
		for _, name := range []string{first, second, third} {
			Expect(variantOwners(name)).To(HaveExactElements(HaveField("Name", "app")), name)
		}
		Expect(edge.Refs()).To(HaveLen(4), "the branch and three tags")
	})
})
