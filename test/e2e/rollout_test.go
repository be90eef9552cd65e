// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

// Upstream's guide has users replace the arguments in this way. A rollout is slow, so the specs share one.
var _ = Describe("A rolling update that replaces the arguments and turns tracing on", Label("rollout"), Ordered,
	ContinueOnFailure, func() {
		var (
			before []corev1.Pod
			load   *traffic
			spans  *collector
		)

		BeforeAll(func() {
			porch.awaitRollout(mainDeployment)
			spans, before, load = startCollector(), porch.pods(mainDeployment), startTraffic()
			porch.reconfigure(func(container *corev1.Container) {
				container.Args = []string{"--reconcilers=repositories,packagerevisions"}
				container.Env = append(container.Env, corev1.EnvVar{
					Name: "OTEL_EXPORTER_OTLP_ENDPOINT", Value: spans.url,
				})
			})
		})

		It("fails no read and loses no write", Label("availability"), func() {
			for _, old := range before {
				Expect(porch.pods(mainDeployment)).NotTo(ContainElement(HaveField("Name", old.Name)))
			}
			load.finish()
		})

		It("leaves the main job working", doMainJob)

		It("leaves the bundle's examples working, variants included", useExamples)

		It("sends traces", Label("observability"), func() {
			observedWork()
			Eventually(spans.traces).Should(ContainElements(
				ContainElements("reconcile Repository", "sync"),
				ContainElements("reconcile PackageRevision", "render", "git push"),
				ContainElements(HavePrefix("PUT /apis/porch.kpt.dev/v1alpha1/"), "git push", HavePrefix("HTTP PATCH")),
				ContainElement(HavePrefix("admit /validate-")),
			))
		})
	})
