// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func withSecret(repo *configv1alpha1.Repository) { repo.Spec.Git.SecretRef.Name = "auth" }

func addSecret(name string, kind corev1.SecretType, data map[string]string) *corev1.Secret {
	GinkgoHelper()
	secret := &corev1.Secret{ObjectMeta: t.Meta(name), Type: kind, StringData: data}
	Expect(t.Client.Create(t.Ctx, secret)).To(Succeed())
	return secret
}

func addPassword(password string) *corev1.Secret {
	GinkgoHelper()
	return addSecret("auth", corev1.SecretTypeBasicAuth, map[string]string{"username": "porch", "password": password})
}

// forbidding answers 403 where a wrapper answers 401, as some hosts do.
func forbidding(password string) gittest.Wrapper {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, got, _ := r.BasicAuth(); got != password {
				http.Error(w, "no", http.StatusForbidden)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// everythingShown is all the text in which a credential could leak.
func everythingShown(remote harness.Remote) string {
	GinkgoHelper()
	return cluster.Logs() + remote.Git("log", "--all", "--patch") +
		t.Kubectl("get", "events", "--output=yaml") + t.Kubectl("get", "repo,rpkg",
		"--output=jsonpath={.items[*].status}")
}

// suspendValidation lets the namespace get objects as an earlier release admitted them.
func suspendValidation() (restore func()) {
	set := func(selector string) {
		GinkgoHelper()
		for _, kind := range []string{"packagerevision", "repository"} {
			t.Kubectl("patch", "validatingwebhookconfiguration", kind+"-validating-webhook-configuration",
				"--type=json", `--patch=[{"op":"replace","path":"/webhooks/0/namespaceSelector","value":`+selector+`}]`)
		}
	}
	set(fmt.Sprintf(`{"matchExpressions":[{"key":%q,"operator":"NotIn","values":[%q]}]}`,
		corev1.LabelMetadataName, t.Namespace))
	return func() { set("{}") }
}

var _ = Describe("Credentials", func() {
	It("reports a missing Secret and a wrong password, and goes on when each is mended", func() {
		remote := t.NewRemote("repo")
		remote.Intercept(gittest.BasicAuth("porch", "right-s3cret"))
		Expect(failing(t.NewRepository("repo", remote.URL, withSecret))).To(containAll(`"auth"`, "not found"))

		secret := addPassword("wrong-s3cret")
		Eventually(repositoryError).WithArguments("repo").Should(ContainSubstring("401"))
		Expect(t.MergePatch(secret, `{"stringData":{"password":"right-s3cret\n"}}`)).To(Succeed())
		t.AwaitRepository("repo", configv1alpha1.ReasonReady)
		t.Release("repo.app.v1", harness.Init(), nil)
		Expect(everythingShown(remote)).NotTo(ContainSubstring("s3cret"))
	})

	DescribeTable("takes up a rotated Secret", func(demand func(password string) gittest.Wrapper) {
		remote := t.NewRemote("repo")
		remote.Intercept(demand("old"))
		secret := addPassword("old")
		t.Register("repo", remote, withSecret)
		t.Draft("repo.app.v1", harness.Init())

		remote.Intercept(demand("new"))
		Expect(t.SetLifecycle("repo.app.v1", api.LifecycleProposed)).To(Succeed())
		Expect(t.NotReady("repo.app.v1", api.ReasonFailed)).To(MatchRegexp("40[13]"))
		Expect(t.MergePatch(secret, `{"stringData":{"password":"new"}}`)).To(Succeed())
		Expect(t.Ready("repo.app.v1").Status.Lifecycle).To(Equal(api.LifecycleProposed))
	},
		Entry("after a 401", func(password string) gittest.Wrapper { return gittest.BasicAuth("porch", password) }),
		Entry("after a 403", forbidding),
	)

	It("sends a bearer token, for a Repository and for a clone", func() {
		remote := t.NewRemote("repo")
		remote.Intercept(gittest.Bearer("token"))
		addSecret("auth", corev1.SecretTypeOpaque, map[string]string{"bearerToken": "token"})
		t.Register("repo", remote, withSecret)
		t.Release("repo.app.v1", harness.Init(), nil)

		By("lending nothing to a clone that names no Secret")
		Expect(t.Client.Create(t.Ctx, t.NewDraft("repo.other.v1", cloneOfURL(remote.URL, "app", "v1")))).To(Succeed())
		Expect(t.NotReady("repo.other.v1", api.ReasonFailed)).To(ContainSubstring("401"))
		source := cloneOfURL(remote.URL, "app", "v1")
		source.CloneFrom.Git.SecretRef.Name = "auth"
		t.Draft("repo.other.v2", source)
	})

	It("shows no password in the URL of an older object, and lets it be taken out", func() {
		remote := t.NewRemote("repo")
		remote.Intercept(gittest.BasicAuth("porch", "typed-s3cret"))
		as := func(password string) string { return strings.Replace(remote.URL, "://", "://porch:"+password+"@", 1) }
		typed := t.NewRepository("repo", as("typed-s3cret"))
		restore := suspendValidation()
		Eventually(func() error { return t.Client.Create(t.Ctx, typed) }).Should(Succeed())
		failing(t.NewRepository("wrong", as("mistyped-s3cret")))
		t.Release("repo.app.v1", harness.Init(), nil)
		t.Draft("repo.by-url.v1", cloneOfURL(as("typed-s3cret"), "app", "v1"))
		restore()
		Eventually(func() error {
			return t.Client.Create(t.Ctx, t.NewRepository("new", as("s3cret")), client.DryRunAll)
		}).Should(failWith("holds a password"))

		t.Sync("repo")
		t.Publish("repo.by-url.v1")
		t.Release("repo.by-name.v1", harness.CloneOf("repo.app.v1"), nil)
		Expect(everythingShown(remote)).NotTo(ContainSubstring("s3cret"))

		addPassword("typed-s3cret")
		git := func(url string) string { return fmt.Sprintf(`{"git":{"repo":%q,"secretRef":{"name":"auth"}}}`, url) }
		setRepository := func(url string) error { return t.MergePatch(typed, `{"spec":`+git(url)+`}`) }
		setSource := func(url string) error {
			return t.PatchRevision("repo.by-url.v1", `{"spec":{"source":{"cloneFrom":`+git(url)+`}}}`)
		}
		Expect(setRepository(as("other-s3cret"))).To(failWith("holds a password"))
		Expect(setSource(remote.URL + "2")).To(failWith("immutable"))
		Expect([]error{setRepository(remote.URL), setSource(remote.URL)}).To(HaveEach(Succeed()))
		t.Ready("repo.by-url.v1")
		t.Release("repo.app.v2", harness.CopyOf("repo.app.v1"), nil)
	})

	It("shares no cache between namespaces (rule 8)", func() {
		remote := t.NewRemote("repo")
		remote.Intercept(gittest.BasicAuth("porch", "right"))
		addPassword("right")
		t.Register("repo", remote, withSecret)
		t.Release("repo.app.v1", harness.Init(), nil)

		t = cluster.NewTenant()
		secret := addPassword("wrong")
		Expect(failing(t.NewRepository("repo", remote.URL, withSecret))).To(ContainSubstring("401"))
		Expect(revisionNames()).To(BeEmpty())
		_, err := t.TryKubectl("", "get", "packagerevisionresources", "repo.app.v1")
		Expect(err).To(failWith("401"))

		Expect(t.MergePatch(secret, `{"stringData":{"password":"right"}}`)).To(Succeed())
		t.Ready("repo.app.v1")
	})

	DescribeTable("trusts a private CA", func(secretName func() string, options ...harness.RepositoryOption) {
		certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
		Expect(err).NotTo(HaveOccurred())
		pair, err := tls.X509KeyPair(certificate, key)
		Expect(err).NotTo(HaveOccurred())
		server, err := gitserver.Start(gitserver.Options{
			Root: GinkgoT().TempDir(), TLS: &tls.Config{Certificates: []tls.Certificate{pair}},
		})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(server.Close)

		secret := addSecret(secretName(), corev1.SecretTypeOpaque, map[string]string{"bearerToken": "unused"})
		Expect(failing(t.NewRepository("repo", gittest.Create(GinkgoTB(), server, "repo"), options...))).
			To(ContainSubstring("certificate"))
		secret.Data["ca.crt"] = certificate
		Expect(t.Client.Update(t.Ctx, secret)).To(Succeed())
		t.AwaitRepository("repo", configv1alpha1.ReasonReady)
	},
		Entry("from the Repository's Secret", func() string { return "auth" }, harness.RepositoryOption(withSecret)),
		Entry("from the namespace's bundle", func() string { return t.Namespace + "-ca-bundle" }),
	)
})
