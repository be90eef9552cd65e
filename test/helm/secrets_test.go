// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

var _ = Describe("A password that a chart generates", func() {
	It("goes to Git only with consent, and is a finding if it changes once published", func() {
		const secretFile = "generated/vault/secret_db.yaml"
		addChart := func(version, template string) (digest string) {
			return public.Add("vault", version, helmtest.Archive(GinkgoTB(), "vault", content.Files{
				"Chart.yaml": {Data: []byte("apiVersion: v2\nname: vault\nversion: " + version + "\n")},
				template: {Data: []byte("apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n" +
					"stringData:\n  password: {{ randAlphaNum 16 | quote }}\n")},
			}))
		}
		digest := addChart("1.0.0", "templates/secret.yaml")
		addChart("2.0.0", "templates/renamed.yaml")

		const refused = "blueprints.refused.v1"
		source := importOf(public.Repository, "vault", "1.0.0")
		Expect(t.Client.Create(t.Ctx, t.NewDraft(refused, source))).To(Succeed())
		Expect(t.NotReady(refused, api.ReasonRenderFailed)).
			To(And(ContainSubstring(`Secret "db"`), ContainSubstring("storeGeneratedSecrets")))
		Expect(t.Files(refused)).To(And(HaveKey("values.yaml"), Not(HaveKey(secretFile))))

		source.CloneFrom.Helm.StoreGeneratedSecrets, source.CloneFrom.Helm.Digest = true, digest
		t.Draft(first, source)
		before := t.Files(first)[secretFile]
		moved := t.Edit(first, replaced("helm-chart.yaml", "namespace: default", "namespace: prod"))
		Expect(t.Files(first)[secretFile]).NotTo(ContainSubstring(before[strings.Index(before, "password:"):]))
		Expect(moved.Status.Findings).To(BeEmpty(), "nothing runs with a password that was never published")
		t.Publish(first)

		upgrade := chartUpgrade("2.0.0")
		Expect(t.Draft(second, upgrade).Status.Findings).To(ConsistOf(And(
			HaveField("Kind", "SecretChanged"), HaveField("File", secretFile),
			HaveField("Field", "stringData.password"))))

		upgrade.CopyFrom.Helm.Digest = digest
		Expect(refusal("blueprints.app.v3", upgrade)).To(ContainSubstring("that was asked for"))
	})
})
