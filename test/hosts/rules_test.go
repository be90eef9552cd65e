// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosts_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

func withPolicy(repo *configv1alpha1.Repository) {
	repo.Spec.Approval = &configv1alpha1.ApprovalPolicy{RequirePermission: true, ForbidSelfApproval: true}
}

// held checks how an API says that the host holds a request of bob's back.
func (s *site) held(name string, pull api.PullRequest, asked error, words string) {
	GinkgoHelper()
	if s.api == harness.V1alpha1 {
		Expect(asked).To(MatchError(says(pull.URL, words)))
		return
	}
	Expect(asked).To(Succeed())
	s.await(name, HaveField("Reason", api.ReasonAwaitingMerge), HaveField("Message", says(pull.URL, words)))
}

// stranded waits for the news of a merge that gets no tag.
func (s *site) stranded(name, reason string) {
	GinkgoHelper()
	if s.api == harness.V1alpha1 {
		Eventually(t.Events).WithArguments("repo").
			Should(ContainElement(says("MergedUnpublished", name, "never published")))
	} else {
		s.await(name, HaveField("Reason", reason), HaveField("Message", says("never published")))
	}
	s.await(name, HaveField("Lifecycle", proposed))
}

var _ = Describe("Under a policy and the host's rules", func() {
	for _, version := range bothAPIs {
		Context("on "+string(version), func() {
			var s *site
			BeforeEach(func() { s = newSite(hosttest.OnGitHub(GinkgoTB()).Repo, version, withPolicy) })
			pass := func(pull api.PullRequest) {
				found := s.onHost(pull)
				Expect(s.API().SetStatus(t.Ctx, found.Head, found.HeadCommit,
					host.Status{Name: "ci", Verdict: host.Success})).
					To(Succeed())
			}

			It("an approval waits for a check, and ends with its pull request", func() {
				s.protect(hosttest.Rules{Statuses: []string{"ci"}})
				pull := s.propose(v1, "")
				Expect(s.api.Ask(s.ann, v1, published)).NotTo(Succeed())
				s.held(v1, pull, s.api.Ask(s.bob, v1, published), `"ci" is expected`)
				Expect(s.Close(pull.Number)).To(Succeed())
				s.hear()
				s.await(v1, is(draft))
				Expect(s.API().OpenPullRequests(t.Ctx)).To(BeEmpty())

				pull = s.ask(v1, proposed)
				s.held(v1, pull, s.api.Ask(s.bob, v1, published), `"ci" is expected`)
				if pass(pull); version == harness.V1alpha1 {
					Expect(s.api.Ask(s.bob, v1, published)).To(Succeed())
				}
				s.await(v1, publishedAs(1, "bob"))
				s.awaitOnly("app/v1")

				By("holding a removal back in the same way")
				s.await(onBranch, is(published))
				removal := s.ask(onBranch, deletionProposed)
				Expect(s.Close(removal.Number)).To(Succeed())
				s.hear()
				s.await(onBranch, is(published), HaveField("PullRequest", BeZero()))
				removal = s.ask(onBranch, deletionProposed)
				s.held(onBranch, removal, s.api.Delete(s.bob, onBranch), `"ci" is expected`)
				if pass(removal); version == harness.V1alpha1 {
					Expect(s.api.Delete(s.bob, onBranch)).To(Succeed())
				}
				s.awaitGone(onBranch)
				Expect(s.Clone().Git("ls-files")).To(Equal("README.md"))
				s.awaitOnly("app/v1")
			})

			It("an approval brings its head level, and passes a merge queue", func() {
				s.protect(hosttest.Rules{Level: true, Method: hosttest.BySquash})
				s.propose(v1, "")
				s.push("main", files{"elsewhere.txt": "text"})
				Expect(s.api.Ask(s.bob, v1, published)).To(Succeed())
				s.await(v1, publishedAs(1, "bob"))

				s.protect(hosttest.Rules{Queue: true})
				pull := s.propose(v2, v1)
				if err := s.api.Ask(s.bob, v2, published); version == harness.V1alpha1 {
					s.held(v2, pull, err, "merge queue")
				}
				// The queue merges only once its own commit has porch/ready.
				s.await(v2, publishedAs(2, "bob"))
				Expect(s.Calls("merge-async")).NotTo(BeEmpty())
				s.awaitOnly("app/v1", "app/v2")
			})

			It("a merge past porch/ready gets no tag, and can be published afterwards", func() {
				s.release()
				pull := s.propose(v2, v1)
				s.push("main", files{"app/newer.txt": "text"})
				s.hear()
				s.awaitStatus(pull, host.Failure, "")
				s.merge(pull, hosttest.ByMerge)
				s.stranded(v2, api.ReasonContentChanged)
				Expect(s.Refs("refs/tags/")).To(ConsistOf("app/v1"))

				Expect(s.api.Ask(s.bob, v2, draft)).To(Succeed())
				s.await(v2, is(draft))
				t.Kubectl("annotate", "packagerevisions."+string(version)+".porch.kpt.dev", v2,
					api.RebaseAnnotation+"="+api.RebaseMerge)
				Eventually(t.Files).WithArguments(v2).Should(HaveKey("newer.txt"))
				again := s.ask(v2, proposed)
				Expect(again.Number).To(BeNumerically(">", pull.Number))
				s.awaitStatus(again, host.Success, "")
				s.merge(again, hosttest.ByMerge)
				s.await(v2, publishedAs(2, s.owner()))
			})

			It("content that is pushed to a proposal is not published, and a deleted branch loses nothing", func() {
				pull := s.propose(v1, "")
				s.push("proposed/app/one", files{"app/name.txt": "other"})
				s.hear()
				s.awaitStatus(pull, host.Failure, "")
				s.merge(pull, hosttest.BySquash)
				s.stranded(v1, api.ReasonContentChanged)

				const other = "repo.other.one"
				s.propose(other, "")
				s.Clone().Push(":refs/heads/proposed/other/one")
				s.hear()
				s.await(other, is(draft))
				Expect(t.Files(other)).To(HaveKeyWithValue("name.txt", other))

				By("closing the pull request of a proposal that is deleted")
				pull = s.ask(other, proposed)
				Expect(s.api.Delete(t, other)).To(Succeed())
				s.awaitGone(other)
				Expect(s.onHost(pull).State).To(Equal(host.Closed))
				Expect(s.Refs("refs/tags/")).To(BeEmpty())
			})
		})
	}

	It("a proposer's words do nothing on the host", func() {
		s := newSite(hosttest.OnGitLab(GinkgoTB()).Repo, harness.V1alpha2)
		s.api.Draft(s.ann, v1, "", files{"fixes #2 @team.txt": "text"})
		const patch = `{"metadata":{"annotations":{%q:%q}},"spec":{"lifecycle":"Proposed"}}`
		Expect(s.ann.PatchRevision(v1, fmt.Sprintf(patch,
			api.MessageAnnotation, "For @everyone\n\n/merge\n```\n/close\n\nCloses #1"))).To(Succeed())
		pull := s.await(v1, is(proposed), HaveField("PullRequest.Number", Not(BeZero()))).PullRequest
		inert := And(says("everyone"), Not(MatchRegexp(`(?im)@everyone|@team|closes #|fixes #`)))
		Expect(s.onHost(pull)).To(And(HaveField("State", host.Open), HaveField("Body", inert)))
		Expect(s.api.Ask(s.bob, v1, published)).To(Succeed())
		s.await(v1, publishedAs(1, "bob"))
		Expect(s.Clone().Git("log", "--format=%B")).To(inert)
	})

	It("porch/ready fails for an unmet gate, and a merge past it gets no tag", func() {
		s := newSite(hosttest.OnGitLab(GinkgoTB()).Repo, harness.V1alpha2)
		s.api.Draft(s.ann, v1, "", files{"Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n" +
			"info:\n  readinessGates: [{conditionType: Checked}]\n"})
		pull := s.ask(v1, proposed)
		s.awaitStatus(pull, host.Failure, "Checked")
		s.merge(pull, hosttest.ByMerge)
		s.await(v1, is(proposed), HaveField("Message", says("never published", "Checked")))
		Expect(s.Refs("refs/tags/")).To(BeEmpty())
	})
})
