// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

const waves = `
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: web}
spec:
  upstream: {repo: blueprints, package: web, latest: true}
  targets:
  - repositorySelector: {matchExpressions: [{key: ring, operator: Exists}]}
  rollout:
    waves:
    - {name: canary, repositorySelector: {matchLabels: {ring: lima}}, approval: Automatic, waitFor: Published}
    - {name: rest, approval: Manual, waitFor: Published}
`

var _ = It("The fleet follows a rollout, which can be approved, paused, resumed and undone", func() {
	const canary, rest = ".waves li:nth-child(1)", ".waves li:nth-child(2)"
	const lima, paris = "#sites tbody tr:nth-child(1)", "#sites tbody tr:nth-child(2)"
	seed("blueprints", web(nil), webAt("1.28"))
	for _, name := range []string{"lima", "paris"} {
		t.AddRepository(name, harness.Deployment, func(r *configv1alpha1.Repository) {
			r.Labels = map[string]string{"ring": name}
		})
	}
	t.As("author", "porch-approver")
	b := signIn("author")
	b.press("gf")
	b.shows("#sites", "No packages yet")

	Expect(t.TryKubectl(waves, "create", "--filename", "-")).Error().NotTo(HaveOccurred())
	b.shows(canary, "1 of 1 done")
	b.click(rest, "1 to approve")
	const wave = `.group:has([data-name*="paris"])`
	b.shows(wave, "wave rest of the rollout web")
	b.click(wave, "Approve 1")
	b.shows("#toast", "Approved paris.web")
	b.press("gf")
	b.shows(".rollout header", "Completed")

	b.click(".rollout", "Pause")
	b.shows("#toast", "Paused")
	rpkg("approve", "blueprints.web.next")
	b.shows(lima, "blueprint v1, behind v2")
	b.click(".rollout", "Resume")
	b.shows(lima, "v2 blueprint v2")
	b.shows(rest, "1 to approve")
	b.shows(paris, "v1 blueprint v1, behind v2 Draft")
	b.photograph("fleet")

	b.click(".rollout", "Undo")
	b.click(".rollout", "Undo the rollout")
	b.shows(".rollout header", "Rolled back")
	b.shows(lima, "v3 blueprint v1")
	b.click(lima, "blueprint v1")
	b.shows("#summary", "compared with blueprints.web.first")
})
