// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	certutil "k8s.io/client-go/util/cert"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const certificateSecret = "porch-serving-cert"

var _ = Describe("The serving certificate", Label("certificates"), func() {
	It("is renewed without an outage or a restart", func() {
		secret := &corev1.Secret{}
		err := porch.Client.Get(porch.Ctx, porch.Key(certificateSecret), secret)
		if apierrors.IsNotFound(err) {
			Skip("this install does not keep its own certificate")
		}
		Expect(err).NotTo(HaveOccurred())
		old, err := certutil.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
		Expect(err).NotTo(HaveOccurred())

		porch.awaitRollout(mainDeployment)
		pods := porch.pods(mainDeployment)
		load := startTraffic()

		By("putting a certificate that is about to expire in the Secret")
		cert, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{
			Host: porch.service, MaxAge: 24 * time.Hour,
		})
		Expect(err).NotTo(HaveOccurred())
		secret.Data = map[string][]byte{corev1.TLSCertKey: cert, corev1.TLSPrivateKeyKey: key}
		Expect(porch.Client.Update(porch.Ctx, secret)).To(Succeed())

		// kube-apiserver keeps its connections, so the traffic alone would not show a certificate that it cannot
		// verify.
		ports := []int{apiPort, webhookPort}
		Eventually(func() (renewed int) {
			for _, pod := range pods {
				for _, port := range ports {
					served := verifiedCertificate(pod.Name, port)
					if !served.Equal(old[0]) && time.Until(served.NotAfter) > 300*24*time.Hour {
						renewed++
					}
				}
			}
			return renewed
		}).Should(Equal(len(pods) * len(ports)))

		load.finish()
		Expect(errors.Join(load.writeErrors...)).To(Succeed())
		for i, pod := range porch.pods(mainDeployment) {
			Expect(pod.Status.ContainerStatuses[0].ContainerID).
				To(Equal(pods[i].Status.ContainerStatuses[0].ContainerID))
			Expect(porch.Kubectl("logs", pod.Name)).NotTo(MatchRegexp(`"level":"error".*tls\.crt`))
		}
	})
})

// verifiedCertificate returns what a server presents, which every CA bundle must accept.
func verifiedCertificate(pod string, port int) *x509.Certificate {
	GinkgoHelper()
	server, stop := porch.tunnel(pod, port)
	defer stop()
	bundles := caBundles()
	roots, err := certutil.NewPoolFromBytes(bundles[0])
	Expect(err).NotTo(HaveOccurred())
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: porch.service}, DisableKeepAlives: true,
	}
	response, err := (&http.Client{Transport: transport}).Get("https://" + server + "/livez")
	Expect(err).NotTo(HaveOccurred())
	_, err = io.Copy(io.Discard, response.Body)
	Expect(errors.Join(err, response.Body.Close())).To(Succeed())

	served := response.TLS.PeerCertificates[0]
	for _, bundle := range bundles[1:] {
		roots, err := certutil.NewPoolFromBytes(bundle)
		Expect(err).NotTo(HaveOccurred())
		Expect(served.Verify(x509.VerifyOptions{Roots: roots, DNSName: porch.service})).Error().NotTo(HaveOccurred())
	}
	return served
}

// caBundles returns that of the APIService, and then those of the webhooks.
func caBundles() [][]byte {
	GinkgoHelper()
	api := &apiregistrationv1.APIService{}
	Expect(porch.Client.Get(porch.Ctx, client.ObjectKey{Name: apiServiceName}, api)).To(Succeed())
	Expect(api.Spec.InsecureSkipTLSVerify).To(BeFalse())
	bundles := [][]byte{api.Spec.CABundle}

	mutating, validating := &admissionv1.MutatingWebhookConfigurationList{},
		&admissionv1.ValidatingWebhookConfigurationList{}
	Expect(errors.Join(porch.Client.List(porch.Ctx, mutating, ours), porch.Client.List(porch.Ctx, validating, ours))).
		To(Succeed())
	for _, configuration := range mutating.Items {
		for _, hook := range configuration.Webhooks {
			bundles = append(bundles, hook.ClientConfig.CABundle)
		}
	}
	for _, configuration := range validating.Items {
		for _, hook := range configuration.Webhooks {
			bundles = append(bundles, hook.ClientConfig.CABundle)
		}
	}
	return bundles
}
