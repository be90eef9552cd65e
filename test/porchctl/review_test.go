// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// valueChange is the diff of settings.yaml.
func valueChange(from, to string) OmegaMatcher {
	return prints("1 resource changed", "  ~ ConfigMap example/settings", "",
		"ConfigMap example/settings (settings.yaml)", "  data.value: "+from+" → "+to)
}

var _ = Describe("Review", onBothAPIs(func(a api) {
	BeforeEach(func() { a.register("blueprints") })

	It("compares with the latest revision, another, or a folder", func() {
		start(app)
		edit(app, settings("a"))
		Expect(porchctl("rpkg diff -o patch", app)).
			To(ends(0, ContainSubstring("new file mode 100644\n--- /dev/null\n+++ b/settings.yaml\n"), ""))
		publish(app)
		revise(app, "v2", settings("b"))
		const next = "blueprints.app.v3"
		must("rpkg copy --workspace v3", app)
		edit(next, settings("c"))

		Expect(porchctl("rpkg diff", next)).To(valueChange("b", "c"))
		Expect(porchctl("rpkg diff", app, next)).To(valueChange("a", "c"))
		must("rpkg pull", next, "app")
		Expect(porchctl("rpkg diff", next, "app")).To(prints())
		save("app", settings("d"))
		Expect(porchctl("rpkg diff", next, "app")).To(valueChange("c", "d"))
		Expect(porchctl("rpkg diff", next, "./absent")).To(failsSaying("no such file or directory"))

		save("app", files{"logo.png": "\xff", "note": "\x1b[2Khidden\n"})
		Expect(os.Chmod(local("app", "README.md"), 0o700)).To(Succeed())
		Expect(porchctl("rpkg diff --stat", next, "app")).To(prints(
			" README.md     | 0",
			" logo.png      | Bin",
			" note          | 1 +",
			" settings.yaml | 2 +-",
			" 4 files changed, 2 insertions(+), 1 deletion(-)"))

		const added = "\x1b[32m+  value: d\x1b[m"
		Expect(must("rpkg diff --color always -o patch", next, "app")).
			To(containAll(added, "old mode 100644", "GIT binary patch"))
		Expect(command("rpkg diff -o patch", next, "app").onTerminal()).To(containAll(added, `+\x1b[2Khidden`))
		Expect(command("rpkg diff", next, "app").onTerminal()).To(containAll("c → d", `+ \x1b[2Khidden`))
		save("app", files{"note": "\u009b2K\u202e\n"})
		Expect(must("rpkg diff -o json", next, "app")).To(ContainSubstring(`"\u009b2K\u202e\n"`))
		Expect(command("rpkg diff", next, "app").with("NO_COLOR=1").onTerminal()).NotTo(ContainSubstring("\x1b"))
	})

	It("compares with the upstream, without the clone's merge keys", func() {
		release(app, settings("a"))
		const shop = "blueprints.shop.v1"
		must("rpkg clone --repository blueprints", app, "shop")
		revise(app, "v2", settings("b"))
		Expect(porchctl("rpkg diff --upstream", shop)).
			To(ends(0, And(ContainSubstring("upstreamLock:"), Not(ContainSubstring("settings.yaml"))), ""))
		Expect(must("rpkg diff --upstream --raw", shop)).To(ContainSubstring("'|ConfigMap|example|settings'"))
		Expect(must("rpkg diff --upstream -o patch", shop)).To(ContainSubstring("# kpt-merge: example/settings"))

		edit(shop, settings("c"))
		Expect(must("rpkg diff --upstream", shop)).To(ContainSubstring("data.value: a → c\n"))
		Expect(porchctl("rpkg diff --upstream", app)).
			To(fails(`upstream source not found for package revision "` + app + `"`))
	})

	It("shows which packages come from which, and which are behind", func() {
		a.register("sites")
		outside := t.NewRemote("outside")
		work := outside.Clone()
		work.Commit("Add db", files{"db/Kptfile": kptfile("")})
		work.Push("HEAD:refs/heads/main")
		must("rpkg clone --repository blueprints", outside.URL+"/db", "db")
		start(app)
		publish(app)
		must("rpkg clone --repository sites", app, "eu")
		must("rpkg clone --repository sites", app, "us")
		publish("sites.eu.v1", "sites.us.v1")
		must("rpkg clone sites.eu.v1 paris --repository sites")
		revise(app, "v2", settings("b"))
		must("rpkg upgrade sites.us.v1 --workspace v2")

		Expect(porchctl("rpkg tree")).To(prints(
			"PACKAGE               REVISION       UPSTREAM   STATUS",
			"blueprints/app        v2",
			"├── sites/eu          v1             v1         behind v2",
			`│   └── sites/paris   (draft "v1")   v1         up to date`,
			"└── sites/us          v1             v1         behind v2; sites.us.v2 has it",
			`blueprints/db         (draft "v1")   main       from `+outside.URL+"/db"))
		Expect(porchctl("rpkg tree sites.eu.v1")).To(prints(
			"PACKAGE           REVISION       UPSTREAM   STATUS",
			"sites/eu          v1             v1         behind v2",
			`└── sites/paris   (draft "v1")   v1         up to date`))

		Expect(porchctl("rpkg deps sites.eu.v1")).To(prints("sites.eu.v1 depends on:", "  "+app))
		Expect(porchctl("rpkg deps", app)).To(prints(app + " has no upstream dependencies"))
		Expect(porchctl("rpkg deps --dependents", app)).
			To(prints(app+" is depended on by 2 package(s):", "  sites.eu.v1", "  sites.us.v1"))
		Expect(porchctl("rpkg deps --dependents sites.us.v1")).To(prints("sites.us.v1 has no dependents"))
		Expect(porchctl("rpkg deps --can-delete sites.us.v1")).To(prints("sites.us.v1 can be deleted (no dependents)"))
		Expect(porchctl("rpkg deps --can-delete", app)).
			To(fails(app + " cannot be deleted: referenced by 2 downstream package(s): sites.eu.v1, sites.us.v1"))
	})
}))
