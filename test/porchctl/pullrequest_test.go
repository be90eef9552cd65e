// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

var _ = Describe("A Repository that publishes by pull request", onBothAPIs(func(a api) {
	It("has each command print the link", func() {
		const onBranch = "blueprints.app.main"
		on, version := hosttest.OnGitHub(GinkgoTB()), harness.API(a)
		link := strings.TrimSuffix(on.URL, ".git") + "/pull/"
		Expect(on.Protect(hosttest.Rules{Branch: "main", Statuses: []string{"ci"}})).To(Succeed())
		t.RegisterOnHost("blueprints", on.Repo, version.Serve)
		DeferCleanup(func() { must("repo unreg blueprints") })
		start(app)
		Expect(porchctl("rpkg propose", app)).To(prints(app+" proposed", "  "+link+"1"))
		held := containAll(link+"1", `"ci" is expected`)
		if approved := porchctl("rpkg approve", app); version == harness.V1alpha1 {
			Expect(approved).To(failsSaying(link+"1", `"ci" is expected`))
		} else {
			Expect(approved).To(ends(0, And(HavePrefix(app+" approved, and"), held), ""))
		}

		Expect(on.Protect(hosttest.Rules{Branch: "main"})).To(Succeed())
		must("rpkg approve", app)
		version.Await(t, onBranch, HaveField("PublishedBy", Not(BeEmpty())))
		Expect(must("rpkg propose-delete", onBranch)).To(HaveSuffix("\n  " + link + "2\n"))
		Expect(must("rpkg del", onBranch)).To(HavePrefix(onBranch + " deleted"))
		Expect(on.Clone().Git("ls-files")).To(Equal("README.md"))
	})
}))
