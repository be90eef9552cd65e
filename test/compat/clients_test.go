// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
)

const qualified = "packagerevisions.v1alpha1.porch.kpt.dev"

func table(args ...string) (rows [][]string) {
	GinkgoHelper()
	for line := range strings.Lines(t.Kubectl(append([]string{"get"}, args...)...)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

func clientSpecs() {
	It("gives kubectl v1alpha2 unless it names v1alpha1", func() {
		addRepository("old")
		t.AddRepository("new")
		release("old.app.one", nil)
		t.Draft("new.app.one", harness.Init())

		for _, resource := range []string{
			"rpkg", "packagerevisions", "packagerevision", "packagerevisions.porch.kpt.dev",
		} {
			Expect(table(resource, "--no-headers")).To(ConsistOf(ContainElement("new.app.one")), resource)
		}
		Expect(table(qualified)).To(Equal([][]string{
			{"NAME", "PACKAGE", "WORKSPACENAME", "REVISION", "LATEST", "LIFECYCLE", "REPOSITORY"},
			{"old.app.main", "app", "main", "-1", "false", "Published", "old"},
			{"old.app.one", "app", "one", "1", "true", "Published", "old"},
		}))
		Expect(table("packages", "old.app")).To(Equal([][]string{
			{"NAME", "PACKAGE", "REPOSITORY", "LATEST", "REVISION"}, {"old.app", "app", "old", "1"},
		}))
		Expect(table("packagerevisionresources", "--no-headers")).To(HaveLen(3))
	})

	DescribeTable("takes a manifest twice, and its changes", func(command ...string) {
		const name = "repo.app.one"
		remote := addRepository("repo")
		apply := func(lifecycle, tier string) {
			manifest := fmt.Sprintf(`
apiVersion: porch.kpt.dev/v1alpha1
kind: PackageRevision
metadata: {name: %s, labels: {tier: %s}}
spec: {repository: repo, packageName: app, workspaceName: one, lifecycle: %s, tasks: [{type: init,
  init: {description: App}}]}
`, name, tier, lifecycle)
			Expect(t.TryKubectl(manifest, append(command, "--filename=-")...)).Error().NotTo(HaveOccurred())
		}
		apply("Draft", "web")
		before, refs := get(name), remote.Refs()
		apply("Draft", "web")
		Expect(get(name).ResourceVersion).To(Equal(before.ResourceVersion))
		Expect(remote.Refs()).To(Equal(refs))

		apply("Proposed", "data")
		Expect(get(name).Labels).To(Equal(labels{"tier": "data"}))
		t.Kubectl("patch", qualified, name, "--subresource=approval", "--type=merge", "--patch",
			`{"spec":{"lifecycle":"Published"}}`)
		t.Kubectl("patch", qualified, name, "--type=json", "--patch",
			`[{"op":"replace","path":"/spec/lifecycle","value":"DeletionProposed"}]`)
		t.Kubectl("delete", qualified, name)
		Expect(remote.Refs()).To(HaveLen(1))
	},
		Entry("by client-side apply", "apply"),
		Entry("by server-side apply", "apply", "--server-side"),
	)
}
