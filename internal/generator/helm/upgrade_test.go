// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"context"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/merge"
)

func clone(g Gomega, blueprint content.Files) content.Files {
	files, err := kpt.Clone(blueprint, kpt.CloneOptions{
		Name: "site", Upstream: kptfile.Lock{Repo: "https://git.example/blueprints", Ref: "v1"}, Deployment: true,
	})
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return files
}

func upgrade(g Gomega, options merge.Options) (content.Files, []merge.Conflict) {
	options.Lock, options.Deployment = kptfile.Lock{Repo: "https://git.example/blueprints", Ref: "v2"}, true
	files, conflicts, err := merge.Upgrade(context.Background(), renderer, options)
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return files, conflicts
}

func TestUpgradeMergesTheInputs(t *testing.T) {
	inline := func(version, values string) texts {
		return texts{"helm.yaml": config("{chartArgs: {name: app, version: '" + version +
			"'}, templateOptions: {releaseName: app, values: {valuesInline: {" + values + "}}}}")}
	}
	embedded := func(values string) texts {
		return texts{"helm.yaml": config(appEntry("valuesFrom: [{name: site}]")),
			"site.yaml": local(configMap("site", "values.yaml: |\n  "+values))}
	}
	for name, c := range map[string]struct{ base, site, next texts }{
		"an empty values file": {nil, texts{"values.yaml": "# Ours.\nshow:\n  site: 1 # Why.\n"},
			texts{"values.yaml": "# Ours.\nshow:\n  next: 1\n"}},
		"a values file": {texts{"values.yaml": "show: {old: 1}\n"},
			texts{"values.yaml": "show: {old: 1, site: 1}\r\n"}, texts{"values.yaml": "show: {next: 1}\n"}},
		"valuesInline": {
			inline("1.0.0", ""), inline("1.0.0", "show: {site: 1}"), inline("2.0.0", "show: {next: 1}"),
		},
		"valuesFrom": {embedded("replicas: 1"), embedded("show: {site: 1}"), embedded("show: {next: 1}")},
		"a file of the site's": {
			nil, texts{"helm.yaml": config(appEntry("valuesFiles: [values.yaml, site/values.yaml]")),
				"site/values.yaml": "show: {site: 1}"},
			texts{"values.yaml": "show: {next: 1}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			plain := "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: plain\n"
			base := settled(g, with(with(appPackage(namespaceStep), c.base), texts{"plain.yaml": plain}))
			site := settled(g, replaced(g, with(clone(g, base), c.site), "Kptfile", "namespace: prod",
				"namespace: site"))
			next := with(withFolder(base, "charts/app", appChart("2.0.0")), texts{
				"charts/app/templates/service.yaml": "", "charts/app/templates/new.yaml": configMap("new", "a: b"),
				"plain.yaml": "",
			})
			next = settled(g, with(next, c.next))

			files, conflicts := upgrade(g, merge.Options{Base: base, Upstream: next, Local: site})
			g.Expect(conflicts).To(BeEmpty())
			files = settled(g, files)
			g.Expect(shown(files)).To(ContainSubstring(`{"next":1,"site":1}`))
			g.Expect(textOf(files, deploymentFile)).
				To(And(ContainSubstring("version: 2.0.0"), ContainSubstring("namespace: site")))
			g.Expect(generated(files)).To(Equal(generated(next)))
			g.Expect(files).NotTo(HaveKey("plain.yaml"))
			g.Expect(strings.Contains(textOf(files, "values.yaml"), "# Why.")).
				To(Equal(strings.Contains(c.site["values.yaml"], "# Why.")))
		})
	}
}

func TestUpgradeOfAConfigThatThePipelineEdits(t *testing.T) {
	g := NewWithT(t)
	pinned := func(version string) string {
		return config("{chartArgs: {name: app, version: " + version +
			"}, templateOptions: {releaseName: app, namespace: default}}")
	}
	base := settled(g, with(appPackage(), texts{
		"Kptfile":              mutating("{image: apply-replacements, configPath: replace.yaml}", helmStep),
		"helm.yaml":            pinned("1.0.0"),
		"package-context.yaml": local(configMap("kptfile.kpt.dev", "name: example")),
		"replace.yaml": "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nmetadata:\n  name: r\n" +
			"replacements:\n" +
			"- source: {kind: ConfigMap, name: kptfile.kpt.dev, fieldPath: data.name}\n" +
			"  targets: [{select: {kind: RenderHelmChart}, fieldPaths: [helmCharts.0.templateOptions.namespace]}]\n",
	}))
	site := settled(g, clone(g, base))
	next := settled(g, with(withFolder(base, "charts/app", appChart("2.0.0")), texts{"helm.yaml": pinned("2.0.0")}))
	for _, strategy := range []merge.Strategy{merge.ResourceMerge, merge.FastForward} {
		files, conflicts := upgrade(g, merge.Options{Base: base, Upstream: next, Local: site, Strategy: strategy})
		g.Expect(conflicts).To(BeEmpty())
		files = settled(g, files)
		g.Expect(textOf(files, serviceFile)).To(ContainSubstring("namespace: site"))
		g.Expect(textOf(files, deploymentFile)).To(ContainSubstring("version: 2.0.0"))
	}
}

func TestUpgradeStrategies(t *testing.T) {
	g := NewWithT(t)
	base := settled(g, appPackage("{image: 'set-namespace:v0.4.1', configMap: {namespace: a}}"))
	site, next := settled(g, clone(g, base)), settled(g, withFolder(base, "charts/app", appChart("2.0.0")))
	for _, strategy := range []merge.Strategy{merge.FastForward, merge.ForceDeleteReplace, merge.CopyMerge} {
		files, conflicts := upgrade(g, merge.Options{Base: base, Upstream: next, Local: site, Strategy: strategy})
		g.Expect(conflicts).To(BeEmpty())
		expectSame(g, settled(g, files).Sub("generated"), next.Sub("generated"))
	}
}

func TestUpgradeMergesATemplateByLineAndKeepsItsBlocks(t *testing.T) {
	g := NewWithT(t)
	const template = "charts/app/templates/extra.yaml"
	base := settled(g, withTemplate(configMap("extra", "text: |\n    first\n    {{ .Chart.Name }} \n    last")))
	files, conflicts := upgrade(g, merge.Options{
		Base: base, Local: settled(g, replaced(g, clone(g, base), template, "first", "ours")),
		Upstream: settled(g, replaced(g, base, template, "last", "theirs")),
	})
	g.Expect(conflicts).To(BeEmpty())
	g.Expect(textOf(settled(g, files), "generated/app/configmap_extra.yaml")).
		To(ContainSubstring("text: |\n    ours\n    app \n    theirs\n"))
}

func TestUpgradeReportsRealConflicts(t *testing.T) {
	g := NewWithT(t)
	base := settled(g, appPackage())
	side := func(files content.Files, version, values string) content.Files {
		chart := with(appChart(version),
			texts{"templates/only-" + version + ".yaml": configMap("only", "version: "+version)})
		return settled(g, with(withFolder(files, "charts/app", chart), texts{"values.yaml": values}))
	}
	site, next := side(clone(g, base), "1.5.0", "replicas: 2\n"), side(base, "2.0.0", "replicas: 3\n")
	for preferLocal, winner := range map[bool]content.Files{true: site, false: next} {
		files, conflicts := upgrade(g, merge.Options{Base: base, Upstream: next, Local: site, PreferLocal: preferLocal})
		g.Expect(conflicts).To(Equal([]merge.Conflict{
			{
				File: "charts/app/Chart.yaml", Field: "version", Base: "1.0.0", Local: "1.5.0", Upstream: "2.0.0",
				KeptLocal: preferLocal,
			},
			{File: "values.yaml", Field: "replicas", Local: "2", Upstream: "3", KeptLocal: preferLocal},
		}))
		expectSame(g, files.Sub("charts"), winner.Sub("charts"))
		expectSame(g, settled(g, files).Sub("generated"), winner.Sub("generated"))
	}
}

func TestUpgradeKeepsWhatTheSiteTookOver(t *testing.T) {
	g := NewWithT(t)
	base := settled(g, appPackage())
	site := settled(g, replaced(g, clone(g, base), deploymentFile, "    helm.porch.kpt.dev/chart: app\n", ""))
	files, conflicts := upgrade(g, merge.Options{
		Base: base, Upstream: settled(g, withFolder(base, "charts/app", appChart("2.0.0"))), Local: site,
	})
	g.Expect(conflicts).To(BeEmpty())
	g.Expect(textOf(settled(g, files), deploymentFile)).To(Equal(textOf(site, deploymentFile)))
}
