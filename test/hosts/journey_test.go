// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosts_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/giteatest"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

// journey ends a proposal in every way, on a protected branch.
func journey(s *site) {
	By("publishing what the host merges, by each method")
	from := ""
	for i, method := range []string{hosttest.ByMerge, hosttest.BySquash, hosttest.ByRebase} {
		name := []string{v1, v2, v3}[i]
		pull := s.propose(name, from)
		Expect(s.onHost(pull)).To(And(HaveField("URL", pull.URL), HaveField("Title", says("app")),
			HaveField("Body", says("Proposed by\n\n    ann", "name.txt"))))
		s.awaitStatus(pull, host.Success, "")
		s.merge(pull, method)
		s.await(name, publishedAs(i+1, s.owner()), HaveField("PullRequest", pull))
		Expect(t.Files(name)).To(HaveKeyWithValue("name.txt", name))
		Expect(s.Clone().Git("rev-parse", fmt.Sprintf("app/v%d^{commit}", i+1))).To(Equal(s.onHost(pull).MergeCommit))
		s.await(onBranch, HaveField("PublishedBy", s.owner()))
		from = name
	}

	By("rejecting what the host closes, and closing what is rejected")
	const v4 = "repo.app.four"
	// On a starved machine, Gitea's queue can take longer than Porch waits for it.
	settle := func() {
		if s.Settle != nil {
			Expect(s.Settle()).To(Succeed())
		}
	}
	first := s.propose(v4, v3)
	Expect(s.Close(first.Number)).To(Succeed())
	s.hear()
	s.await(v4, is(draft), HaveField("PullRequest", BeZero()))
	settle()
	second := s.ask(v4, proposed)
	Expect(second.Number).To(Equal(first.Number + 1))
	Expect(s.api.Ask(s.bob, v4, draft)).To(Succeed())
	s.await(v4, is(draft))
	Expect(s.onHost(second).State).To(Equal(host.Closed))

	By("merging what is approved")
	settle()
	third := s.ask(v4, proposed)
	Expect(s.api.Ask(s.bob, v4, published)).To(Succeed())
	s.await(v4, publishedAs(4, "bob"))
	Expect(s.onHost(third).State).To(Equal(host.Merged))
	Expect(t.Files(v4)).To(HaveKeyWithValue("name.txt", v4))
	tags := []string{"app/v1", "app/v2", "app/v3", "app/v4"}
	s.awaitOnly(tags...)

	By("taking the package off the branch")
	s.await(onBranch, is(published), HaveField("PublishedBy", "bob"))
	removal := s.ask(onBranch, deletionProposed)
	s.awaitStatus(removal, host.Success, "")
	s.merge(removal, hosttest.BySquash)
	s.awaitGone(onBranch)
	Expect(s.Clone().Git("ls-files")).To(Equal("README.md"))
	s.awaitOnly(tags...)

	By("leaving in Git all that a new cluster needs")
	t.Kubectl("delete", "repositories", "repo")
	t = cluster.NewTenant()
	t.RegisterOnHost("repo", s.Repo, s.api.Serve)
	s.await(v2, publishedAs(2, s.owner()))
	s.await(v4, publishedAs(4, "bob"))
}

// crowd has what is less usual: proposals from before the switch, many approvals at once, and nothing to merge.
func crowd(on *hosttest.Repo) {
	const branch = "release/1.x"
	on.Clone().Push("HEAD:refs/heads/" + branch)
	s := newSite(on, harness.V1alpha2, func(repo *configv1alpha1.Repository) {
		git := repo.Spec.Git
		git.Branch, git.Directory, git.PublishBy, git.MergeMethod = branch, "sites/eu", "", hosttest.BySquash
	})
	names := []string{v1, "repo.b.one", "repo.c.one", "repo.team.d.one"}
	for _, name := range names {
		t.Draft(name, harness.Init())
		t.Move(name, proposed)
	}
	Expect(s.Calls("/api/")).To(BeEmpty())
	Expect(s.Protect(hosttest.Rules{Branch: branch, Statuses: []string{readyStatus}, Level: true})).To(Succeed())
	setGit(`"publishBy":"pullRequest"`)
	for _, name := range names {
		s.await(name, HaveField("PullRequest.Number", Not(BeZero())))
	}
	for _, name := range names {
		Expect(s.api.Ask(s.bob, name, published)).To(Succeed())
	}
	for _, name := range names {
		s.await(name, publishedAs(1, "bob"))
	}

	By("publishing a copy that changes nothing")
	t.Draft(v2, harness.CopyOf(v1))
	s.ask(v2, proposed)
	Expect(s.api.Ask(s.bob, v2, published)).To(Succeed())
	s.await(v2, publishedAs(2, "bob"))

	By("going back to pushes")
	pull := s.propose(v3, v2)
	Expect(s.Protect(hosttest.Rules{Branch: "main"})).To(Succeed())
	setGit(`"publishBy":"push"`)
	t.AwaitRepository("repo", configv1alpha1.ReasonReady)
	Expect(s.api.Ask(s.bob, v3, published)).To(Succeed())
	s.await(v3, publishedAs(3, "bob"))
	Expect(s.Refs("refs/porch/")).To(And(HaveLen(len(names)), HaveEach(HavePrefix("retired/"))))
	Eventually(s.onHost).WithArguments(pull).ShouldNot(HaveField("State", host.Open))
}

var _ = Describe("A protected branch takes pull requests", func() {
	for _, version := range bothAPIs {
		It("on GitHub's stand-in, through "+string(version), func() {
			journey(newSite(hosttest.OnGitHub(GinkgoTB()).Repo, version))
		})
	}

	It("on GitLab's stand-in", func() { journey(newSite(hosttest.OnGitLab(GinkgoTB()).Repo, harness.V1alpha2)) })

	It("from a crowd", func() { crowd(hosttest.OnGitLab(GinkgoTB()).Repo) })

	It("on Gitea, whose webhooks then bring a push in", func() {
		server := giteatest.Start(GinkgoTB())
		s := newSite(hosttest.OnGitea(GinkgoTB(), server), harness.V1alpha2)
		journey(s)

		Expect(t.Client.Create(t.Ctx, &corev1.Secret{ObjectMeta: t.Meta("hook"),
			StringData: files{"token": "s3cret"}})).
			To(Succeed())
		Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"git":{"webhookSecretRef":{"name":"hook"}}}}`)).
			To(Succeed())
		t.AwaitRepository("repo", configv1alpha1.ReasonReady)
		address, err := host.Locate(s.URL, s.Provider, "")
		Expect(err).NotTo(HaveOccurred())
		Expect(server.Call(http.MethodPost, "repos/"+address.Path+"/hooks", fmt.Sprintf(`{"type":"gitea","active":true,
			"events":["push"],"config":{"url":%q,"content_type":"form","secret":"s3cret"}}`,
			strings.Join([]string{cluster.ReceiverURL, "hooks", t.Namespace, "repo"}, "/")))).To(Succeed())
		s.push("main", files{"other/Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: other\n"})
		t.Ready("repo.other.main")
	})
})
