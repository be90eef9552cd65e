// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The manager", Label("security"), func() {
	It("meets the restricted Pod Security Standard, with a read-only root", func() {
		strict := newTenant()
		strict.Kubectl("label", "namespace", strict.Namespace, "pod-security.kubernetes.io/warn=restricted")
		deployment := porch.deployment(mainDeployment)
		Expect(deployment.Spec.Template.Spec.Containers[0].SecurityContext.ReadOnlyRootFilesystem).
			To(HaveValue(BeTrue()))

		manifest := porch.Kubectl("get", "deployment", mainDeployment, "-o", "json")
		manifest = strings.ReplaceAll(manifest, `"namespace": "`+porch.Namespace+`"`,
			`"namespace": "`+strict.Namespace+`"`)
		admit := func(manifest string) (string, error) {
			return strict.TryKubectl(manifest, "create", "--dry-run=server", "--warnings-as-errors", "-f", "-")
		}
		loosened := strings.Replace(manifest, `"runAsNonRoot": true`, `"runAsNonRoot": false`, 1)
		Eventually(func() error { _, err := admit(loosened); return err }).
			Should(MatchError(ContainSubstring("PodSecurity")))
		Expect(admit(manifest)).To(ContainSubstring("created"))
	})

	DescribeTable("may not", func(question string) {
		account := "system:serviceaccount:" + porch.Namespace + ":" + porch.deployment(mainDeployment).
			Spec.Template.Spec.ServiceAccountName
		answer, _ := porch.TryKubectl("",
			append([]string{"auth", "can-i", "--as", account}, strings.Fields(question)...)...)
		Expect(answer).To(HavePrefix("no"))
	},
		Entry("write other namespaces' Secrets", "create secrets --namespace default"),
		Entry("change other Secrets of its own", "update secrets/other"),
		Entry("change other APIServices", "patch apiservices/v1.apps"),
		Entry("change other webhooks", "patch validatingwebhookconfigurations/other"),
		Entry("change its own Deployment", "patch deployments"),
		Entry("change CRDs", "patch customresourcedefinitions"),
		Entry("grant roles", "create rolebindings"),
		Entry("act as a user", "impersonate users"),
	)
})
