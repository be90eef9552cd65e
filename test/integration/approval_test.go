// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

func withPolicy(policy configv1alpha1.ApprovalPolicy) harness.RepositoryOption {
	return func(repo *configv1alpha1.Repository) { repo.Spec.Approval = &policy }
}

var _ = Describe("Approval", func() {
	const name, proposalRef = "repo.app.v1", "refs/heads/proposed/app/v1"
	var (
		remote     harness.Remote
		alice, bob *harness.Tenant
	)
	// propose leaves a proposal of alice's.
	propose := func(options ...harness.RepositoryOption) {
		remote = t.AddRepository("repo", options...)
		alice.Draft(name, harness.Init())
		alice.Move(name, api.LifecycleProposed)
	}
	stamp := func(key, value string) string {
		return fmt.Sprintf(`{"metadata":{"annotations":{%q:%s}},"spec":{"lifecycle":"Published"}}`, key, value)
	}

	Context("by default", func() {
		BeforeEach(func() { alice, bob = t.As("alice", "porch-author"), t.As("bob", "porch-approver") })

		It("holds a tenant's ServiceAccount to the rules, though it has the operator's name", func() {
			propose()
			twin := t.As("system:serviceaccount:"+t.Namespace+":porch-controllers", "porch-author")
			patch := func(text string) error {
				_, err := twin.TryKubectl("", "patch", "rpkg", name, "--field-manager=porch-controllers",
					"--type=merge", "--patch="+text)
				return err
			}
			Expect(patch(`{"spec":{"lifecycle":"DeletionProposed"}}`)).To(failWith("invalid transition"))
			Expect(patch(fmt.Sprintf(`{"metadata":{"annotations":{%q:"carol"}}}`, api.ProposedByAnnotation))).
				To(Succeed())
			Expect(t.Revision(name).Annotations).To(HaveKeyWithValue(api.ProposedByAnnotation, "alice"))
		})

		It("records the user who approved, whatever the client and spec.git.author say", func() {
			propose(func(repo *configv1alpha1.Repository) {
				repo.Spec.Git.Author, repo.Spec.Git.Email = "Robot", "robot@example.com"
			})
			Expect(bob.PatchRevision(name, stamp(api.ApprovedByAnnotation, `"carol"`))).To(Succeed())
			Expect(t.Ready(name).Status.PublishedBy).To(Equal("bob"))
			Expect(remote.Git("log", "-1", "--format=%an %B", "app/v1")).To(containAll("Robot ", `"bob"`, `"alice"`))

			t = cluster.NewTenant()
			t.Register("repo", remote)
			Expect(t.Ready(name).Status.PublishedBy).To(Equal("bob"))
		})

		It("publishes only the content that was approved", func() {
			propose()
			plant(remote, "proposed/app/v1", files{"app/late.txt": "unreviewed"}, proposalRef)
			Expect(bob.SetLifecycle(name, api.LifecyclePublished)).To(Succeed())
			Expect(t.NotReady(name, api.ReasonContentChanged)).To(ContainSubstring("approve it again"))
			Expect(tags(remote)).To(BeEmpty())

			bob.Move(name, api.LifecycleProposed)
			Expect(bob.Files(name)).To(HaveKey("late.txt"))
			bob.Move(name, api.LifecyclePublished)
		})

		It("gives each role only its own part", func() {
			admin, viewer := t.As("carol", "porch-repository-admin"), t.As("dave", "porch-viewer")
			remote = t.NewRemote("repo")
			Expect(alice.Client.Create(t.Ctx, t.NewRepository("repo", remote.URL))).
				To(failWithStatus(http.StatusForbidden))
			admin.Register("repo", remote)
			for _, user := range []*harness.Tenant{admin, viewer, bob} {
				Expect(user.Client.Create(t.Ctx, t.NewDraft(name, harness.Init()))).
					To(failWithStatus(http.StatusForbidden))
			}
			alice.Draft(name, harness.Init())
			Expect(bob.Push(name, files{"a.txt": "a"})).To(failWithStatus(http.StatusForbidden))
			Expect(viewer.SetLifecycle(name, api.LifecycleProposed)).To(failWithStatus(http.StatusForbidden))
			Expect(viewer.Files(name)).To(HaveKey("Kptfile"))
			Expect(alice.Client.Status().Update(t.Ctx, t.Revision(name))).To(failWithStatus(http.StatusForbidden))
		})
	})

	Context("with requirePermission", func() {
		BeforeEach(func() {
			alice, bob = t.As("alice", "porch-author"), t.As("bob", "porch-approver")
			propose(withPolicy(configv1alpha1.ApprovalPolicy{RequirePermission: true}))
		})

		It("needs update on packagerevisions/approval", func() {
			Expect(alice.SetLifecycle(name, api.LifecyclePublished)).
				To(failWith(`"alice"`, "packagerevisions/approval"))
			Expect(alice.PatchRevision(name, stamp(api.ApprovedByAnnotation, `"bob"`))).
				To(failWith("packagerevisions/approval"))
			Expect(bob.Move(name, api.LifecyclePublished).Status.PublishedBy).To(Equal("bob"))
		})

		DescribeTable("takes no object that is created in a published state as an approval",
			func(lifecycle api.Lifecycle) {
				forged := t.NewDraft(name, nil)
				forged.Spec.Lifecycle, forged.Annotations = lifecycle, map[string]string{
					api.ApprovedByAnnotation: "bob",
				}
				Expect(alice.PatchRevision(name, `{"metadata":{"finalizers":null}}`)).To(Succeed())
				Expect(alice.Delete(name)).To(Succeed())
				Expect(alice.Client.Create(t.Ctx, forged)).To(Succeed())
				Eventually(func() api.Lifecycle { return t.Ready(name).Spec.Lifecycle }).
					Should(Equal(api.LifecycleProposed))
				Expect(tags(remote)).To(BeEmpty())
			},
			Entry("Published", api.LifecyclePublished),
			Entry("DeletionProposed", api.LifecycleDeletionProposed),
		)

		It("lets no change in between the proposal and the approval", func() {
			before := t.Files(name)
			Expect(alice.Push(name, files{"late.txt": "unreviewed"})).To(failWith("must be Draft"))
			Expect(alice.PatchRevision(name, `{"spec":{"packageMetadata":{"labels":{"late":"unreviewed"}}}}`)).
				To(Succeed())
			bob.Move(name, api.LifecyclePublished)
			Expect(t.Files(name)).To(Equal(before))
		})

		It("wants a new proposal after the branch was moved with git", func() {
			plant(remote, "proposed/app/v1", files{"app/late.txt": "unreviewed"}, proposalRef)
			t.Sync("repo")
			Expect(t.NotReady(name, api.ReasonContentChanged)).To(ContainSubstring("propose it again"))
			Expect(bob.SetLifecycle(name, api.LifecyclePublished)).To(Succeed())
			t.NotReady(name, api.ReasonContentChanged)
			Expect(tags(remote)).To(BeEmpty())

			alice.Move(name, api.LifecycleDraft)
			alice.Move(name, api.LifecycleProposed)
			bob.Move(name, api.LifecyclePublished)
		})
	})

	Context("with forbidSelfApproval", func() {
		policy := withPolicy(configv1alpha1.ApprovalPolicy{ForbidSelfApproval: true})
		BeforeEach(func() {
			alice, bob = t.As("alice", "porch-author"), t.As("bob", "porch-author")
			propose(policy)
		})
		refused := failWith("self-approval is forbidden")

		It("refuses whoever created, edited or proposed the draft", func() {
			carol, dave, erin := t.As("carol", "porch-author"), t.As("dave", "porch-author"),
				t.As("erin", "porch-author")
			bob.Move(name, api.LifecycleDraft)
			carol.Edit(name, files{"a.txt": "a"})
			Expect(dave.PatchRevision(name, `{"spec":{"packageMetadata":{"labels":{"by":"dave"}}}}`)).To(Succeed())
			erin.Move(name, api.LifecycleProposed)
			for _, user := range []*harness.Tenant{alice, carol, dave, erin} {
				Expect(user.SetLifecycle(name, api.LifecyclePublished)).To(refused)
			}
			bob.Move(name, api.LifecyclePublished)
		})

		It("ignores edits of the stamps", func() {
			for _, value := range []string{"null", `"bob"`} {
				Expect(alice.PatchRevision(name, fmt.Sprintf(`{"metadata":{"annotations":{%q:%s,%q:%[2]s}}}`,
					api.CreatedByAnnotation, value, api.ProposedByAnnotation))).To(Succeed())
				Expect(alice.PatchRevision(name, stamp(api.ProposedByAnnotation, value))).To(refused)
			}
		})

		It("still knows the writer once the object is lost", func() {
			t.Kubectl("delete", "repo", "repo")
			t.Gone(name)
			t.Register("repo", remote, policy)
			t.Ready(name)
			Expect(alice.SetLifecycle(name, api.LifecyclePublished)).To(refused)
			Expect(bob.Move(name, api.LifecyclePublished).Status.PublishedBy).To(Equal("bob"))
		})
	})
})
