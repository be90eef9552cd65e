// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

func rulebookSpecs() {
	It("binds an approval to the reviewed tree, erases no newer work, and removes nothing unapproved", func() {
		const first, second = "repo.app.one", "repo.app.two"
		remote := addRepository("repo")
		release(first, nil)
		Expect(t.MergePatch(t.Repository("repo"),
			`{"spec":{"approval":{"requirePermission":true,"forbidSelfApproval":true}}}`)).To(Succeed())
		author, approver := t.As("ann", "porch-author"), t.As("cat", "porch-approver")
		approve := func(tree string) error {
			_, err := approver.TryKubectl("", "patch", qualified, second, "--subresource=approval",
				"--type=merge", "--patch",
				fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}},"spec":{"lifecycle":"Published"}}`,
					porchv1alpha2.ReviewedTreeAnnotation, tree))
			return err
		}
		Expect(author.Client.Create(t.Ctx, newDraft(second, editOf(first)))).To(Succeed())
		reviewed := get(second).Status.Tree
		Expect(author.Push(second, files{"late.txt": "unreviewed"})).To(Succeed())
		Expect(setLifecycle(author, second, proposed)).To(Succeed())
		Expect(approve(reviewed)).To(MatchError(ContainSubstring("ContentChanged")))

		work := remote.Clone()
		work.Commit("Hotfix", files{"app/hotfix.txt": "by hand"})
		work.Push("HEAD")
		Expect(approve(get(second).Status.Tree)).
			To(MatchError(And(ContainSubstring("Outdated"), ContainSubstring("hotfix.txt"))))
		Expect(author.MergePatch(named(second),
			fmt.Sprintf(`{"metadata":{"annotations":{%q:"merge"}},"spec":{"lifecycle":"Draft"}}`,
				porchv1alpha2.RebaseAnnotation))).To(Succeed())
		Expect(get(second)).To(And(HaveField("Annotations", BeEmpty()), HaveField("Status.Authors", ConsistOf("ann"))))
		Expect(setLifecycle(author, second, proposed)).To(Succeed())
		Expect(approve(get(second).Status.Tree)).To(Succeed())
		Expect(t.Files("repo.app.main")).To(And(HaveKey("late.txt"), HaveKey("hotfix.txt")))

		both := t.As("bob", "porch-author", "porch-approver")
		Expect(setLifecycle(both, "repo.app.main", deletionProposed)).To(Succeed())
		Expect(author.Client.Delete(t.Ctx, named("repo.app.main"))).To(failWith(forbidden, "packagerevisions/approval"))
		Expect(both.Client.Delete(t.Ctx, named("repo.app.main"))).To(failWith(forbidden, "self-approval is forbidden"))
		Expect(approver.Client.Delete(t.Ctx, named("repo.app.main"))).To(Succeed())
		Expect(remote.Git("log", "-1", "--format=%B", "main")).
			To(ContainSubstring(`"proposedBy":"bob","approvedBy":"cat"`))
	})

	It("reports a Repository's validator at the push, and proposes nothing that fails it", func() {
		const name = "repo.app.one"
		addRepository("repo", func(repo *configv1alpha1.Repository) {
			repo.Spec.Approval = &configv1alpha1.ApprovalPolicy{Validators: []configv1alpha1.Validator{{
				Name: "no-debug", Image: "starlark:v0.5.5", ConfigMap: map[string]string{"source": "fail('debug')"},
				Selectors: []configv1alpha1.ResourceSelector{{Name: "debug"}},
			}}}
		})
		create(name)
		reply, err := push(name, files{"cm.yaml": configMap("debug", "on")})
		Expect(reply.Status.RenderStatus.Err, err).To(ContainSubstring("no-debug"))
		Expect(setLifecycle(t, name, proposed)).To(failWith(forbidden, "no-debug"))
	})
}

func accidentSpecs() {
	It("holds a moved tag back until it is accepted, and reports a deleted one", func() {
		const name = "repo.app.one"
		remote := addRepository("repo")
		release(name, nil)
		work := remote.Clone()
		work.Commit("By hand", files{"app/other.txt": "x"})
		work.Push("+HEAD:refs/tags/app/v1")
		t.Sync("repo")
		Expect(get(name).Status).To(And(HaveField("OpenFindings", 1), HaveField("PublishedBy", "")))
		Expect(t.Client.Create(t.Ctx, newDraft("repo.site.one", cloneOf(name)))).
			To(failWith(badRequest, "moved with git"))
		Expect(patch(name, `{"metadata":{"annotations":{%q:"true"}}}`, porchv1alpha2.AcknowledgeConflictsAnnotation)).
			To(Succeed())
		create("repo.site.one", cloneOf(name))

		remote.Git("tag", "--delete", "app/v1")
		t.Sync("repo")
		Eventually(t.Events).WithArguments("repo").
			Should(ContainElements(HavePrefix("TagMoved"), HavePrefix("RevisionLost")))
	})
}
