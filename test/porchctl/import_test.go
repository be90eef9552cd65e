// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness/gittest"
)

func overlays(value string) files {
	return files{
		"deploy/base/kustomization.yaml": "resources:\n- settings.yaml\n",
		"deploy/base/settings.yaml":      configMap("settings", value),
		"deploy/prod/kustomization.yaml": "namespace: prod\nresources:\n- ../base\n",
	}
}

var _ = Describe("content that is no package yet", onBothAPIs(func(a api) {
	const output = "generated/prod/configmap_settings.yaml"
	BeforeEach(func() { a.register("sites", "--deployment") })

	It("is imported from a directory, or leaves nothing", func() {
		const run = "rpkg import --repository sites"
		save(".", overlays("a"))
		Expect(porchctl(run, "deploy", "shop")).To(failsSaying(`["base" "prod"]`, "--overlay"))
		Expect(porchctl(run, "deploy/prod", "shop")).To(failsSaying(`"../base" is outside`, "--overlay"))
		Expect(porchctl(run, "deploy", "shop", "--overlay", "dev")).To(failsSaying(`no "dev"`))
		Expect(porchctl(run, "deploy", "shop", "--overlay", "prod", "--max-package-files", "2")).
			To(failsSaying("limit of 2 files"))
		Expect(porchctl(run, "deploy", "shop", "--overlay", "deploy/prod")).To(prints(shop + " created"))
		Expect(t.Files(shop)[output]).To(containAll("namespace: prod", "value: a"))

		save("plain", files{"a.yaml": "kind: ConfigMap\n", ".git/config": "[core]\n"})
		Expect(os.Symlink("../deploy/base/settings.yaml", local("plain", "link.yaml"))).To(Succeed())
		Expect(porchctl(run, "plain", "plain")).To(failsSaying("link.yaml is a symlink"))
		Expect(os.Remove(local("plain", "link.yaml"))).To(Succeed())
		Expect(porchctl(run, "plain", "plain")).To(failsSaying("a.yaml", "apiVersion is missing"))
		save("plain", files{"a.yaml": configMap("a", "b")})
		Expect(porchctl(run, "plain", "plain", "--wait=false")).To(prints("sites.plain.v1 created"))
		Expect(t.Files("sites.plain.v1")).To(And(HaveLen(3), HaveKeyWithValue("a.yaml", configMap("a", "b"))))

		save("chart", files{
			"Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0\n", "../mine.yaml": "user: ann\n",
			"templates/login.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\nstringData:\n" +
				"  user: {{ .Values.user }}\n  password: {{ randAlpha 16 }}\n",
		})
		Expect(porchctl(run, "chart", "db", "--values", "mine.yaml")).To(failsSaying("storeGeneratedSecrets"))
		must(run, "chart", "db", "--values", "mine.yaml", "--store-generated-secrets")
		Expect(t.Files("sites.db.v1")["generated/db/secret_login.yaml"]).To(ContainSubstring("user: ann"))
		publish(shop, "sites.db.v1")

		By("keeping a package's own pipeline, whose failure only v1alpha2 stores")
		save("own", scripted(`fail("no site")`))
		Expect(porchctl(run, "own", "own")).To(ends(1, Not(ContainSubstring("left")), ContainSubstring("no site")))
		Expect(names("--name", "own")).To(HaveLen(map[api]int{v1alpha1: 0, v1alpha2: 1}[a]))
	})

	It("is cloned from Git, and upgraded to another ref", func() {
		remote := t.NewRemote("vendor")
		work := gittest.Clone(GinkgoTB(), remote.URL)
		for _, tag := range []string{"one", "two"} {
			work.Commit(tag, overlays(tag))
			work.Commit(tag, files{"plain/settings.yaml": configMap("settings", tag)})
			work.Push("HEAD:refs/heads/main", "HEAD:refs/tags/"+tag)
		}
		remote.Intercept(gittest.Bearer("s3cret"))
		t.Kubectl("create", "secret", "generic", "login", "--from-literal=bearerToken=s3cret")
		const clone = "rpkg clone --repository sites --secret-ref login --ref one"
		Expect(porchctl(clone, remote.URL+"/deploy", "shop")).To(failsSaying(`["base" "prod"]`))
		Expect(porchctl(clone, remote.URL+"/deploy/prod", "shop")).To(prints(shop + " created"))
		Expect(porchctl(clone, remote.URL+"/plain", "plain")).To(prints("sites.plain.v1 created"))
		Expect(valueIn("sites.plain.v1")).To(Equal("one"))
		edit(shop, files{"kustomize/deploy/prod/kustomization.yaml": "namespace: mine\nresources:\n- ../base\n"})
		publish(shop, "sites.plain.v1")

		Expect(porchctl("rpkg upgrade --workspace v2 --ref three", shop)).To(failsSaying(`reference "three"`))
		must("rpkg upgrade --workspace v2 --ref two", shop)
		Expect(t.Files("sites.shop.v2")[output]).To(containAll("namespace: mine", "value: two"))
		Expect(t.Files("sites.shop.v2")["Kptfile"]).To(containAll("name: shop", "ref: two"))
		must("rpkg upgrade --workspace v2 --ref main --strategy fast-forward sites.plain.v1")
		Expect(valueIn("sites.plain.v2")).To(Equal("two"))
		publish("sites.shop.v2", "sites.plain.v2")
	})
}))
