// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/test/harness"
)

const repositoryManifest = `
apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata:
  name: %s
  annotations: {porch.kpt.dev/v1alpha2-migration: "true"}
spec:
  type: git
  deployment: %t
  git: {repo: %q, createBranch: true}
`

const revisionManifest = `
apiVersion: porch.kpt.dev/v1alpha2
kind: PackageRevision
metadata:
  name: %[1]s.%[2]s.v1
spec:
  repository: %[1]s
  packageName: %[2]s
  workspaceName: v1
  lifecycle: %[3]s
  %[4]s
`

// feed runs kubectl on a manifest.
func feed(manifest string, args ...string) string {
	GinkgoHelper()
	out, err := t.TryKubectl(manifest, append(args, "--filename=-")...)
	Expect(err).NotTo(HaveOccurred())
	return out
}

func resourcesManifest(name string, content files) string {
	GinkgoHelper()
	resources, err := yaml.Marshal(content)
	Expect(err).NotTo(HaveOccurred())
	return "apiVersion: porch.kpt.dev/v1alpha1\nkind: PackageRevisionResources\nmetadata: {name: " + name + "}\n" +
		"spec:\n  resources:\n    " + strings.ReplaceAll(string(resources), "\n", "\n    ")
}

func await(object string) {
	GinkgoHelper()
	t.Kubectl("wait", "--for=condition=Ready", "--timeout=90s", object)
}

func table(args ...string) [][]string {
	GinkgoHelper()
	var rows [][]string //nolint:prealloc // The count of lines is not known.
	for line := range strings.Lines(t.Kubectl(append([]string{"get"}, args...)...)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

var _ = Describe("kubectl", func() {
	It("takes a package from a blueprint repository to a deployment repository, with only kubectl wait between steps",
		func() {
			blueprints, sites := t.NewRemote("blueprints"), t.NewRemote("sites")
			feed(fmt.Sprintf(repositoryManifest, "blueprints", false, blueprints.URL), "apply")
			feed(fmt.Sprintf(repositoryManifest, "sites", true, sites.URL), "apply")
			await("repo/blueprints")
			await("repo/sites")

			step := func(repository, pkg, lifecycle, source string) {
				feed(fmt.Sprintf(revisionManifest, repository, pkg, lifecycle, "source: "+source), "apply")
				await("rpkg/" + repository + "." + pkg + ".v1")
			}
			step("blueprints", "web", "Draft", "{init: {description: A web server}}")
			feed(resourcesManifest("blueprints.web.v1", readFolder("../../examples/web")), "apply")
			await("rpkg/blueprints.web.v1")
			for _, lifecycle := range []string{"Proposed", "Published"} {
				step("blueprints", "web", lifecycle, "{init: {description: A web server}}")
			}
			for _, lifecycle := range []string{"Draft", "Proposed", "Published"} {
				step("sites", "shop", lifecycle, "{cloneFrom: {upstreamRef: {name: blueprints.web.v1}}}")
			}

			Expect(sites.Git("show", "shop/v1:shop/deployment.yaml")).
				To(containAll("namespace: shop", "# kpt-merge: example/web", "# kpt-set: ${replicas}"))
			Expect(sites.Git("show", "main:shop/Kptfile")).
				To(containAll("name: shop", "ref: web/v1", blueprints.Refs()["refs/tags/web/v1"]))

			rows := table("rpkg", "--field-selector=spec.repository=sites,spec.lifecycle=Published,status.revision=1")
			Expect(rows).To(HaveLen(2))
			Expect(rows[0]).To(Equal([]string{
				"NAME", "PACKAGE", "WORKSPACENAME", "REVISION", "LATEST", "LIFECYCLE", "REPOSITORY", "AGE", "STATUS",
				"HEALTHY",
			}))
			Expect(rows[1][:7]).To(Equal([]string{"sites.shop.v1", "shop", "v1", "1", "true", "Published", "sites"}))
			Expect(table("repo", "sites")[1][:7]).
				To(Equal([]string{"sites", "git", "Package", "true", "True", sites.URL, "main"}))
			Expect(table("packagerevisionresources", "sites.shop.v1")[1]).
				To(Equal([]string{"sites.shop.v1", "shop", "v1", "1", "sites", "6"}))
			Eventually(t.Events).WithArguments("sites.shop.v1").
				Should(ConsistOf(HavePrefix("Published:")))
		})

	DescribeTable("changes nothing when a manifest is sent again", func(command ...string) {
		remote := t.AddRepository("repo")
		manifest := fmt.Sprintf(revisionManifest, "repo", "app", "Draft",
			"source: {init: {}}\n  packageMetadata: {labels: {tier: web}, annotations: {owner: us}}\n"+
				"  readinessGates: [{conditionType: Checked}]")
		feed(manifest, "apply", "--server-side")
		t.Ready("repo.app.v1")
		refs := remote.Refs()

		feed(manifest, command...)
		revision := t.Ready("repo.app.v1")
		Expect(revision.Finalizers).To(HaveLen(1))
		Expect(revision.OwnerReferences).To(HaveLen(1))
		Expect(remote.Refs()).To(Equal(refs))
		Expect(t.Files("repo.app.v1")["Kptfile"]).
			To(containAll("tier: web", "owner: us", "conditionType: Checked", "local-config"))
	},
		Entry("by server-side apply", "apply", "--server-side"),
		Entry("by client-side apply", "apply"),
		Entry("by replace", "replace"),
	)

	It("takes over a discovered revision by server-side apply, with no conflict", func() {
		elsewhere := t.Cluster.NewTenant()
		remote := elsewhere.AddRepository("repo")
		elsewhere.Draft("repo.app.v1", harness.Init())
		t.Register("repo", remote)
		t.Ready("repo.app.v1")

		feed(fmt.Sprintf(revisionManifest, "repo", "app", "Proposed", ""), "apply", "--server-side")
		t.Ready("repo.app.v1")
		Expect(remote.Refs()).To(HaveKey("refs/heads/proposed/app/v1"))
	})

	Describe("on PackageRevisionResources", func() {
		const name, object = "repo.app.v1", "packagerevisionresources/repo.app.v1"
		BeforeEach(func() {
			t.AddRepository("repo")
			t.Draft(name, harness.Init())
		})
		settled := func() files {
			t.Ready(name)
			return t.Files(name)
		}

		It("adds and changes files with apply, and removes them with replace", func() {
			feed(resourcesManifest(name, files{"a.yaml": configMap("a", "one")}), "apply")
			Expect(settled()).To(And(HaveKey("README.md"), HaveKeyWithValue("a.yaml", configMap("a", "one"))))

			feed(resourcesManifest(name, files{"a.yaml": configMap("a", "two"), "sub/b.txt": "b"}),
				"apply", "--server-side")
			Expect(settled()).
				To(And(HaveKey("README.md"), HaveKey("sub/b.txt"), HaveKeyWithValue("a.yaml", configMap("a", "two"))))

			feed(resourcesManifest(name, files{"Kptfile": kptfile("app"), "c.txt": "c"}), "replace")
			Expect(settled()).To(And(HaveLen(2), HaveKey("c.txt")))
		})

		It("patches and edits", func() {
			t.Kubectl("patch", object, "--type=merge", "--patch",
				`{"spec":{"resources":{"note.txt":"first","README.md":null}}}`)
			Expect(settled()).To(And(HaveKeyWithValue("note.txt", "first"), Not(HaveKey("README.md"))))
			t.Kubectl("patch", object, "--type=json", "--patch",
				`[{"op":"replace","path":"/spec/resources/note.txt","value":"second"}]`)
			Expect(settled()).To(HaveKeyWithValue("note.txt", "second"))

			editor := filepath.Join(GinkgoT().TempDir(), "editor")
			Expect(os.WriteFile(editor, []byte(
				"#!/bin/sh\nsed s/second/third/ \"$1\" >\"$1.new\" && mv \"$1.new\" \"$1\"\n"), 0o700)).To(Succeed())
			edit := t.KubectlCommand("edit", object)
			edit.Env = append(os.Environ(), "KUBE_EDITOR="+editor)
			Expect(edit.CombinedOutput()).To(ContainSubstring("edited"))
			Expect(settled()).To(HaveKeyWithValue("note.txt", "third"))
		})

		It("explains each kind", func() {
			for field, phrase := range map[string]string{
				"packagerevisionresources.spec.binaryResources":       "base64",
				"packagerevisions.spec.source.upgrade.conflictPolicy": "block",
				"repositories.spec.approval.forbidSelfApproval":       "proposed",
			} {
				Eventually(t.TryKubectl).WithArguments("", "explain", field).Should(ContainSubstring(phrase))
			}
		})
	})
})
