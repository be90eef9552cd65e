// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

func annotated(key, value string, lifecycle api.Lifecycle) string {
	return fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}},"spec":{"lifecycle":%q}}`, key, value, lifecycle)
}

var _ = Describe("The rulebook", func() {
	const name, next = "repo.app.v1", "repo.app.next"
	var (
		remote     harness.Remote
		alice, bob *harness.Tenant
	)
	fourEyes := withPolicy(configv1alpha1.ApprovalPolicy{RequirePermission: true, ForbidSelfApproval: true})
	release := func(name string, source *api.PackageSource, content files) {
		GinkgoHelper()
		alice.Draft(name, source)
		alice.Edit(name, content)
		alice.Move(name, api.LifecycleProposed)
		bob.Move(name, api.LifecyclePublished)
	}
	// lateSubpackage asks for a subpackage at a ref that is not there yet, and returns what creates that ref.
	lateSubpackage := func() func() {
		own := t.NewRemote("own")
		plant(own, "main", files{"sub/Kptfile": kptfile("sub"), "sub/unseen.txt": "x"}, "refs/heads/main")
		Expect(alice.PatchRevision(name, fmt.Sprintf(`{"spec":{"subpackageOperation":{"subpackageDir":"sub",`+
			`"cloneFrom":{"type":"git","git":{"repo":%q,"ref":"late","directory":"sub"}}}}}`, own.URL))).To(Succeed())
		return func() { own.Git("branch", "late", "main") }
	}
	BeforeEach(func() { alice, bob = t.As("alice", "porch-author"), t.As("bob", "porch-approver") })

	It("publishes only the tree that was reviewed, and nothing while an edit is pending", func() {
		remote = t.AddRepository("repo", fourEyes)
		alice.Draft(name, harness.Init())
		reviewed := bob.Resources(name).Annotations[porchv1alpha1.TreeAnnotation]
		Expect(reviewed).To(Equal(t.Revision(name).Status.Tree))

		createRef := lateSubpackage()
		Expect(alice.SetLifecycle(name, api.LifecycleProposed)).To(Succeed())
		Expect(bob.SetLifecycle(name, api.LifecyclePublished)).To(failWith("an edit is pending"))
		createRef()
		t.Ready(name)
		for _, tree := range []string{reviewed, ""} {
			Expect(bob.PatchRevision(name, annotated(api.ReviewedTreeAnnotation, tree, api.LifecyclePublished))).
				To(failWith("ContentChanged"))
		}
		Expect(tags(remote)).To(BeEmpty())

		reviewed = bob.Resources(name).Annotations[porchv1alpha1.TreeAnnotation]
		Expect(bob.PatchRevision(name, annotated(api.ReviewedTreeAnnotation, reviewed, api.LifecyclePublished))).
			To(Succeed())
		t.Ready(name)
		Expect(remote.Git("rev-parse", "app/v1:app")).To(Equal(reviewed))
	})

	It("gives an approval that ran ahead of an edit one try", func() {
		remote = t.AddRepository("repo")
		alice.Draft(name, harness.Init())
		Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"suspend":true}}`)).To(Succeed())
		Expect(alice.PatchRevision(name, `{"spec":{"readinessGates":[]}}`)).To(Succeed())
		createRef := lateSubpackage()
		Expect(alice.SetLifecycle(name, api.LifecycleProposed)).To(Succeed())
		t.NotReady(name, api.ReasonSuspended)
		Expect(bob.SetLifecycle(name, api.LifecyclePublished)).To(failWith("an edit is pending"))
		Expect(alice.SetLifecycle(name, api.LifecyclePublished)).To(Succeed())

		Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"suspend":false}}`)).To(Succeed())
		t.NotReady(name, api.ReasonFailed)
		createRef()
		t.NotReady(name, api.ReasonContentChanged)
		Expect(tags(remote)).To(BeEmpty())
	})

	It("refuses a draft that would erase newer work, until it is rebased", func() {
		remote = t.AddRepository("repo", fourEyes)
		release(name, harness.Init(), nil)
		alice.Draft(next, harness.CopyOf(name))
		alice.Edit(next, files{"fix.txt": "mine"})
		alice.Move(next, api.LifecycleProposed)

		plant(remote, "main", files{"app/hotfix.txt": "by hand"}, "refs/heads/main")
		Expect(bob.SetLifecycle(next, api.LifecyclePublished)).To(Succeed())
		Expect(t.NotReady(next, api.ReasonOutdated)).To(ContainSubstring("hotfix.txt"))
		Expect(bob.Move(next, api.LifecycleProposed).Status.OutdatedFiles).To(ConsistOf("hotfix.txt"))
		Expect(bob.SetLifecycle(next, api.LifecyclePublished)).To(failWith("Outdated", "hotfix.txt"))

		Expect(alice.PatchRevision(next, annotated(api.RebaseAnnotation, "yes", api.LifecycleDraft))).
			To(failWith("merge or discard"))
		Expect(bob.PatchRevision(next, annotated(api.RebaseAnnotation, api.RebaseDiscard, api.LifecycleDraft))).
			To(failWith("only reviews"))
		Expect(alice.PatchRevision(next, annotated(api.RebaseAnnotation, api.RebaseMerge, api.LifecycleDraft))).
			To(Succeed())
		Expect(alice.Move(next, api.LifecycleProposed).Annotations).NotTo(HaveKey(api.RebaseAnnotation))
		bob.Move(next, api.LifecyclePublished)
		Expect(remote.Git("ls-tree", "--name-only", "main:app")).To(containAll("fix.txt", "hotfix.txt"))
	})

	It("needs an approver to remove a tag or a package", func() {
		remote = t.AddRepository("repo", fourEyes)
		release(name, harness.Init(), nil)
		both := t.As("carol", "porch-author", "porch-approver")
		alice.Draft(next, harness.CopyOf(name))
		Expect(bob.Delete(next)).To(failWith("only reviews"))
		Expect(alice.Delete(next)).To(Succeed())

		for _, published := range []string{name, "repo.app.main"} {
			t.Ready(published)
			both.Move(published, api.LifecycleDeletionProposed)
			Expect(alice.PatchRevision(published,
				annotated(api.DeletionApprovedByAnnotation, "bob", api.LifecycleDeletionProposed))).To(Succeed())
			Expect(alice.Delete(published)).To(failWith("packagerevisions/approval"))
			Expect(both.Delete(published)).To(failWith("self-approval is forbidden"))
			bob.Kubectl("delete", "rpkg", published, "--dry-run=server")
			Expect(t.Revision(published).Annotations).NotTo(HaveKey(api.DeletionApprovedByAnnotation))
			Expect(bob.Delete(published)).To(Succeed())
			t.Gone(published)
		}
		Expect(tags(remote)).To(BeEmpty())
		Expect(remote.Git("log", "-1", "--format=%an %B", "main")).To(containAll("bob Delete app", `"carol"`))
	})

	It("runs the Repository's validators on every revision, as they are at the time", func() {
		remote = t.AddRepository("repo", fourEyes)
		const job = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: work\nspec:\n  template:\n    spec:\n" +
			"      containers:\n      - name: main\n        resources: {limits: {cpu: 1, memory: 1Gi}}\n" +
			"        image: registry.example.com/web:"
		alice.Draft(name, harness.Init())
		alice.Edit(name, files{"job.yaml": job + "latest\n"})
		alice.Move(name, api.LifecycleProposed)

		t.Kubectl("patch", "repository", "repo", "--type=merge", "--patch-file=../../examples/validators/patch.yaml")
		if err := bob.SetLifecycle(name, api.LifecyclePublished); err != nil {
			Expect(err).To(failWith("no-latest"))
		}
		Expect(t.NotReady(name, api.ReasonValidationFailed)).To(ContainSubstring("no-latest"))
		Expect(tags(remote)).To(BeEmpty())

		Expect(alice.SetLifecycle(name, api.LifecycleDraft)).To(Succeed())
		t.NotReady(name, api.ReasonValidationFailed)
		Expect(t.Revision(name).Status.RenderSteps).To(ContainElement(And(
			HaveField("Name", "no-latest"), HaveField("FromRepository", true), HaveField("ExitCode", 1))))
		Expect(alice.SetLifecycle(name, api.LifecycleProposed)).To(failWith("no-latest"))
		alice.Edit(name, files{"job.yaml": job + "1.2\n"})
		alice.Move(name, api.LifecycleProposed)
		bob.Move(name, api.LifecyclePublished)
	})

	It("lets only the operator speak for a variant", func() {
		t.AddRepository("repo")
		forged := t.NewDraft(name, harness.Init())
		forged.Annotations = map[string]string{api.OnBehalfOfAnnotation: `["bob"]`, api.SupersededAnnotation: "forged"}
		Expect(alice.Client.Create(t.Ctx, forged)).To(Succeed())
		Expect(t.Ready(name).Status.Authors).To(ConsistOf("alice"))
	})

	It("lets a revision wait for its Repository", func() {
		output, err := alice.TryKubectl("apiVersion: porch.kpt.dev/v1alpha2\nkind: PackageRevision\nmetadata: {name: "+
			name+"}\n"+
			"spec: {repository: repo, packageName: app, workspaceName: v1, lifecycle: Draft, source: {init: {}}}\n",
			"apply", "-f", "-")
		Expect(output, err).To(ContainSubstring("created"))
		Expect(t.NotReady(name, api.ReasonFailed)).To(ContainSubstring("waits for it"))
		t.AddRepository("repo")
		t.Ready(name)
	})
})
