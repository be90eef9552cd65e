// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

const (
	repositoryManifest = `
apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata:
  name: %s
  annotations: {porch.kpt.dev/v1alpha2-migration: "true"}
spec:
  type: git
  deployment: %t
  approval: {requirePermission: true}
  git: {repo: %q, createBranch: true, secretRef: {name: git}}
`
	draftManifest = `
apiVersion: porch.kpt.dev/v1alpha2
kind: PackageRevision
metadata: {name: %[1]s.%[2]s.first}
spec: {repository: %[1]s, packageName: %[2]s, workspaceName: first, lifecycle: Draft, source: %[3]s}
`
	// scriptedKptfile needs a worker process, which the manager must be able to start in its pod.
	scriptedKptfile = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {name: scripted}
pipeline:
  mutators:
  - image: starlark:v0.5
    configMap:
      source: |
        for r in ctx.resource_list["items"]:
          if r["kind"] == "ConfigMap": r["data"] = {"answer": str(6 * 7)}
`
)

var _ = Describe("The main job", Label("lifecycle"), func() {
	It("takes a blueprint to a deployment repository, for users with the shipped roles", doMainJob)

	It("runs an author's script", func() {
		tenant := newTenant()
		tenant.AddRepository("scripts")
		tenant.Draft("scripts.scripted.first", harness.Init())
		tenant.Edit("scripts.scripted.first", map[string]string{
			"Kptfile": scriptedKptfile,
			"cm.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cm}\n",
		})
		Expect(tenant.Files("scripts.scripted.first")).To(HaveKeyWithValue("cm.yaml", MatchRegexp(`answer: ["']42`)))
	})
})

// doMainJob uses kubectl alone.
func doMainJob() {
	const blueprint, clone = "blueprints.web.first", "deployments.shop.first"
	admin := newTenant()
	owner, author := admin.As("olga", "porch-repository-admin"), admin.As("alice", "porch-author")
	approver, viewer := admin.As("bob", "porch-approver"), admin.As("vera", "porch-viewer")
	move := func(user *harness.Tenant, name, lifecycle string) error {
		_, err := user.TryKubectl("", "patch", "packagerevision", name, "--type=merge", "-p",
			fmt.Sprintf(`{"spec":{"lifecycle":%q}}`, lifecycle))
		return err
	}
	publish := func(name string) {
		Expect(move(author, name, "Proposed")).To(Succeed())
		await(author, "packagerevision/"+name)
		Expect(move(author, name, "Published")).To(MatchError(ContainSubstring("packagerevisions/approval")))
		Expect(move(approver, name, "Published")).To(Succeed())
		await(approver, "packagerevision/"+name)
	}

	By("registering two repositories that want a password")
	admin.Kubectl("create", "secret", "generic", "git", "--type=kubernetes.io/basic-auth", "--from-literal=username=u",
		"--from-literal=password=p")
	// The owner may not read the Secret, so it has to name the host.
	admin.Kubectl("annotate", "secret", "git", "porch.kpt.dev/allowed-hosts="+hostAddress)
	register := func(name string, deployment bool) harness.Remote {
		remote := admin.NewRemote(name)
		remote.Intercept(gittest.BasicAuth("u", "p"))
		apply(owner, fmt.Sprintf(repositoryManifest, name, deployment, remote.URL))
		await(owner, "repository/"+name)
		return remote
	}
	blueprints, deployments := register("blueprints", false), register("deployments", true)

	By("writing and publishing a blueprint")
	apply(author, fmt.Sprintf(draftManifest, "blueprints", "web", "{init: {description: A web server}}"))
	await(author, "packagerevision/"+blueprint)
	files := author.Kubectl("create", "configmap", "files", "--from-file", filepath.Join(checkout, "examples/web"),
		"--dry-run=client", "-o", "jsonpath={.data}")
	push := []string{
		"patch", "packagerevisionresources", blueprint, "--type=merge", "-p", `{"spec":{"resources":` + files + `}}`,
	}
	Expect(viewer.TryKubectl("", push...)).Error().To(MatchError(ContainSubstring("Forbidden")))
	author.Kubectl(push...)
	await(author, "packagerevision/"+blueprint)
	publish(blueprint)

	By("cloning and publishing it")
	apply(author,
		fmt.Sprintf(draftManifest, "deployments", "shop", "{cloneFrom: {upstreamRef: {name: "+blueprint+"}}}"))
	await(author, "packagerevision/"+clone)
	publish(clone)

	Expect(viewer.Kubectl("get", "packagerevision", clone, "-o", "jsonpath={.status.revision} {.status.publishedBy}")).
		To(Equal("1 bob"))
	Expect(viewer.Kubectl("get", "packagerevisionresources", clone, "-o", `jsonpath={.spec.resources.service\.yaml}`)).
		To(ContainSubstring("namespace: shop"))
	Expect(blueprints.Git("tag")).To(Equal("web/v1"))
	Expect(deployments.Git("show", "shop/v1:shop/service.yaml")).To(ContainSubstring("namespace: shop"))
}

func apply(user *harness.Tenant, manifest string) {
	GinkgoHelper()
	Expect(user.TryKubectl(manifest, "apply", "-f", "-")).Error().NotTo(HaveOccurred())
}

func await(user *harness.Tenant, object string) {
	GinkgoHelper()
	user.Kubectl("wait", "--for=condition=Ready", "--timeout=3m", object)
}
