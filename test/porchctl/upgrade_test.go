// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

const shop = "sites.shop.v1"

func valueIn(name string) string {
	GinkgoHelper()
	_, value, _ := strings.Cut(t.Files(name)["settings.yaml"], "value: ")
	return strings.TrimSpace(value)
}

var _ = Describe("clone and upgrade", onBothAPIs(func(a api) {
	var blueprints harness.Remote
	BeforeEach(func() {
		blueprints = a.register("blueprints")
		a.register("sites", "--deployment")
		release(app, settings("a"))
	})

	It("refuse a package that exists, and leave nothing of a source that fails", func() {
		const exists = ` cannot create a new revision for package "app" that already exists in repo "blueprints"; ` +
			`make subsequent revisions using ` + "`copy`"
		Expect(porchctl("rpkg clone --repository blueprints --workspace v2", app, "app")).To(map[api]OmegaMatcher{
			v1alpha1: failsSaying("`clone`" + exists), v1alpha2: failsAsKubectl("`clone`" + exists),
		}[a])
		Expect(porchctl("rpkg init app --repository blueprints --workspace v2")).To(map[api]OmegaMatcher{
			v1alpha1: failsSaying(`package "app" already exists in repository "blueprints"`), v1alpha2: failsAsKubectl(
				"`init`" + exists),
		}[a])
		Expect(porchctl("rpkg clone --repository sites oci://" + notGit() + "/app shop")).To(map[api]OmegaMatcher{
			v1alpha1: failsSaying("OCI"), v1alpha2: fails("OCI upstream is not supported in v1alpha2"),
		}[a])

		Expect(porchctl("rpkg clone blueprints.app.v9 shop --repository sites")).
			To(failsSaying("blueprints.app.v9", "not found"))
		Expect(porchctl("rpkg clone --repository sites", cluster.Git.URL+"/mistyped.git", "shop")).
			To(failsSaying("mistyped.git", "repository not found"))
		Expect(porchctl("rpkg clone --repository sites", app, "shop")).To(prints(shop + " created"))
	})

	It("clone by URL, and find the upstream by its lock", func() {
		url := blueprints.URL + "/app@app/v1"
		Expect(porchctl("rpkg clone --repository sites --directory db", url, "shop")).To(
			fails("directory db specified by --directory contradicts directory /app specified by SOURCE_PACKAGE"))
		Expect(porchctl("rpkg clone --repository sites --ref main", url, "shop")).To(
			fails("ref main specified by --ref contradicts ref app/v1 specified by SOURCE_PACKAGE"))
		Expect(porchctl("rpkg clone --repository sites", url, "shop")).To(prints(shop + " created"))
		Expect(porchctl("rpkg clone --repository sites --directory app", blueprints.URL, "tip")).
			To(prints("sites.tip.v1 created"))
		publish(shop, "sites.tip.v1")
		revise(app, "v2", settings("b"))

		Expect(porchctl("rpkg upgrade sites.tip.v1 --workspace v2")).To(prints("sites.tip.v1 upgraded to sites.tip.v2"))
		Expect(valueIn("sites.tip.v2")).To(Equal("b"))

		By("deleting the revision that the lock names")
		must("rpkg propose-delete", app)
		must("rpkg del", app)
		Expect(porchctl("rpkg upgrade --workspace v2", shop)).To(prints(shop + " upgraded to sites.shop.v2"))
		Expect(valueIn("sites.shop.v2")).To(Equal("b"))

		By("signing in")
		private := t.NewRemote("private")
		blueprints.Git("push", private.URL, "main")
		private.Intercept(gittest.Bearer("s3cret"))
		t.Kubectl("create", "secret", "generic", "login", "--from-literal=bearerToken=s3cret")
		Expect(porchctl("rpkg clone --repository sites --secret-ref login", private.URL+"/app", "own")).
			To(prints("sites.own.v1 created"))
	})

	It("discover updates, and move to one", func() {
		must("rpkg clone --repository sites", app, "shop")
		Expect(porchctl("rpkg upgrade --workspace v2", shop)).
			To(fails(`to upgrade a package, it must be in a published state, not "Draft"`))
		Expect(porchctl("rpkg upgrade --discover downstream")).To(prints("All downstream packages are up to date."))
		publish(shop)
		revise(shop, "edited", files{"own.yaml": configMap("own", "x")})
		revise(app, "v2", settings("b"))
		revise(app, "v3", settings("c"))

		Expect(porchctl("rpkg upgrade --discover upstream", app, shop)).To(prints(
			"PACKAGE REVISION    UPSTREAM REPOSITORY   UPSTREAM UPDATES",
			"blueprints.app.v1                         No update available",
			"sites.shop.v1       blueprints            v2, v3"))
		must("repo sync sites --now")
		Expect(porchctl("rpkg upgrade --discover downstream blueprints.app.v3")).To(prints(
			"PACKAGE REVISION    DOWNSTREAM PACKAGE   DOWNSTREAM UPDATE",
			"blueprints.app.v3   sites.shop.edited    v1->v3",
			"blueprints.app.v3   sites.shop.main      v1->v3",
			"blueprints.app.v3   sites.shop.v1        v1->v3"))

		Expect(porchctl("rpkg upgrade sites.shop.v9 --workspace v2")).
			To(fails("could not find package revision sites.shop.v9"))
		Expect(porchctl("rpkg upgrade --workspace v9", app)).
			To(fails(`upstream source not found for package revision "` + app + `"`))
		const upgrade = "rpkg upgrade sites.shop.edited --workspace "
		Expect(porchctl(upgrade + "v2 --revision 9")).
			To(fails("revision 9 does not exist for package app in repo blueprints"))
		Expect(porchctl(upgrade + "v2 --strategy fast-forward")).To(failsSaying("own.yaml"))
		Expect(porchctl(upgrade + "v2 --revision 2")).To(prints("sites.shop.edited upgraded to sites.shop.v2"))
		Expect(valueIn("sites.shop.v2")).To(Equal("b"))
		Expect(a.field("sites.shop.v2", map[api]string{v1alpha1: ".spec.tasks[0].upgrade.oldUpstreamRef.name",
			v1alpha2: ".spec.source.upgrade.oldUpstream.name"}[a])).To(Equal(app))

		publish("sites.shop.v2")
		Expect(porchctl("rpkg upgrade sites.shop.v2 --workspace v3")).
			To(prints("sites.shop.v2 upgraded to sites.shop.v3"))
		Expect(valueIn("sites.shop.v3")).To(Equal("c"))
		Expect(t.Files("sites.shop.v3")).To(HaveKey("own.yaml"))
	})

	It("keep a conflict of long values on the screen", func() {
		must("rpkg clone --repository sites", app, "shop")
		edit(shop, settings(strings.Repeat("mine", 60)))
		publish(shop)
		revise(app, "v2", settings(strings.Repeat("theirs", 60)))
		printed := porchctl("rpkg upgrade --workspace local --conflict-policy local", shop).Stderr
		Expect(printed).To(containAll("data.value", "minemine", "theirstheirs"))
		Expect(strings.Split(printed, "\n")).To(HaveEach(MatchRegexp(`^.{0,120}$`)))
	})

	It("compare a clone of a tag with that tag, and do not warn", func() {
		remote := a.register("outside")
		work := remote.Clone()
		work.Commit("Add app", files{"app/Kptfile": kptfile("")})
		work.Git("tag", "-a", "-m", "A release", "app/v1.2.0")
		work.Push("HEAD:refs/heads/main", "app/v1.2.0")
		must("repo sync outside --now")
		must("rpkg clone --repository sites outside.app.v1.2.0 shop")
		Expect(porchctl("rpkg diff --upstream", shop)).To(ends(0, ContainSubstring("Kptfile"), ""))
	})

	It("print conflicts, follow the policy, and take an acknowledgement", func() {
		must("rpkg clone --repository sites", app, "shop")
		edit(shop, settings("mine"))
		Expect(porchctl("rpkg conflicts", shop)).To(prints(shop + " has no conflicts"))
		publish(shop)
		revise(app, "v2", settings("b"))
		conflicts := lines(
			"FILE            RESOURCE                     FIELD        BASE   LOCAL   UPSTREAM",
			"settings.yaml   ConfigMap/example/settings   data.value   a      mine    b")

		Expect(porchctl("rpkg upgrade --workspace local --conflict-policy local", shop)).
			To(ends(0, lines(shop+" upgraded to sites.shop.local"), conflicts))
		Expect(valueIn("sites.shop.local")).To(Equal("mine"))

		const held = "sites.shop.held"
		advice := And(HavePrefix(conflicts+held+" has 1 open"), HaveSuffix("`porchctl rpkg accept "+held+"`.\n"))
		Expect(porchctl("rpkg upgrade --workspace held", shop)).To(ends(0, lines(shop+" upgraded to "+held), advice))
		Expect(porchctl("rpkg conflicts", held)).To(ends(0, conflicts, ""))
		Expect(porchctl("rpkg propose", held)).To(refusedOnce(held, "open finding"))
		Expect(porchctl("rpkg conflicts --acknowledge", held)).
			To(ends(0, conflicts+lines(held+" conflicts acknowledged"), ""))
		Expect(porchctl("rpkg propose", held)).To(prints(held + " proposed"))
	})

	It("work on a subpackage of a draft", func() {
		start(shop)
		const clone = "rpkg clone --subpackage-dir apps/web " + app + " " + shop
		cloned := prints(`subpackage cloned into directory "apps/web" in package revision "` + shop + `"`)
		Expect(porchctl("rpkg clone --subpackage-dir apps/web blueprints.app.v9", shop)).To(failsSaying("not found"))
		Expect(porchctl(clone)).To(cloned)
		Expect(porchctl(clone)).To(failsSaying("apps/web"))
		revise(app, "v2", settings("b"))

		Expect(porchctl("rpkg upgrade --subpackage-dir db", shop)).
			To(fails(`subpackage "db" not found in package "` + shop + `"`))
		Expect(porchctl("rpkg upgrade --subpackage-dir apps/web", shop)).
			To(prints(`independent subpackage in directory "apps/web" in package "` + shop + `" upgraded`))
		Expect(t.Files(shop)["apps/web/settings.yaml"]).To(ContainSubstring("value: b"))
		publish(shop)
		Expect(porchctl(clone)).
			To(fails("subpackage operations are only allowed on Draft packages, and " + shop + " is Published"))
	})
}))

var _ = Describe("Helm charts", func() {
	var charts *helmtest.Server
	BeforeEach(func() {
		charts = helmtest.NewServer(GinkgoTB())
		chart := helmtest.ReadDir(GinkgoTB(), filepath.Join(checkout, "examples", "greeter", "charts", "greeter"))
		charts.Add("greeter", "1.0.0", helmtest.Archive(GinkgoTB(), "greeter", chart))
		for name, edits := range map[string]*strings.Replacer{
			"Chart.yaml":  strings.NewReplacer("1.0.0", "1.1.0"),
			"values.yaml": strings.NewReplacer("Hello", "Welcome"),
		} {
			chart[name] = content.File{Data: []byte(edits.Replace(string(chart[name].Data)))}
		}
		charts.Add("greeter", "1.1.0", helmtest.Archive(GinkgoTB(), "greeter", chart))
	})

	It("are imported and upgraded in one command each, and render here as on the server", func() {
		v1alpha2.register("blueprints")
		const importChart = "rpkg import-chart --repository blueprints "
		Expect(porchctl(importChart+"--version 9.x", charts.Repository, "greeter", "app")).To(failsSaying("9.x"))
		Expect(porchctl(importChart+"--version 1.0.x", charts.Repository, "greeter", "app")).
			To(prints(app + " created"))

		must("rpkg pull", app, "app")
		save("app", files{"values.yaml": "site: Paris\n"})
		Expect(porchctl("rpkg push", app, "app")).To(prints(app + " pushed"))
		must("rpkg render app")
		Expect(load("app")).To(Equal(t.Files(app)))
		publish(app)

		Expect(must("rpkg upgrade --discover upstream")).To(MatchRegexp(`%s .*chart greeter 1.1.0\n`, app))
		Expect(porchctl("rpkg upgrade-chart --workspace v2", app)).To(prints("blueprints.app.v2 created"))
		Expect(must("rpkg diff -o patch blueprints.app.v2")).To(MatchRegexp(`\n-.*Hello.*Paris.*\n\+.*Welcome.*Paris`))

		By("editing the output by hand")
		must("rpkg pull blueprints.app.v2 v2")
		save("v2", convert(load("v2"), strings.NewReplacer("  replicas: 1", "  replicas: 7").Replace))
		edited, lost := load("v2"), ContainSubstring("[LostEdit] generated/")
		Expect(porchctl("rpkg render v2")).To(ends(1, "", And(lost, ContainSubstring("nothing was written"))))
		Expect(load("v2")).To(Equal(edited))
		Expect(porchctl("rpkg push blueprints.app.v2 v2").Stderr).To(lost)
		Expect(porchctl("rpkg render --force v2")).To(ends(0, lines("v2 rendered"), lost))
	})

	It("need v1alpha2", func() {
		v1alpha1.register("blueprints")
		Expect(porchctl("rpkg import-chart --repository blueprints", charts.Registry, "greeter", "app")).To(fails(
			`importing or upgrading a Helm chart needs the v1alpha2 API; annotate Repository "blueprints" with ` +
				`porch.kpt.dev/v1alpha2-migration=true`))
	})
})
