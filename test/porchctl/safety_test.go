// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
)

func login(password string) files {
	const head = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n  namespace: example\n"
	return files{"login.yaml": head + "stringData:\n  password: " + password + "\n"}
}

// hotfix commits to the branch with git.
func hotfix(remote harness.Remote, pkg files) {
	GinkgoHelper()
	work := remote.Clone()
	work.Commit("Hotfix", pkg)
	work.Push("HEAD:refs/heads/main")
	must("repo sync blueprints --now")
}

var _ = Describe("By default", onBothAPIs(func(a api) {
	var remote harness.Remote
	BeforeEach(func() { remote = a.register("blueprints") })

	It("a pull loses no local work", func() {
		start(app)
		must("rpkg pull", app, "app")
		save("app", namespaced("a"))
		must("rpkg push", app, "app")
		edit(app, files{"theirs.txt": "x"})
		Expect(porchctl("rpkg pull", app, "app")).To(prints(), "neither the render nor their file is a local edit")
		Expect(load("app")).To(Equal(t.Files(app)))

		save("app", settings("mine"))
		save("app", files{"notes/new ü.txt": "x"})
		Expect(os.Remove(local("app", "README.md"))).To(Succeed())
		Expect(os.Chmod(local("app", "theirs.txt"), 0o700)).To(Succeed())
		edited := load("app")
		refused := fails(lines(`directory "app" has changes that were not pushed, so nothing was pulled:`,
			"  README.md (deleted)", "  notes/new ü.txt (new)", "  settings.yaml (changed)", "  theirs.txt (changed)",
		) + "Push them, pull into a new directory, or discard them with --force")
		Expect(porchctl("rpkg pull", app, "app")).To(refused)
		edit(app, settings("theirs"))
		Expect(porchctl("rpkg push", app, "app")).To(failsSaying("pull into a new directory"))
		Expect(porchctl("rpkg pull", app, "app")).To(refused)

		Expect(os.Remove(local("app", metadataFile))).To(Succeed())
		Expect(porchctl("rpkg pull", app, "app")).To(
			failsSaying(`directory "app" already exists`, "which loses:\n", "notes/new ü.txt (new)\n  settings.yaml"))
		Expect(load("app")).To(Equal(edited))
		Expect(porchctl("rpkg pull --force", app, "app")).To(prints())
		Expect(load("app")).To(Equal(t.Files(app)))
	})

	It("a diff shows what the publish would replace, without a Secret's values", func() {
		release(app, login("first-sesame"))
		const next = "blueprints.app.v2"
		must("rpkg copy --workspace v2", app)
		edit(next, login("second-sesame"))
		hidden := ContainSubstring("stringData.password: (hidden 1) → (hidden 2)")
		Expect(must("rpkg diff", next)).To(And(hidden, Not(ContainSubstring("sesame"))))
		Expect(command("rpkg diff", next).onTerminal()).To(
			And(hidden, ContainSubstring("--show-secrets"), Not(ContainSubstring("sesame"))))
		Expect(must("rpkg diff --show-secrets", next)).To(ContainSubstring("→ second-sesame"))
		Expect(porchctl("rpkg diff -o patch", next)).
			To(ends(0, Not(ContainSubstring("password")), ContainSubstring("which leaves out login.yaml")))

		hotfix(remote, files{"app/hotfix.txt": "urgent\n"})
		Expect(must("rpkg diff -o patch", next)).To(ContainSubstring("+++ /dev/null\n@@ -1,1 +0,0 @@\n-urgent\n"))
	})

	It("an upgrade goes by semver, and never back", func() {
		a.register("sites")
		work := remote.Clone()
		for _, tag := range []string{"v1", "v2.0.0", "v3.0.0", "v3.9.0", "v3.10.0"} {
			work.Commit(tag, files{"app/Kptfile": kptfile(""), "app/settings.yaml": configMap("settings", tag)})
			work.Push("HEAD:refs/heads/main", "HEAD:refs/tags/app/"+tag)
		}
		hotfix(remote, files{"app/settings.yaml": configMap("settings", "tip")})
		must("rpkg clone blueprints.app.v3.0.0 shop --repository sites")
		must("rpkg clone blueprints.app.main tip --repository sites")
		publish(shop, "sites.tip.v1")
		upgraded := func(workspace string, flags ...string) string {
			GinkgoHelper()
			must("rpkg upgrade "+shop+" --workspace "+workspace, flags...)
			return valueIn("sites.shop." + workspace)
		}

		Expect(must("rpkg upgrade --discover upstream", shop)).To(HaveSuffix("   v3.9.0, v3.10.0\n"))
		Expect(must("rpkg tree")).To(ContainSubstring("behind v3.10.0"))
		Expect(upgraded("latest")).To(Equal("v3.10.0"))
		Expect(upgraded("back", "--to", "2.0.0")).To(Equal("v2.0.0"))
		Expect(upgraded("tip", "--to", "main")).To(Equal("tip"))
		Expect(porchctl("rpkg upgrade --workspace x --to v4", shop)).To(
			fails(`package app in repo blueprints has no published revision "v4"`))
		Expect(porchctl("rpkg upgrade sites.tip.v1 --workspace v2")).To(failsSaying("--to v3.10.0 or --to main"))

		By("losing the version that a package has")
		must("rpkg clone --repository sites", remote.URL+"/app@app/v3.10.0", "ahead")
		publish("sites.ahead.v1")
		must("rpkg del sites.shop.latest")
		must("rpkg propose-delete blueprints.app.v3.10.0")
		must("rpkg del blueprints.app.v3.10.0")
		Expect(porchctl("rpkg upgrade sites.ahead.v1 --workspace v2")).To(fails("the package has v3.10.0 of " +
			"blueprints/app, which is newer than the latest, v3.9.0; to go back, add --to v3.9.0"))
	})
}))

var _ = Describe("By default", func() {
	It("someone else's Secret is neither overwritten nor deleted", func() {
		t.Kubectl("create", "secret", "generic", "flux-auth", "--from-literal=bearerToken=theirs")
		theirs := secrets()
		Expect(porchctl("repo reg --name flux --repo-basic-username porch", t.NewRemote("other").URL)).To(
			failsSaying(`secrets "flux-auth" already exists`, "--secret-ref flux-auth"))
		v1alpha2.register("flux", "--secret-ref", "flux-auth")
		Expect(porchctl("repo unreg flux")).To(prints())
		Expect(secrets()).To(Equal(theirs))
	})
})
