// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

var _ = Describe("Finding a fault", onBothAPIs(func(a api) {
	It("shows a failed draft and a broken Repository, to each user as far as they may see", func() {
		a.register("blueprints")
		start(app)
		Expect(porchctl("check")).To(ends(0, containAll("the server and porchctl are", "they answer a dry run",
			"trusted until", t.Namespace+"/blueprints", "No faults.\n"), ""))

		t.Kubectl("annotate", a.resource(), app, "porch.kpt.dev/push-on-render-failure=true")
		must("rpkg pull", app, "app")
		save("app", scripted(`fail("sesame")`))
		Expect(porchctl("rpkg push", app, "app").Code).To(Equal(1))
		Expect(must("rpkg get", app)).
			To(MatchRegexp(`^NAME .* REPOSITORY( +AGE)? +STATUS +MESSAGE\n.* RenderFailed .*sesame.*\n$`))
		Expect(t.Kubectl("get", a.resource(), app)).To(MatchRegexp(`REPOSITORY( +AGE)? +STATUS.*\n.* RenderFailed`))

		Expect(t.Client.Create(t.Ctx, t.NewRepository("typo", cluster.Git.URL+"/absent.git"))).To(Succeed())
		t.AwaitRepository("typo", configv1alpha1.ReasonError)
		found := containAll(t.Namespace+"/typo: Error: ", app+": RenderFailed: ", "Cure: Push a fix")
		Expect(porchctl("check --bundle saved.tgz")).To(ends(1, found, ContainSubstring("found 2 faults")))
		saved, err := exec.Command("tar", "-xzOf", local("saved.tgz")).Output()
		Expect(string(saved), err).To(And(ContainSubstring("reason: RenderFailed"), Not(ContainSubstring("sesame"))))

		t.As("cid", "porch-viewer")
		Expect(porchctl("check -A --as cid")).To(ends(1, And(found, containAll("you may not list the pods",
			"you may not list repositories in all namespaces", "the server and porchctl are", "2 faults, ")),
			ContainSubstring("found 2 faults")))
	})
}))
