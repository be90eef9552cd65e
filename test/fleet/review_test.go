// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

const secondDraft = "drafts/app/packagevariant-2"

func fromRevision(number int) string {
	return fmt.Sprintf("upstream: {repo: blueprints, package: app, revision: %d}", number)
}

// as runs steps as another user.
func as(user *harness.Tenant, steps func()) {
	GinkgoHelper()
	own := t
	defer func() { t = own }()
	t = user
	steps()
}

// awaitFile reads a ref that may be missing for a moment, as that of a draft that is being replaced is.
func awaitFile(remote harness.Remote, branch, file string, text OmegaMatcher) {
	GinkgoHelper()
	Eventually(func() string {
		if commit := remote.Refs()["refs/heads/"+branch]; commit != "" {
			return remote.Git("show", commit+":app/"+file)
		}
		return ""
	}).Should(text)
}

var _ = DescribeTableSubtree("Reviewing a fleet", func(downstream harness.RepositoryOption) {
	var blueprints harness.Remote

	BeforeEach(func() { blueprints = addBlueprints() })

	It("counts whoever changed a set or a variant among the authors, until that change is published", func() {
		edge := t.AddRepository("edge", downstream, func(repository *config.Repository) {
			repository.Spec.Approval = &config.ApprovalPolicy{ForbidSelfApproval: true}
		})
		ann, bob := t.As("ann", "porch-author", "porch-approver"), t.As("bob", "porch-author", "porch-approver")
		carol := t.As("carol", "porch-approver")
		publishedOnlyBy := func(name string, approver *harness.Tenant, refused ...*harness.Tenant) {
			GinkgoHelper()
			awaitTarget("web-edge-app", name, draft)
			move(name, proposed)
			for _, user := range refused {
				as(user, func() { Expect(tryMove(name, published)).To(MatchError(has("self-approval"))) })
			}
			as(approver, func() { move(name, published) })
			awaitTarget("web-edge-app", name, published)
		}
		targets := func(template string) string {
			return "targets: [{repositories: [{name: edge}], template: {" + template + "}}]"
		}

		as(ann, func() { applySet("web", fromLatest, targets("")) })
		awaitTarget("web-edge-app", first, draft)
		as(bob, func() {
			applySet("web", fromLatest, targets(addLabel))
			awaitFile(edge, "drafts/app/packagevariant-1", "app.yaml", has("team: blue"))
			child := &config.PackageVariant{ObjectMeta: t.Meta("web-edge-app")}
			Expect(t.MergePatch(child, `{"metadata":{"annotations":null}}`)).To(Succeed())
			Expect(child.Annotations[config.EditedByAnnotation]).To(MatchJSON(`{"ann":1,"bob":2}`))
		})
		publishedOnlyBy(first, carol, ann, bob)
		Expect(edge.Git("log", "-1", "--format=%B", "app/v1")).To(has(`"authors":["ann","bob",`))

		as(bob, func() { applySet("web", fromLatest, targets(addLabel+", packageContext: {data: {tier: gold}}")) })
		publishedOnlyBy(second, ann, bob)
		release(blueprints, "v2", blueprint("two"))
		publishedOnlyBy(third, bob)
	})

	It("replaces what only the variant wrote once it is superseded, and holds back what a person edited", func() {
		edge := t.AddRepository("edge", downstream)
		release(blueprints, "v2", blueprint("bad"))
		release(blueprints, "v3", blueprint("three"))
		applyVariant("app", fromRevision(1), toEdge)
		approve("app", first)
		gone := func(fields ...string) {
			GinkgoHelper()
			applyVariant("app", append(fields, toEdge)...)
			awaitTarget("app", second, draft)
			applyVariant("app", fromRevision(1), toEdge)
			awaitTarget("app", first, published)
			Expect(edge.Refs()).To(HaveLen(2), "the branch and a tag")
		}
		gone(fromRevision(2))
		gone(fromRevision(1), "packageContext: {data: {mistake: made}}")

		By("replacing a proposal that lacks a change, and a draft that has the output of a withdrawn function")
		applyVariant("app", fromRevision(2), toEdge)
		awaitTarget("app", second, draft)
		move(second, proposed)
		applyVariant("app", fromRevision(2), toEdge, addLabel)
		awaitTarget("app", second, draft)
		Expect(t.Files(second)["app.yaml"]).To(has("version: bad", "team: blue"))
		applyVariant("app", fromRevision(2), toEdge)
		awaitTarget("app", second, draft)
		Expect(t.Files(second)["app.yaml"]).NotTo(has("team: blue"))

		By("holding a person's edit")
		replace(second, "app.yaml", "owner: nobody", "owner: ann")
		move(second, proposed)
		applyVariant("app", fromRevision(1), toEdge)
		awaitReason("app", config.ReasonSuperseded, second, "now follows blueprints.app.v1", "delete this revision")
		if t.Repository("edge").Migrated() {
			t.NotReady(second, api.ReasonSuperseded)
		}
		Expect(t.MergePatch(stub(second), fmt.Sprintf(`{"metadata":{"annotations":{%q:null}}}`,
			api.SupersededAnnotation))).To(Succeed())
		Expect(tryMove(second, published)).To(MatchError(has("Superseded")))
		Expect(tryMove(second, draft)).To(Succeed())
		Expect(tryMove(second, proposed)).To(MatchError(has("Superseded")))

		applyVariant("app", fromRevision(2), toEdge)
		awaitTarget("app", second, draft)
		Expect(revision(second).GetAnnotations()).NotTo(HaveKey(api.SupersededAnnotation))

		applyVariant("app", fromRevision(3), toEdge)
		awaitVariant("app", And(
			HaveField("Conditions", condition(config.ConditionReady, config.ReasonSuperseded)),
			HaveField("DownstreamTargets", HaveExactElements(HaveField("Name", third), HaveField("Superseded", true)))))
		Expect(edge.Git("show", secondDraft+":app/app.yaml")).To(has("owner: ann"))
		Expect(t.Client.Delete(t.Ctx, stub(second))).To(Succeed())
		awaitTarget("app", third, draft)
	})

	It("waits for a conflict to be accepted, and keeps a person's draft when its site leaves", func() {
		edge := t.AddRepository("edge", downstream)
		const sites = "targets: [{repositories: [{name: edge, packageNames: [app, plain]}]}]"
		applySet("web", fromLatest, sites)
		awaitTarget("web-edge-app", first, draft)
		replace(first, "app.yaml", "version: one", "version: mine")
		approve("web-edge-app", first)

		release(blueprints, "v2", blueprint("two"))
		awaitReason("web-edge-app", config.ReasonOpenFindings, second, "data.version", "porchctl rpkg accept")
		awaitSet("web", counts("OpenFindings", 1), counts("AwaitingApproval", 1),
			HaveField("Conditions", condition("Blocked", config.ReasonOpenFindings, "web-edge-app")))
		Expect(tryMove(second, proposed)).To(MatchError(has("open finding")))
		Expect(t.MergePatch(stub(second), fmt.Sprintf(`{"metadata":{"annotations":{%q:"true"}}}`,
			api.AcknowledgeConflictsAnnotation))).To(Succeed())
		set := awaitSet("web", counts("OpenFindings", 0), counts("AwaitingApproval", 2))

		replace(second, "app.yaml", "owner: nobody", "owner: ann")
		Expect(t.Client.Delete(t.Ctx, set, client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
		Eventually(variants).Should(BeEmpty())
		Eventually(t.Events).WithArguments(second).Should(ContainElement(has("Orphaned", "web-edge-app")))
		Expect(variantOwners(second)).To(BeEmpty())
		Expect(edge.Refs()).NotTo(HaveKey("refs/heads/drafts/plain/packagevariant-1"))
		Expect(edge.Git("show", secondDraft+":app/app.yaml")).To(has("owner: ann"))
	})
},
	Entry("on v1alpha2", onV1alpha2),
	Entry("on v1alpha1", Label("v1alpha1"), harness.NotMigrated),
)
