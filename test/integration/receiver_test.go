// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

func withWebhook(repo *configv1alpha1.Repository) { repo.Spec.Git.WebhookSecretRef.Name = "hook" }

func addWebhookSecret(token string) *corev1.Secret {
	return addSecret("hook", corev1.SecretTypeOpaque, map[string]string{"token": token})
}

// deliverBody sends a webhook as GitHub does, and returns the status.
func deliverBody(receiver, repository, token, signed string, body io.Reader) (int, error) {
	request, err := http.NewRequest(http.MethodPost, receiver+"/hooks/"+t.Namespace+"/"+repository, body)
	if err != nil {
		return 0, err
	}
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(signed))
	request.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func deliver(receiver, repository, token string) (int, error) {
	const body = "not even JSON"
	return deliverBody(receiver, repository, token, body, strings.NewReader(body))
}

var _ = Describe("A Git host's webhook", func() {
	var replica string
	send := func(repository, token string) (int, error) { return deliver(replica, repository, token) }
	awaitPort := func() {
		GinkgoHelper()
		Eventually(send).WithArguments("none", "").Should(Equal(http.StatusNotFound))
	}
	BeforeEach(func() { replica = cluster.Managers[0].ReceiverURL() })
	// The port is the whole cluster's.
	AfterEach(func() { t.Kubectl("delete", "repositories", "--all") })

	It("brings a push in, once it proves itself, and has no port until it is asked for", func() {
		remote := t.AddRepository("repo")
		t.AddRepository("plain")
		Eventually(func() error {
			_, err := send("repo", "first")
			return err
		}).Should(MatchError(ContainSubstring("connection refused")))

		Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"git":{"webhookSecretRef":{"name":"hook"}}}}`)).
			To(Succeed())
		t.AwaitRepository("repo", configv1alpha1.ReasonReady)
		awaitPort()
		Expect(send("repo", "")).To(Equal(http.StatusServiceUnavailable))
		secret := addWebhookSecret("\n")
		Expect(send("repo", "")).To(Equal(http.StatusServiceUnavailable))
		Eventually(t.Events).WithArguments("repo").Should(ContainElement(containAll("WebhookRefused", `"hook"`)))

		Expect(t.MergePatch(secret, `{"stringData":{"token":"\ufefffirst\r\n"}}`)).To(Succeed())
		plant(remote, "main", files{"app/Kptfile": kptfile("app")}, mainRef)
		Expect(send("repo", "wrong")).To(Equal(http.StatusUnauthorized))
		Expect(send("plain", "first")).To(Equal(http.StatusNotFound))
		huge := strings.Repeat("x", 25<<20+1)
		// Its length is not announced.
		Expect(deliverBody(replica, "repo", "first", huge, io.MultiReader(strings.NewReader(huge)))).
			To(Equal(http.StatusRequestEntityTooLarge))
		Expect(t.Repository("repo").Annotations).NotTo(HaveKey(configv1alpha1.WebhookAtAnnotation))

		Expect(deliver(cluster.ReceiverURL, "repo", "first")).To(Equal(http.StatusAccepted))
		t.Ready("repo.app.main")

		By("taking a new token at once")
		Expect(t.MergePatch(secret, `{"stringData":{"token":"second"}}`)).To(Succeed())
		Expect(send("repo", "first")).To(Equal(http.StatusUnauthorized))
		Expect(send("repo", "second")).To(Equal(http.StatusAccepted))
	})

	It("makes few fetches of a flood, loses none of it, and tells the Repositories of the same remote", func() {
		addWebhookSecret("token")
		in := func(directory string) func(*configv1alpha1.Repository) {
			return func(repo *configv1alpha1.Repository) { repo.Spec.Git.Directory = directory }
		}
		remote := t.AddRepository("repo", withWebhook, in("a"))
		t.Register("sibling", remote, withWebhook, in("b"))
		t.AddRepository("other", withWebhook)
		awaitPort()

		const flood = 200
		requests, refusals := remote.Requests(), map[int]bool{}
		for range flood {
			code, err := send("repo", "wrong")
			Expect(err).NotTo(HaveOccurred())
			refusals[code] = true
			Expect(send("repo", "token")).To(Equal(http.StatusAccepted))
		}
		Expect(refusals).To(Equal(map[int]bool{http.StatusUnauthorized: true, http.StatusTooManyRequests: true}))
		Expect(remote.Requests() - requests).To(BeNumerically("<", flood/2))

		plant(remote, "main", files{"b/app/Kptfile": kptfile("app")}, mainRef)
		Expect(send("repo", "token")).To(Equal(http.StatusAccepted))
		t.Ready("sibling.app.main")
		Eventually(t.Repository).WithArguments("sibling").
			Should(HaveField("Annotations", HaveKey(configv1alpha1.WebhookAtAnnotation)))
		Expect(t.Repository("other").Annotations).NotTo(HaveKey(configv1alpha1.WebhookAtAnnotation))
	})
})
