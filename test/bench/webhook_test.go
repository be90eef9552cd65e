// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

var _ = Describe("Noticing", func() {
	It("a push that a webhook tells of", Label("webhook"), func() {
		t := newTenant()
		Expect(t.Client.Create(t.Ctx, &corev1.Secret{
			ObjectMeta: t.Meta("hook"), StringData: map[string]string{"token": "token"},
		})).To(Succeed())
		work := t.AddRepository("repo", func(repo *configv1alpha1.Repository) {
			repo.Spec.Git.WebhookSecretRef.Name = "hook"
		}).Clone()
		delivery, err := http.NewRequest(http.MethodPost, t.Cluster.ReceiverURL+"/hooks/"+t.Namespace+"/repo", nil)
		Expect(err).NotTo(HaveOccurred())
		delivery.Header.Set("X-Gitlab-Token", "token")
		var longest time.Duration
		took := median(11, func(i int) time.Duration {
			name := fmt.Sprint("app-", i)
			work.Commit("Add "+name, map[string]string{
				name + "/Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: " + name + "\n",
			})
			work.Push("HEAD")
			wait := timed(func() {
				response, err := http.DefaultClient.Do(delivery)
				Expect(response, err).To(HaveHTTPStatus(http.StatusAccepted))
				Expect(response.Body.Close()).To(Succeed())
				t.Ready("repo." + name + ".main")
			})
			longest = max(longest, wait)
			return wait
		})
		report("A webhook, until the pushed package is Ready", seconds(2), took.Seconds(),
			"median %d ms, longest %d ms", took.Milliseconds(), longest.Milliseconds())
	})
})
