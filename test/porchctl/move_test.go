// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func restart() {
	GinkgoHelper()
	Expect(cluster.Managers[0].Kill(t.Ctx)).To(Succeed())
}

func repositoryField(name, path string) string {
	GinkgoHelper()
	return t.Kubectl("get", "repository", name, "-o", "jsonpath={"+path+"}")
}

var _ = Describe("A server that moves", onBothAPIs(func(a api) {
	const draft = "blueprints.app.next"
	var old, next harness.Remote
	BeforeEach(func() {
		old, next = a.register("blueprints"), t.NewRemote("elsewhere")
		a.register("sites", "--deployment")
		release(app, settings("a"))
		must("rpkg clone --repository sites", app, "shop")
		publish(shop)
	})
	mirror := func() { old.Git("push", "--mirror", next.URL) }
	updates := func() result { return porchctl("rpkg upgrade --discover upstream", shop) }

	It("is refused until it has everything, and then keeps every object", Serial, func() {
		must("rpkg copy --workspace next", app)
		t.Kubectl("label", a.resource(), app, "team=web")
		identities := func() string {
			return t.Kubectl("get", a.resource(), "--sort-by=.metadata.name", "-o",
				`jsonpath={range .items[*]}{.metadata.name} {.metadata.uid} {.metadata.labels}{"\n"}{end}`)
		}
		Eventually(names).Should(HaveLen(5))
		before := identities()

		By("naming an empty remote")
		Expect(porchctl("repo update blueprints --url", next.URL)).
			To(failsSaying("not present in the history", old.URL))
		Expect(valueIn(app)).To(Equal("a"))
		Expect(porchctl("rpkg init other --repository blueprints --workspace v1")).To(failsSaying("spec.git.repo"))
		requests := old.Requests()
		restart()
		Eventually(porchctl).WithArguments("repo sync blueprints --now").
			Should(ends(1, "", ContainSubstring("not present in the history")))
		Expect(next.Refs()).To(BeEmpty())
		Expect(identities()).To(Equal(before))

		By("copying a part")
		old.Git("push", next.URL, "main")
		Expect(porchctl("repo update blueprints --url", next.URL)).To(failsSaying("app/v1"))
		old.Git("push", next.URL, "--tags")
		Expect(porchctl("repo update blueprints --url", next.URL)).To(failsSaying("drafts/app/next"))
		Expect(identities()).To(Equal(before))

		By("copying the rest, to a host with a login")
		mirror()
		next.Intercept(gittest.Bearer("s3cret"))
		Expect(command("repo update blueprints --repo-token-file - --url", next.URL).reading("s3cret\r\n").run()).
			To(prints("blueprints updated"))
		Expect(identities()).To(Equal(before))
		for _, name := range []string{app, draft, "blueprints.app.main"} {
			Eventually(a.field).WithArguments(name, ".status.selfLock.git.repo").Should(Equal(next.URL))
		}
		Expect(porchctl("rpkg propose-delete", app).Stderr+porchctl("rpkg del", app).Stderr).
			To(ContainSubstring(shop), "the guard against deleting an upstream")

		By("upgrading by a lock that has the old URL")
		edit(draft, settings("b"))
		publish(draft)
		Expect(updates().Stdout).To(MatchRegexp(`blueprints +v2\n`))
		must("rpkg upgrade --workspace by-ref --ref app/v2", shop)
		Expect(valueIn("sites.shop.by-ref")).To(Equal("b"))
		Expect(old.Requests()).To(Equal(requests))

		By("changing the login alone")
		next.Intercept(gittest.BasicAuth("porch", "newer"))
		must("repo update blueprints --repo-basic-username porch --repo-basic-password newer")
		Expect(t.Kubectl("get", "secrets", "-o", "name")).To(MatchRegexp(`^secret/blueprints-auth-\w+\s*$`))
	})

	It("is found by old locks after a rebuild from Git", func() {
		revise(app, "v2", settings("b"))
		must("rpkg clone --repository sites --directory app", old.URL, "tip")
		publish("sites.tip.v1")
		mirror()
		sites := repositoryField("sites", ".spec.git.repo")
		must("repo unreg sites")
		must("repo unreg blueprints")
		Eventually(names).Should(BeEmpty())
		requests := old.Requests()
		again := func(name, url string) {
			must("repo reg --wait --name "+name, url, "--v1alpha2="+map[api]string{v1alpha1: "0", v1alpha2: "1"}[a])
		}

		again("sites", sites)
		Expect(updates().Stdout).To(And(ContainSubstring("Upstream not found"), Not(ContainSubstring("No update"))))
		Expect(porchctl("rpkg upgrade --discover downstream").Stdout).NotTo(ContainSubstring("All downstream"))

		again("blueprints", next.URL)
		revise("blueprints.app.v2", "v3", settings("c"))
		Expect(updates().Stdout).To(MatchRegexp(`blueprints +v2, v3\n`))
		for _, pkg := range []string{"shop", "tip"} {
			must("rpkg upgrade --workspace v2 sites." + pkg + ".v1")
			Expect(valueIn("sites." + pkg + ".v2")).To(Equal("c"))
		}
		Expect(old.Requests()).To(Equal(requests))
	})

	It("may leave drafts behind if it is told to, and may move back", func() {
		mirror()
		must("rpkg copy --workspace next", app)
		Expect(porchctl("repo update blueprints --url", next.URL)).To(failsSaying("--abandon-drafts"))
		must("repo update blueprints --url", old.URL)
		edit(draft, settings("b"))
		must("repo update blueprints --abandon-drafts --url", next.URL)
		Eventually(names).ShouldNot(ContainElement(draft))
		Expect(next.Pushes()).To(Equal(1))
	})
}))
