// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build flux

package flux_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

type files = map[string]string

const (
	kptfile = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {name: shop}
pipeline:
  mutators:
  - {image: "set-labels:v0.2", configPath: labels.yaml}
  - {image: "generate-kustomization:v0.1"}
`
	// labels is a kind that no cluster has.
	labels = "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetLabels\nmetadata: {name: labels}\nlabels: {team: shop}\n"

	// neverReady passes every check but Flux's, since the sandbox runs no pods.
	neverReady = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
`

	set = `apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: shop}
spec:
  upstream: {repo: blueprints, package: shop, latest: true}
  targets:
  - repositories: [{name: canary}, {name: production}]
  rollout:
    onFailure: Rollback
    waves:
    - {name: canary, approval: Automatic, repositorySelector: {matchLabels: {wave: canary}}}
    - {name: production, approval: Automatic}
`
)

func page(text string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: page}\ndata: {text: " + text + "}\n"
}

var _ = Describe("Flux", func() {
	It("applies what a rollout publishes, and its failure turns the rollout back", func() {
		t.AddRepository("blueprints")
		sites := map[string]harness.Remote{}
		for _, site := range []string{"canary", "production"} {
			sites[site] = t.AddRepository(site, harness.Deployment, func(repository *configv1alpha1.Repository) {
				repository.Labels = map[string]string{"wave": site}
				repository.Spec.Health = &configv1alpha1.Health{Object: &configv1alpha1.HealthObject{
					APIVersion: "kustomize.toolkit.fluxcd.io/v1", Kind: "Kustomization", NameExpr: "repositoryName",
				}}
			})
			t.Kubectl("create", "namespace", t.Namespace+"-"+site)
			pointFlux(site, sites[site], "./shop", t.Namespace+"-"+site)
		}
		in := func(site string) string { return "--namespace=" + t.Namespace + "-" + site }
		const rollout = "{.status.rollout.phase} {.status.rollout.target.revision}"

		By("rolling a good release out")
		t.Release("blueprints.shop.one", harness.Init(), files{
			"Kptfile": kptfile, "labels.yaml": labels, "page.yaml": page("good"),
			".krmignore": "/notes.yaml\n", "notes.yaml": "not: a resource\n",
		})
		apply(set)
		await("packagevariantset/shop", rollout).Should(Equal("Completed 1"))
		for site := range sites {
			Expect(field("configmap/page", "{.data.text} {.metadata.labels.team}", in(site))()).To(Equal("good shop"))
		}
		untouched := sites["production"].Refs()

		By("failing at the canary")
		t.Release("blueprints.shop.two", harness.CopyOf("blueprints.shop.one"),
			files{"page.yaml": page("bad"), "web.yaml": neverReady})
		await("configmap/page", "{.data.text}", in("canary")).Should(Equal("bad"))
		await("kustomization/canary", "{.status.history[*].lastReconciledStatus}").
			Should(ContainSubstring("HealthCheckFailed"))

		By("turning back")
		await("packagevariantset/shop", rollout).Should(HavePrefix("RolledBack"))
		await("configmap/page", "{.data.text}", in("canary")).Should(Equal("good"))
		await("deployments", "{.items[*].metadata.name}", in("canary")).Should(BeEmpty())
		await("kustomization/canary", reasonOf("Ready")).Should(Equal("ReconciliationSucceeded"))
		Expect(sites["canary"].Refs()).To(HaveKey("refs/tags/shop/v3"))
		await("rpkg", `{.items[?(@.status.revision==3)].status.conditions[?(@.type=="Healthy")].reason}`).
			Should(Equal("Healthy"))
		Expect(sites["production"].Refs()).To(Equal(untouched))
	})

	It("applies our own objects again and again, and knows when they fail", func() {
		const name = "sites.app.first"
		const revision = "apiVersion: porch.kpt.dev/v1alpha2\nkind: PackageRevision\nmetadata: {name: " + name + "}\n" +
			"spec: {repository: sites, packageName: app, workspaceName: first, source: {init: {description: A}}}\n"
		sites, config := t.NewRemote("sites"), t.NewRemote("config")
		work := config.Clone()
		commit := func(changes files) (applied string) {
			applied = "main@sha1:" + work.Commit("Change", changes)
			work.Push("HEAD:refs/heads/main")
			return applied
		}
		applied := commit(files{"app.yaml": revision, "sites.yaml": `apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata: {name: sites, annotations: {porch.kpt.dev/v1alpha2-migration: "true"}}
spec: {type: git, git: {repo: "` + sites.URL + `", createBranch: true}}
`})
		pointFlux("config", config, ".", t.Namespace)
		await("kustomization/config", "{.status.lastAppliedRevision}").Should(Equal(applied))
		Expect(sites.Refs()).To(HaveKey("refs/heads/drafts/app/first"), "Flux has waited for the draft")

		for _, state := range []api.Lifecycle{api.LifecycleProposed, api.LifecyclePublished} {
			// Flux takes over the fields that kubectl has set, and removes them.
			t.Kubectl("patch", "rpkg/"+name, "--type=merge", "--patch=spec: {lifecycle: "+string(state)+"}")
			t.Ready(name)
			applied = commit(files{"README.md": string(state)})
			await("kustomization/config", "{.status.lastAppliedRevision}").Should(Equal(applied))
			Expect(t.Ready(name)).To(And(HaveField("Spec.Lifecycle", state), HaveField("Status.Lifecycle", state)))
		}

		commit(files{"broken.yaml": strings.NewReplacer(
			"app", "broken", "init: {description: A}", "cloneFrom: {upstreamRef: {name: sites.none.v1}}",
		).Replace(revision)})
		await("kustomization/config", `{.status.conditions[?(@.type=="Ready")].message}`).
			Should(And(ContainSubstring("sites.broken.first"), ContainSubstring("'Failed'")))
	})
})
