// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("An accident in Git", func() {
	const name = "repo.app.first"

	It("does not spread from a moved tag, or pass unseen from a deleted one", func() {
		remote := t.AddRepository("repo", withPolicy(configv1alpha1.ApprovalPolicy{RequirePermission: true}))
		t.Release(name, harness.Init(), nil)
		plant(remote, "main", files{"seeded/Kptfile": kptfile("seeded")}, "refs/heads/main", "refs/tags/seeded/v1.0.0")
		t.Sync("repo")
		t.Ready("repo.seeded.v1.0.0")

		plant(remote, "main", files{"app/other.txt": "x", "seeded/other.txt": "x"}, "refs/heads/side")
		remote.Git("tag", "--force", "app/v1", "side")
		remote.Git("tag", "--force", "seeded/v1.0.0", "side")
		t.Sync("repo")
		for _, moved := range []string{name, "repo.seeded.v1.0.0"} {
			Expect(t.NotReady(moved, api.ReasonTagMoved)).To(ContainSubstring("rpkg accept"))
			Expect(t.Revision(moved).Status.PublishedBy).To(BeEmpty())
		}
		Eventually(t.Events).WithArguments(name).Should(ContainElement(ContainSubstring(api.ReasonTagMoved)))
		Expect(t.Client.Create(t.Ctx, t.NewDraft("repo.site.first", harness.CloneOf("repo.seeded.v1.0.0")))).
			To(Succeed())
		Expect(t.NotReady("repo.site.first", api.ReasonFailed)).To(ContainSubstring("moved with git"))

		accept := annotated(api.AcknowledgeConflictsAnnotation, "true", api.LifecyclePublished)
		Expect(t.As("alice", "porch-author").PatchRevision("repo.seeded.v1.0.0", accept)).
			To(failWith("packagerevisions/approval"))
		Expect(t.As("bob", "porch-approver").PatchRevision("repo.seeded.v1.0.0", accept)).To(Succeed())
		t.Ready("repo.site.first")

		remote.Git("tag", "--delete", "app/v1", "seeded/v1.0.0")
		t.Sync("repo")
		Eventually(t.Events).WithArguments("repo").Should(ContainElements(
			containAll("RevisionLost", "app/v1"), containAll("RevisionLost", "seeded/v1.0.0")))
	})

	It("leaves an emptied remote as it is, until its backup is pushed", func() {
		remote := t.AddRepository("repo", func(repo *configv1alpha1.Repository) { repo.Spec.Git.CreateBranch = true })
		t.Release(name, harness.Init(), nil)
		var empty, restore strings.Builder
		for ref, commit := range remote.Refs() {
			fmt.Fprintln(&empty, "delete", ref)
			fmt.Fprintln(&restore, "create", ref, commit)
		}
		remote.Pipe(empty.String(), "update-ref", "--stdin")
		t.Kubectl("annotate", "repository", "repo", "--overwrite",
			configv1alpha1.RunOnceAtAnnotation+"=2020-01-01T00:00:00Z")
		Expect(t.AwaitRepository("repo", configv1alpha1.ReasonError).Status.Conditions[0].Message).
			To(ContainSubstring("from a backup"))
		Expect(t.Client.Create(t.Ctx, t.NewDraft("repo.other.first", harness.Init()))).To(Succeed())
		t.NotReady("repo.other.first", api.ReasonFailed)
		Expect(remote.Refs()).To(BeEmpty())

		remote.Pipe(restore.String(), "update-ref", "--stdin")
		t.Sync("repo")
		Expect(t.Ready(name).Status.CreationSource).To(Equal("init"))
	})
})
