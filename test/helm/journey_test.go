// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

// journey is a chart at two versions, with a value for the blueprint and one for a site.
type journey struct {
	chart, old, next string
	// wanted is a range whose newest version is old.
	wanted                    string
	blueprintValue, siteValue string
	// siteFile shows the site's value, and nextImage is what the next version deploys.
	siteFile, nextImage string
}

var (
	podinfo = journey{
		chart: "podinfo", old: "6.12.0", next: "6.14.1", wanted: "~6.12",
		blueprintValue: "replicaCount: 3\n", siteValue: "ui:\n  message: Paris\n", siteFile: "deployment_podinfo.yaml",
		nextImage: "podinfo:6.14.1",
	}
	greeter = journey{
		chart: "greeter", old: "1.0.0", next: "2.0.0", wanted: "<2",
		blueprintValue: "replicas: 3\n", siteValue: "site: Paris\n", siteFile: "configmap_greeter.yaml",
		nextImage: "nginx:1.29",
	}
)

func (j journey) travel(repo string) {
	const v1, v2, site1, site2 = "blueprints.app.v1", "blueprints.app.v2", "sites.shop.v1", "sites.shop.v2"
	output := "generated/" + j.chart + "/"
	deployment := output + "deployment_" + j.chart + ".yaml"

	By("importing the chart")
	Expect(warnings(t.Draft(v1, importOf(repo, j.chart, j.wanted)))).To(BeEmpty())
	Expect(t.Files(v1)).To(And(
		haveFile("charts/"+j.chart+"/Chart.yaml", "version: "+j.old),
		haveFile("Kptfile", `"version":"`+j.old+`","digest":"sha256:`),
		haveFile(deployment, "replicas: 1", "helm.porch.kpt.dev/chart: "+j.chart),
	))

	By("setting a value, adding set-namespace and publishing")
	t.Edit(v1, files{"values.yaml": t.Files(v1)["values.yaml"] + j.blueprintValue})
	const step = "configPath: helm-chart.yaml\n"
	t.Edit(v1,
		replaced("Kptfile", step, step+"  - image: set-namespace:v0.4.1\n    configPath: package-context.yaml\n"))
	t.Publish(v1)
	Expect(blueprints.Git("show", "app/v1:app/"+deployment)).
		To(And(ContainSubstring("replicas: 3"), ContainSubstring("namespace: example")))

	By("cloning it to a site, which sets a value of its own")
	requests := public.Requests()
	t.Draft(site1, harness.CloneOf(v1))
	Expect(warnings(t.Edit(site1, files{"values.yaml": t.Files(site1)["values.yaml"] + j.siteValue}))).To(BeEmpty())
	t.Publish(site1)
	Expect(public.Requests()).To(Equal(requests), "a vendored chart needs no server")

	By("moving the blueprint to the next chart")
	Expect(warnings(t.Draft(v2, chartUpgrade(j.next)))).To(BeEmpty())
	Expect(t.Files(v2)).To(haveFile(deployment, j.nextImage, "replicas: 3", "namespace: example"))
	t.Publish(v2)

	By("upgrading the site")
	upgraded := t.Draft(site2, harness.UpgradeOf(site1, v2))
	Expect(upgraded.Status.MergeConflicts).To(BeEmpty())
	Expect(warnings(upgraded)).To(BeEmpty())
	Expect(t.Files(site2)).To(And(
		haveFile(deployment, j.nextImage, "replicas: 3", "namespace: shop"),
		haveFile(output+j.siteFile, "Paris"),
		haveFile("Kptfile", `"version":"`+j.next+`"`),
	))

	By("rendering again, which writes nothing")
	pushes := sites.Pushes()
	Expect(t.PatchRevision(site2, `{"metadata":{"annotations":{"porch.kpt.dev/render-request":"again"}}}`)).
		To(Succeed())
	Eventually(func() api.PackageRevisionStatus { return t.Revision(site2).Status }).
		Should(HaveField("ObservedPrrResourceVersion", "again"))
	Expect(sites.Pushes()).To(Equal(pushes))
	t.Publish(site2)
	Expect(sites.Git("show", "shop/v2:shop/"+output+j.siteFile)).To(ContainSubstring("Paris"))
}

var _ = Describe("A chart goes from import to an upgraded site", func() {
	It("with the example", func() { greeter.travel(public.Repository) })

	Context("with podinfo", Ordered, func() {
		BeforeAll(func() {
			for _, version := range []string{podinfo.old, podinfo.next} {
				chart := helmtest.ReadDir(GinkgoTB(), filepath.Join(harness.Corpus(), "charts", "podinfo-"+version))
				public.Add("podinfo", version, helmtest.Archive(GinkgoTB(), "podinfo", chart))
			}
		})
		It("from a chart repository", func() { podinfo.travel(public.Repository) })
		It("from an OCI registry", func() { podinfo.travel(public.Registry) })
	})
})
