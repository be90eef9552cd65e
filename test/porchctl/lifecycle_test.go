// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

const app = "blueprints.app.v1"

var _ = Describe("The lifecycle", onBothAPIs(func(a api) {
	var remote harness.Remote
	BeforeEach(func() { remote = a.register("blueprints") })

	It("goes through every state, with Git up to date after each command", func() {
		Expect(porchctl("rpackage init app --repository blueprints --workspace v1 --keywords a,b --site " +
			"https://example.com")).To(prints(app + " created"))
		Expect(remote.Git("show", "drafts/app/v1:app/Kptfile")).
			To(containAll("description: sample description", "- a\n", "site: https://example.com"))
		Expect(porchctl("rpkg approve", app)).To(failsForApp(
			"cannot change approval from Draft to Published; propose it first, with `porchctl rpkg propose " + app +
				"`"))
		Expect(porchctl("rpkg reject", app)).To(failsForApp("cannot reject " + app + " with lifecycle 'Draft'"))
		Expect(porchctl("rpkg propose-delete", app)).
			To(failsForApp("can only propose published packages for deletion; package " + app + " is not published"))

		Expect(porchctl("rpkg propose", app)).To(prints(app + " proposed"))
		Expect(remote.Refs()).To(HaveKey("refs/heads/proposed/app/v1"))
		Expect(porchctl("rpkg propose", app)).To(ends(0, "", lines(app+" is already proposed")))
		Expect(porchctl("rpkg reject", app)).To(prints(app + " no longer proposed for approval"))
		Expect(remote.Refs()).To(HaveKey("refs/heads/drafts/app/v1"))

		must("rpkg propose", app)
		Expect(porchctl("rpkg approve", app)).To(prints(app + " approved"))
		Expect(remote.Refs()).To(HaveKey("refs/tags/app/v1"))
		Expect(porchctl("rpkg approve", app)).To(prints(app + " approved"))
		Expect(porchctl("rpkg propose", app)).To(failsForApp("cannot propose Published package"))
		Expect(porchctl("rpkg reject", app)).To(failsForApp("cannot reject " + app + " with lifecycle 'Published'"))
		Expect(porchctl("rpkg del", app)).To(failsSaying(app+" failed (", "DeletionProposed"))

		Expect(porchctl("rpkg propose-del", app)).To(prints(app + " proposed for deletion"))
		Expect(porchctl("rpkg propose-delete", app)).To(ends(0, "", lines(app+" is already proposed for deletion")))
		Expect(porchctl("rpkg reject", app)).To(prints(app + " no longer proposed for deletion"))
		must("rpkg propose-delete", app)
		Expect(porchctl("rpkg delete", app)).To(prints(app + " deleted"))
		Expect(remote.Refs()).NotTo(HaveKey("refs/tags/app/v1"))
	})

	It("carries on after a name that fails, and sums the failures up", func() {
		start(app)
		const first, second = `packagerevisions.porch.kpt.dev "blueprints.a.v1" not found`,
			`packagerevisions.porch.kpt.dev "blueprints.b.v1" not found`
		Expect(porchctl("rpkg propose blueprints.a.v1", app, "blueprints.b.v1")).
			To(ends(1, lines(app+" proposed"), lines(
				"blueprints.a.v1 failed ("+first+")", "blueprints.b.v1 failed ("+second+")", "Error: errors:",
				"  blueprints.a.v1 failed", "  blueprints.b.v1 failed ")))
	})

	It("checks the readiness gates first", func() {
		start(app)
		const gate = "info:\n  readinessGates:\n  - conditionType: Tested\n"
		edit(app, files{"Kptfile": kptfile(gate)})
		Expect(porchctl("rpkg propose", app)).To(failsForApp("readiness conditions not met"))
		Expect(porchctl("rpkg approve", app)).To(failsForApp("readiness conditions not met"))

		edit(app, files{"Kptfile": kptfile(gate + "status:\n  conditions:\n  - type: Tested\n    status: \"True\"\n")})
		Expect(porchctl("rpkg propose", app)).To(prints(app + " proposed"))
	})

	It("takes a fleet by label, with a dry run that changes nothing", func() {
		fleet := []string{"blueprints.a.v1", "blueprints.b.v1", "blueprints.c.v1"}
		for _, name := range slices.Concat(fleet, []string{app}) {
			start(name)
		}
		t.Kubectl(slices.Concat([]string{"label", a.resource()}, fleet, []string{"region=eu"})...)
		each := func(text string) OmegaMatcher { return prints(fleet[0]+text, fleet[1]+text, fleet[2]+text) }
		dryRun := func(verb, text string) {
			GinkgoHelper()
			pushes := remote.Pushes()
			Expect(porchctl("rpkg", verb, "-l", "region=eu", "--dry-run")).To(each(text + " (dry run)"))
			Expect(remote.Pushes()).To(Equal(pushes))
		}

		Expect(porchctl("rpkg approve -l region=eu")).To(ends(0, "",
			lines(fmt.Sprintf("No Proposed package revision in namespace %q matches region=eu", t.Namespace))))
		dryRun("propose", " proposed")
		Expect(porchctl("rpkg propose -l region=eu")).To(each(" proposed"))
		dryRun("reject", " no longer proposed for approval")
		Expect(porchctl("rpkg reject -l region=eu")).To(each(" no longer proposed for approval"))
		must("rpkg propose -l region=eu")
		dryRun("approve", " approved")
		t.As("vera", "porch-viewer")
		Expect(porchctl("rpkg approve -l region=eu --dry-run --as vera")).To(failsSaying("forbidden"))
		Expect(porchctl("rpkg approve -l region=eu")).To(each(" approved"))
		Expect(strings.Fields(remote.Git("tag"))).To(Equal([]string{"a/v1", "b/v1", "c/v1"}))
		Expect(a.field(app, ".spec.lifecycle")).To(Equal("Draft"))
	})

	It("lets an approver who may not write files approve and reject", func() {
		start(app)
		t.As("anna", "porch-approver")
		must("rpkg propose", app)
		Expect(porchctl("rpkg reject --as anna", app)).To(prints(app + " no longer proposed for approval"))
		must("rpkg propose", app)
		Expect(porchctl("rpkg approve --as anna", app)).To(prints(app + " approved"))
		Expect(a.field(app, ".status.publishedBy")).To(Equal("anna"))
	})

	It("fails with the Git server's refusal, and leaves no approval behind", func() {
		start(app)
		must("rpkg propose", app)
		remote.Hook("pre-receive", "echo 'frozen until Monday'; exit 1")
		Expect(porchctl("rpkg approve", app)).To(failsSaying(app+" failed (", "frozen until Monday"))
		Expect(a.field(app, ".spec.lifecycle")).To(Equal("Proposed"))

		remote.Hook("pre-receive", "exit 0")
		Expect(porchctl("rpkg approve", app)).To(prints(app + " approved"))
	})
}))

var _ = Describe("Waiting", func() {
	var remote harness.Remote
	BeforeEach(func() { remote = v1alpha2.register("blueprints") })

	It("can be turned off, and the next command catches up", func() {
		start(app, "--wait=false")
		Expect(porchctl("rpkg propose --wait=false", app)).To(prints(app + " proposed"))
		Expect(porchctl("rpkg approve", app)).To(prints(app + " approved"))
		Expect(remote.Refs()).To(HaveKey("refs/tags/app/v1"))
	})

	It("ends at the timeout, and shows progress only on a terminal", func() {
		start(app)
		remote.Intercept(gittest.Hang)
		Expect(porchctl("rpkg propose --wait=false", app)).To(prints(app + " proposed"))

		const message = "timed out after 500ms (--timeout) waiting for " + app +
			": the controller has not acted on it yet"
		Expect(porchctl("rpkg approve --timeout 500ms", app)).To(failsForApp(message))
		Expect(command("rpkg approve --timeout 500ms", app).onTerminal()).To(And(
			HavePrefix("Waiting for "+app+": "), ContainSubstring("\r\x1b[K"+app+" failed ("+message)))
	})

	It("does not wait for a hold to be lifted", func() {
		start(app)
		t.Kubectl("annotate", "rpkg", app, "porch.kpt.dev/hold=a migration")
		t.NotReady(app, "Pending")
		edit(app, settings("a"))
		Expect(porchctl("rpkg propose", app)).To(failsSaying("a migration"))
	})
})
