// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

func guardSpecs() {
	const name = "repo.app.one"

	It("publishes only once the readiness gates are met", func() {
		addRepository("repo")
		gated := newDraft(name)
		gated.Spec.ReadinessGates = []api.ReadinessGate{{ConditionType: "Reviewed"}}
		Expect(t.Client.Create(t.Ctx, gated)).To(Succeed())
		Expect(setLifecycle(t, name, proposed)).To(Succeed())
		Expect(decide(t, name, published)).To(failWith(forbidden, "readiness conditions not met", "Reviewed"))

		Expect(decide(t, name, draft)).To(Succeed())
		gated = get(name)
		gated.Status.Conditions = append(gated.Status.Conditions, api.Condition{Type: "Reviewed", Status: "True"})
		Expect(t.Client.Update(t.Ctx, gated)).To(Succeed())
		publish(name)
	})

	It("holds approvers to RBAC and to the Repository's policy, and records who approved", func() {
		remote := addRepository("repo", func(repo *configv1alpha1.Repository) {
			repo.Spec.Approval = &configv1alpha1.ApprovalPolicy{ForbidSelfApproval: true}
		})
		author, both, approver := t.As("ann", "porch-author"), t.As("bob", "porch-author", "porch-approver"),
			t.As("cat", "porch-approver")
		Expect(author.Client.Create(t.Ctx, newDraft(name))).To(Succeed())
		Expect(setLifecycle(both, name, proposed)).To(Succeed())
		Expect(decide(author, name, published)).To(failWith(forbidden, "packagerevisions/approval"))
		Expect(decide(both, name, published)).To(failWith(forbidden, "self-approval is forbidden"))

		work := remote.Clone()
		work.Git("checkout", "--quiet", "proposed/app/one")
		work.Commit("Slip something in", files{"app/extra.txt": "unreviewed"})
		work.Push("HEAD")
		t.Sync("repo")
		Expect(decide(approver, name, published)).To(failWith(forbidden, "the content changed after it was proposed"))

		Expect(decide(approver, name, draft)).To(Succeed())
		Expect(setLifecycle(author, name, proposed)).To(Succeed())
		approver.Kubectl("patch", qualified, name, "--subresource=approval", "--type=merge", "--patch",
			`{"spec":{"lifecycle":"Published"}}`)
		Expect(author.Kubectl("get", "packages")).To(ContainSubstring("repo.app"))
		Expect(get(name).Status.PublishedBy).To(Equal("cat"))
	})

	It("keeps an upstream that a revision of either API depends on", func() {
		addRepository("old")
		t.AddRepository("new")
		release("old.base.one", nil)
		t.Release("new.base.one", harness.Init(), nil)
		create("old.site.one", cloneOf("new.base.one"))
		t.Draft("new.site.one", harness.CloneOf("old.base.one"))

		Expect(setLifecycle(t, "old.base.one", deletionProposed)).To(Succeed())
		Expect(remove("old.base.one")).
			To(failWith(forbidden, "cannot delete package revision, it is referenced as upstream by: new.site.one"))
		Expect(t.SetLifecycle("new.base.one", porchv1alpha2.LifecycleDeletionProposed)).
			To(MatchError(ContainSubstring("old.site.one")))

		Expect(remove("old.site.one")).To(Succeed())
		Expect(t.SetLifecycle("new.base.one", porchv1alpha2.LifecycleDeletionProposed)).To(Succeed())
		throughV1alpha2.remove("new.site.one")
		Eventually(remove).WithArguments("old.base.one").Should(Succeed())
	})

	It("does not propose a draft that is held", func() {
		addRepository("repo")
		held := newDraft(name)
		held.Annotations = labels{porchv1alpha2.HoldAnnotation: "a variant"}
		Expect(t.Client.Create(t.Ctx, held)).To(Succeed())
		Expect(setLifecycle(t, name, proposed)).To(failWith(invalid, "held by a variant"))
		Expect(patch(name, `{"metadata":{"annotations":null}}`)).To(Succeed())
		publish(name)
	})

	It("reports an upgrade's conflicts, and follows its policy", func() {
		addRepository("repo")
		release("repo.base.one", files{"cm.yaml": configMap("cm", "base")})
		release("repo.site.one", files{"cm.yaml": configMap("cm", "mine")}, cloneOf("repo.base.one"))
		release("repo.base.two", files{"cm.yaml": configMap("cm", "theirs")}, editOf("repo.base.one"))
		for policy, value := range map[string]string{"local": "mine", "block": "theirs"} {
			task := upgradeOf("repo.site.one", "repo.base.main")
			task.Upgrade.ConflictPolicy = policy
			status := create("repo.site."+policy, task).Status
			Expect(status.MergeConflicts).To(ConsistOf(And(HaveField("File", "cm.yaml"),
				HaveField("Field", "data.value"), HaveField("Local", "mine"), HaveField("Upstream", "theirs"))))
			Expect(status).To(And(HaveField("MergeConflictCount", 1),
				HaveField("OpenFindings", map[string]int{"block": 1}[policy])))
			Expect(t.Files("repo.site." + policy)["cm.yaml"]).To(ContainSubstring("value: " + value))
		}
		Expect(setLifecycle(t, "repo.site.block", proposed)).To(failWith(forbidden, "1 open finding", "merge conflict"))
		Expect(patch("repo.site.block", `{"metadata":{"annotations":{%q:"true"}}}`,
			porchv1alpha2.AcknowledgeConflictsAnnotation)).To(Succeed())
		publish("repo.site.block")
		Expect(get("repo.site.block").Status.MergeConflicts).To(BeEmpty())
	})

	It("writes nothing to a suspended Repository", func() {
		remote := addRepository("repo")
		create(name)
		refs := remote.Refs()
		Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"suspend":true}}`)).To(Succeed())
		_, pushErr := push(name, rendering())
		Expect([]error{t.Client.Create(t.Ctx, newDraft("repo.other.one")), pushErr, setLifecycle(t, name,
			proposed), remove(name)}).
			To(HaveEach(failWith(badRequest, "suspended")))
		Expect(remote.Refs()).To(Equal(refs))
	})
}
