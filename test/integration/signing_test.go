// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

var _ = Describe("A signing key", func() {
	It("is followed as it changes, and nothing is written while it is unusable", func() {
		first := gittest.SSHKey(GinkgoTB(), "ed25519", "porch@example.com", "")
		second := gittest.SSHKey(GinkgoTB(), "ed25519", "porch@example.com", "phrase")
		secret := addSecret("signing", corev1.SecretTypeOpaque, map[string]string{"identity": string(first.Private)})
		remote := t.AddRepository("repo", func(repo *configv1alpha1.Repository) {
			repo.Spec.Git.SigningSecretRef.Name = secret.Name
		})
		t.Draft("repo.app.v1", harness.Init())
		remote.Git(append(first.Verify, "verify-commit", "main", "drafts/app/v1")...)
		t.Move("repo.app.v1", api.LifecycleProposed)

		Expect(t.MergePatch(secret, fmt.Sprintf(`{"stringData":{"identity":%q}}`, second.Private))).To(Succeed())
		t.AwaitRepository("repo", configv1alpha1.ReasonError)
		Expect(repositoryError("repo")).To(containAll(`"signing"`, "no password"))
		refs := remote.Refs()
		Expect(t.SetLifecycle("repo.app.v1", api.LifecyclePublished)).To(Succeed())
		Expect(t.NotReady("repo.app.v1", api.ReasonFailed)).To(ContainSubstring("no password"))
		Expect(remote.Refs()).To(Equal(refs))

		Expect(t.MergePatch(secret, `{"stringData":{"password":"phrase"}}`)).To(Succeed())
		t.AwaitRepository("repo", configv1alpha1.ReasonReady)
		Expect(t.Ready("repo.app.v1").Status.Revision).To(Equal(1))
		remote.Git(append(second.Verify, "verify-commit", "app/v1")...)
	})
})

var _ = Describe("A Repository's Secrets", func() {
	It("go to a new URL, or sign, only for someone who may use them there", func() {
		addPassword("s3cret")
		t.AddRepository("repo", withSecret)
		t.AddRepository("open")
		admin, url := t.As("ann", "porch-repository-admin"), t.NewRemote("elsewhere").URL
		Expect(admin.MergePatch(t.Repository("repo"), fmt.Sprintf(`{"spec":{"git":{"repo":%q}}}`, url))).
			To(failWith("spec.git.secretRef", "may not be sent"))
		Expect(admin.MergePatch(t.Repository("open"), `{"spec":{"git":{"signingSecretRef":{"name":"auth"}}}}`)).
			To(failWith("spec.git.signingSecretRef"))
	})
})
