// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("Kptfile sync", func() {
	const name = "repo.app.v1"
	const gated = "info:\n  readinessGates:\n  - conditionType: Checked\n"
	var remote harness.Remote
	BeforeEach(func() {
		remote = t.AddRepository("repo")
		t.Draft(name, harness.Init())
	})

	It("mirrors the Kptfile in the object", func() {
		revision := t.Edit(name, files{
			"Kptfile": kptfile("app", "  labels:\n    example.com/tier: web\n  annotations:\n    owner: us\n", gated),
		})
		Expect(revision.Spec.PackageMetadata.Labels).To(Equal(map[string]string{"example.com/tier": "web"}))
		Expect(revision.Spec.PackageMetadata.Annotations).To(HaveKeyWithValue("owner", "us"))
		Expect(revision.Spec.ReadinessGates).To(ConsistOf(api.ReadinessGate{ConditionType: "Checked"}))
		Expect(revision.Labels).To(HaveKeyWithValue(api.KptfileLabelPrefix+"example.com__tier", "web"))

		revision = t.Edit(name, files{"Kptfile": kptfile("app")})
		Expect(revision.Spec.ReadinessGates).To(BeEmpty())
		Expect(revision.Labels).NotTo(HaveKey(HavePrefix(api.KptfileLabelPrefix)))
		Expect(t.Files(name)["Kptfile"]).NotTo(ContainSubstring("tier"))
	})

	It("writes the object's changes to the Kptfile, and keeps its comments", func() {
		t.Edit(name, files{"Kptfile": "# Ours.\n" + kptfile("app", "  labels:\n    old: a\n    kept: b # Why.\n")})
		Expect(t.PatchRevision(name, `{"spec":{"packageMetadata":{"labels":{"old":null,"new":"010"}},`+
			`"readinessGates":[{"conditionType":"Checked"}]}}`)).To(Succeed())
		Expect(t.Ready(name).Spec.PackageMetadata.Labels).To(Equal(map[string]string{"kept": "b", "new": "010"}))
		Expect(t.Files(name)["Kptfile"]).To(And(containAll("# Ours.\n", "kept: b # Why.", `new: "010"`,
			"conditionType: Checked"), Not(ContainSubstring("old: a"))))
	})

	It("keeps both an edit of the object and a push that follows at once", func() {
		Expect(t.PatchRevision(name, `{"spec":{"packageMetadata":{"labels":{"tier":"web"}}}}`)).To(Succeed())
		t.Edit(name, files{"a.txt": "a"})
		Expect(t.Files(name)).To(And(HaveKey("a.txt"), HaveKeyWithValue("Kptfile", ContainSubstring("tier: web"))))
	})

	It("leaves a published Kptfile alone", func() {
		t.Publish(name)
		refs := remote.Refs()
		Expect(t.PatchRevision(name, `{"spec":{"packageMetadata":{"labels":{"tier":"web"}}}}`)).To(Succeed())
		Expect(t.Ready(name).Status.Conditions).To(HaveEach(HaveField("Status", BeEquivalentTo("True"))))
		Expect(remote.Refs()).To(Equal(refs))
	})

	It("publishes only once each gate is met", func() {
		t.Edit(name, files{"Kptfile": kptfile("app", gated)})
		t.Move(name, api.LifecycleProposed)
		Expect(t.SetLifecycle(name, api.LifecyclePublished)).To(failWith("readiness conditions not met", "Checked"))

		t.Move(name, api.LifecycleDraft)
		t.Edit(name, files{
			"Kptfile": kptfile("app", gated, "status:\n  conditions:\n  - type: Checked\n    status: \"True\"\n"),
		})
		Expect(t.Publish(name).Status.PackageConditions).
			To(ContainElement(api.PackageCondition{Type: "Checked", Status: "True"}))
	})

	It("holds a gate that is taken off the spec of a proposal", func() {
		t.Edit(name, files{"Kptfile": kptfile("app", gated)})
		t.Move(name, api.LifecycleProposed)
		Expect(t.PatchRevision(name, `{"spec":{"readinessGates":null,"lifecycle":"Published"}}`)).To(Succeed())
		Expect(t.NotReady(name, api.ReasonGateNotMet)).To(ContainSubstring("Checked"))
		Expect(refNames(remote)).NotTo(ContainElement(HavePrefix("refs/tags")))

		By("going back, since there is no tag")
		t.Move(name, api.LifecycleDraft)
	})
})
