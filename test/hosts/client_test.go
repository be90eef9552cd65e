// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosts_test

import (
	"fmt"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

func awaitError(phrases ...string) {
	GinkgoHelper()
	Eventually(func() string {
		ready := meta.FindStatusCondition(t.Repository("repo").Status.Conditions, configv1alpha1.RepositoryReady)
		return fmt.Sprint(ready)
	}).Should(says(append(phrases, "False")...))
}

func setGit(fields string) {
	GinkgoHelper()
	Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"git":{`+fields+`}}}`)).To(Succeed())
}

func setSecret(name, key, value string) {
	GinkgoHelper()
	Expect(t.MergePatch(&corev1.Secret{ObjectMeta: t.Meta(name)}, fmt.Sprintf(`{"stringData":{%q:%q}}`, key, value))).
		To(Succeed())
}

var _ = Describe("Porch as the host's client", func() {
	It("names a provider or a token that it cannot use, and loses nothing", func() {
		on := hosttest.OnGitLab(GinkgoTB())
		s := newSite(on.Repo, harness.V1alpha2)
		pull := s.propose(v1, "")
		setGit(`"provider":"bitbucket"`)
		awaitError(`"bitbucket"`, "github, gitlab or gitea")
		setGit(`"provider":null`)
		awaitError("needs spec.git.provider")
		setGit(`"provider":"gitlab","apiURL":"gitlab.example"`)
		awaitError("spec.git.apiURL")

		token := on.Revoke()
		setGit(`"apiURL":null`)
		awaitError("401")
		Expect(s.Merge(pull.Number, hosttest.ByMerge)).To(Succeed())
		setSecret(harness.HostSecret, "password", token)
		s.await(v1, publishedAs(1, s.owner()))
		Expect(cluster.Logs()).NotTo(ContainSubstring(token))
	})

	It("sends a Secret to another API only for a user who may read it", func() {
		s := newSite(hosttest.OnGitHub(GinkgoTB()).Repo, harness.V1alpha2)
		carol := t.As("carol", "porch-repository-admin")
		for field, value := range map[string]string{
			"apiURL": strconv.Quote(cluster.Git.URL), "webhookSecretRef": `{"name":"hook"}`,
		} {
			Expect(carol.MergePatch(t.Repository("repo"), fmt.Sprintf(`{"spec":{"git":{%q:%s}}}`, field, value))).
				To(MatchError(says("spec.git."+field, "may not be sent")))
		}
		Expect(s.Calls("^POST /api")).To(BeEmpty())
	})

	asApp := func(on *hosttest.GitHub, tokenLifetime time.Duration) *site {
		GinkgoHelper()
		Expect(t.Client.Create(t.Ctx, &corev1.Secret{ObjectMeta: t.Meta("app"), StringData: files{
			"githubAppID": fmt.Sprintln(hosttest.AppID), "githubAppInstallationOwner": hosttest.Owner,
			"githubAppPrivateKey": "\ufeff" + string(on.InstallApp(tokenLifetime)),
		}})).To(Succeed())
		return newSite(on.Repo, harness.V1alpha2, func(repo *configv1alpha1.Repository) {
			repo.Spec.Git.SecretRef.Name = "app"
		})
	}

	It("replaces a GitHub App's token that the host has revoked", func() {
		on := hosttest.OnGitHub(GinkgoTB())
		s := asApp(on, time.Hour)
		on.Revoke()
		s.propose(v1, "")
		Expect(s.Calls("access_tokens")).To(HaveLen(2))
	})

	It("logs in as a GitHub App, also after its first token has ended", func() {
		s := asApp(hosttest.OnGitHub(GinkgoTB()), 4*time.Second)
		pull := s.propose(v1, "")
		// Nothing but the polls asks for these, and sees the merge.
		Eventually(s.Calls).WithArguments("access_tokens").Should(HaveLen(3))
		Expect(s.Merge(pull.Number, hosttest.BySquash)).To(Succeed())
		s.await(v1, publishedAs(1, s.owner()))
		Expect(t.Events("repo")).NotTo(ContainElement(HavePrefix("SyncFailed")))

		setSecret("app", "githubAppID", "99")
		awaitError("GitHub App", "401")
		setSecret("app", "githubAppPrivateKey", "no key")
		awaitError("githubAppPrivateKey")
	})

	It("sits a rate limit out, and then polls the Repositories of a remote with one listing", func() {
		on := hosttest.OnGitHub(GinkgoTB())
		in := func(directory string) harness.RepositoryOption {
			return func(repo *configv1alpha1.Repository) { repo.Spec.Git.Directory = directory }
		}
		s := newSite(on.Repo, harness.V1alpha2, in("a"))
		t.RegisterOnHost("second", on.Repo, in("b"))
		s.api.Draft(s.ann, v1, "", nil)
		on.Limit(time.Now().Add(4 * time.Second))
		s.ask(v1, proposed)
		s.propose("second.app.one", "")
		Expect(s.Calls("^POST .*/pulls$")).To(HaveLen(3), "of which one met the limit")

		const listing = `GET .*/pulls\?.*state=open`
		count := func(pattern string) int { return len(s.Calls(pattern)) }
		Eventually(count).WithArguments(listing).Should(BeNumerically(">", count(listing)+1))
		listings, others := count(listing), count(" /api/")-count(listing)
		writes, version := count("receive-pack"), t.Revision(v1).ResourceVersion
		Eventually(count).WithArguments(listing).Should(BeNumerically(">", listings+1))
		Expect(count(listing)).To(Equal(listings+2), "%q", s.Calls(""))
		Expect(count(" /api/") - count(listing)).To(Equal(others))
		Expect(count("receive-pack")).To(Equal(writes))
		Expect(t.Revision(v1).ResourceVersion).To(Equal(version))
	})

	It("deletes a protected tag through the API, or says what to do", func() {
		on := hosttest.OnGitLab(GinkgoTB())
		s := newSite(on.Repo, harness.V1alpha2)
		s.release()
		s.protect(hosttest.Rules{Tags: true})
		setGit(`"provider":null,"publishBy":"push"`)
		t.AwaitRepository("repo", configv1alpha1.ReasonReady)
		t.Move(v1, deletionProposed)
		Expect(t.Delete(v1)).To(Succeed())
		s.await(v1, HaveField("Message", says("protected tags", "spec.git.provider", "app/v1")))
		setGit(`"provider":"gitlab"`)
		t.Gone(v1)
		s.awaitOnly()

		By("keeping its number")
		setGit(`"publishBy":"pullRequest"`)
		t.AwaitRepository("repo", configv1alpha1.ReasonReady)
		s.merge(s.propose(v2, onBranch), hosttest.ByMerge)
		s.await(v2, publishedAs(2, s.owner()))
	})
})
