// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

// cloneTask is a v1alpha1 draft of the Repository old.
func cloneTask(repo, secret string) *porchv1alpha1.PackageRevision {
	git := &porchv1alpha1.GitPackage{Repo: repo, Directory: "app", Ref: "main"}
	git.SecretRef.Name = secret
	return &porchv1alpha1.PackageRevision{ObjectMeta: t.Meta(""), Spec: porchv1alpha1.PackageRevisionSpec{
		RepositoryName: "old", PackageName: "app", WorkspaceName: "v1",
		Tasks: []porchv1alpha1.Task{{
			Type:  porchv1alpha1.TaskTypeClone,
			Clone: &porchv1alpha1.CloneTask{Upstream: porchv1alpha1.UpstreamPackage{Git: git}},
		}},
	}}
}

var _ = Describe("A Secret", func() {
	threeWays := containAll("may get it", "a Repository names it", "porch.kpt.dev/allowed-hosts")
	refused := And(failWithStatus(http.StatusForbidden), MatchError(threeWays))
	allow := func(secret *corev1.Secret, target string) {
		parsed, err := url.Parse(target)
		Expect(err).NotTo(HaveOccurred())
		patch := fmt.Sprintf(`{"metadata":{"annotations":{"porch.kpt.dev/allowed-hosts":"a.test,%s"}}}`, parsed.Host)
		Expect(t.MergePatch(secret, patch)).To(Succeed())
	}

	It("goes to a Git host only in one of three ways", func() {
		secret, alice := addPassword("push"), t.As("alice", "porch-author")
		own, other := t.NewRemote("own"), t.NewRemote("other")
		for _, remote := range []harness.Remote{own, other} {
			// The same commit in both would let an upgrade read it from the registered one.
			plant(remote, "main", files{"app/Kptfile": kptfile("app"), "README.md": remote.URL}, "refs/heads/main")
			remote.Intercept(gittest.BasicAuth("porch", "push"))
		}
		t.Register("repo", own, withSecret)
		t.AddRepository("old", harness.NotMigrated)
		from := func(repo string) *api.PackageSource {
			source := cloneOfURL(repo, "app", "main")
			source.CloneFrom.Git.SecretRef.Name = secret.Name
			return source
		}
		requests := other.Requests()

		Expect(alice.Client.Create(t.Ctx, t.NewDraft("repo.a.v1", from(other.URL)))).To(refused)
		Expect(alice.Client.Create(t.Ctx, cloneTask(other.URL, secret.Name))).To(refused)
		admin := t.As("carol", "porch-repository-admin")
		Expect(admin.Client.Create(t.Ctx, t.NewRepository("second", other.URL, withSecret))).To(refused)
		Expect(admin.MergePatch(t.Repository("old"), `{"spec":{"git":{"secretRef":{"name":"auth"}}}}`)).To(refused)

		By("allowing the URL of the Repository that names it")
		alice.Draft("repo.a.v1", from(own.URL+"/"))
		operation := fmt.Sprintf(`{"spec":{"subpackageOperation":{"subpackageDir":"sub",
			"cloneFrom":{"git":{"repo":%q,"ref":"main","directory":"app","secretRef":{"name":"auth"}}}}}}`, other.URL)
		Expect(alice.PatchRevision("repo.a.v1", operation)).To(refused)
		Expect(other.Requests()).To(Equal(requests))

		By("allowing a user who may get it, but not the next one who follows the lock")
		t.As("bob", "edit").Release("repo.b.v1", from(other.URL), nil)
		requests = other.Requests()
		Expect(alice.Client.Create(t.Ctx, t.NewDraft("repo.b.v2", harness.UpgradeOf("repo.b.v1", "repo.app.main")))).
			To(Succeed())
		Expect(t.NotReady("repo.b.v2", api.ReasonFailed)).To(threeWays)
		Expect(other.Requests()).To(Equal(requests))
		t.Draft("repo.b.v3", harness.UpgradeOf("repo.b.v1", "repo.app.main"))

		By("allowing a host that it lists")
		allow(secret, other.URL)
		t.Ready("repo.b.v2")
		Expect(alice.Client.Create(t.Ctx, cloneTask(other.URL, secret.Name))).To(Succeed())
		admin.Register("second", other, withSecret)
	})

	It("follows the same rule to a chart's host, which a package may name", func() {
		alice, server := t.As("alice", "porch-author"), helmtest.NewServer(GinkgoTB())
		greeter := helmtest.ReadDir(GinkgoTB(), "../../examples/greeter/charts/greeter")
		server.Add("greeter", "1.0.0", helmtest.Archive(GinkgoTB(), "greeter", greeter))
		server.RequireLogin()
		secret := addSecret("login", corev1.SecretTypeBasicAuth,
			map[string]string{"username": helmtest.Username, "password": helmtest.Password})
		t.AddRepository("repo")
		chart := &api.HelmChart{Repo: server.Repository, Chart: "greeter", SecretRef: api.SecretRef{Name: secret.Name}}
		source := &api.PackageSource{CloneFrom: &api.UpstreamPackage{Helm: chart}}
		Expect(alice.Client.Create(t.Ctx, t.NewDraft("repo.app.v1", source))).To(refused)
		t.Release("repo.app.v1", source, nil)

		requests := server.Requests()
		for name, secretName := range map[string]string{"repo.app.named": secret.Name, "repo.app.remembered": ""} {
			draft := t.NewDraft(name, harness.CopyOf("repo.app.v1"))
			draft.Spec.Source.CopyFrom.Helm = &api.HelmChartUpgrade{SecretRef: api.SecretRef{Name: secretName}}
			draft.Annotations = t.Revision("repo.app.v1").Annotations
			Expect(alice.Client.Create(t.Ctx, draft)).To(Succeed())
			Expect(t.NotReady(name, api.ReasonFailed)).To(threeWays)
		}
		Expect(server.Requests()).To(Equal(requests))
		allow(secret, server.Repository)
		t.Ready("repo.app.named")
		t.Ready("repo.app.remembered")
	})
})

var _ = Describe("An author's Git URL", func() {
	It("gets no reply's body into a status", func() {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "internal words", http.StatusNotFound)
		}))
		DeferCleanup(server.Close)
		t.AddRepository("repo")
		Expect(t.Client.Create(t.Ctx, t.NewDraft("repo.app.v1", cloneOfURL(server.URL, "app", "main")))).To(Succeed())
		Expect(t.NotReady("repo.app.v1", api.ReasonTransientRetry)).
			To(And(ContainSubstring("404"), Not(ContainSubstring("internal words"))))
	})

	It("is refused with a password in it, as every URL is", func() {
		typed := strings.Replace(t.AddRepository("repo").URL, "://", "://porch:s3cret@", 1)
		t.AddRepository("old", harness.NotMigrated)
		t.Draft("repo.app.v1", harness.Init())
		oci := t.NewRepository("oci", "", func(repo *configv1alpha1.Repository) {
			repo.Spec = configv1alpha1.RepositorySpec{Type: "oci", Oci: &configv1alpha1.OciRepository{Registry: typed}}
		})
		chart := &api.PackageSource{CloneFrom: &api.UpstreamPackage{Helm: &api.HelmChart{Repo: typed, Chart: "app"}}}
		site := &api.PackageSource{Init: &api.PackageInitSpec{Site: typed}}
		Expect([]error{
			t.Client.Create(t.Ctx, t.NewRepository("typed", typed+"-other")),
			t.Client.Create(t.Ctx, oci),
			t.Client.Create(t.Ctx, t.NewDraft("repo.a.v1", cloneOfURL(typed, "app", "main"))),
			t.Client.Create(t.Ctx, t.NewDraft("repo.b.v1", chart)),
			t.Client.Create(t.Ctx, t.NewDraft("repo.c.v1", site)),
			t.PatchRevision("repo.app.v1", fmt.Sprintf(`{"spec":{"subpackageOperation":{"subpackageDir":"sub",
				"cloneFrom":{"git":{"repo":%q,"ref":"main","directory":"app"}}}}}`, typed)),
			t.Client.Create(t.Ctx, cloneTask(typed, "")),
		}).To(HaveEach(MatchError(And(ContainSubstring("holds a password"), Not(ContainSubstring("s3cret"))))))
	})
})
