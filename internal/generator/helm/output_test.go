// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

func starlark(source string) string {
	return `{image: starlark, configMap: {source: "for r in ctx.resource_list['items']:\n  if r['kind'] == ` +
		`'Deployment': ` + source + `"}}`
}

func TestOutputIsMarkedAndReadable(t *testing.T) {
	g := NewWithT(t)
	files := settled(g, appPackage())
	g.Expect(generated(files)).To(ConsistOf(deploymentFile, serviceFile, "generated/app/configmap_app.yaml"))
	// The checksum is spelled out because packages store it: a change would make all their output look edited.
	g.Expect(textOf(files, deploymentFile)).To(Equal(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  labels:
    version: 1.0.0
  annotations:
    helm.porch.kpt.dev/chart: app
    helm.porch.kpt.dev/release: default/app
    helm.porch.kpt.dev/checksum: 109f0688-fc0d5b5cc37ebbb5
spec:
  replicas: 1
`))
}

func TestASecondRenderChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []string
		want          string
	}{
		"namespace":      {after: []string{namespaceStep}, want: "namespace: prod"},
		"rename":         {after: []string{renameStep, namespaceStep}, want: "name: eu-app"},
		"not idempotent": {after: []string{starlark("r['spec']['replicas'] += 1")}, want: "replicas: 2"},
		"annotations replaced": {
			after: []string{starlark("r['metadata']['annotations'] = {'team': 'a'}")}, want: "team: a",
		},
		"a function before it":  {before: []string{starlark("fail('it saw the last output')")}, want: "replicas: 1"},
		"an annotation for all": {after: []string{"{image: set-annotations, configMap: {team: a}}"}, want: "team: a"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			files, _ := rendered(g, with(appPackage(),
				texts{"Kptfile": mutating(append(append(c.before, helmStep), c.after...)...)}))
			again, warnings := rendered(g, files)
			g.Expect(warnings).To(BeEmpty())
			expectSame(g, again, files)
			g.Expect(textOf(files, deploymentFile) + textOf(files, "deployment_app.yaml")).
				To(And(ContainSubstring(c.want), ContainSubstring(helm.ChartAnnotation)))
		})
	}
}

func TestEachRenderReplacesTheOutput(t *testing.T) {
	g := NewWithT(t)
	first := settled(g, appPackage(namespaceStep))

	off := settled(g, with(first, texts{"values.yaml": "service: {enabled: false}\n"}))
	g.Expect(off).NotTo(HaveKey(serviceFile))
	g.Expect(off[deploymentFile]).To(Equal(first[deploymentFile]))
	expectSame(g, settled(g, with(off, texts{"values.yaml": textOf(first, "values.yaml")})), first)

	renamed := settled(g, replaced(g, first, "helm.yaml", "releaseName: app", "releaseName: shop"))
	g.Expect(generated(renamed)).To(And(HaveLen(3), HaveEach(HavePrefix("generated/shop/"))))

	withoutNamespace := settled(g, replaced(g, first, "Kptfile", "  - "+namespaceStep+"\n", ""))
	g.Expect(textOf(withoutNamespace, serviceFile)).To(ContainSubstring("namespace: default"))

	selective := settled(g, replaced(g, off, "Kptfile", "configPath: helm.yaml",
		"configPath: helm.yaml, selectors: [{kind: Secret}]"))
	g.Expect(generated(selective)).To(Equal(generated(off)))

	ejected := settled(g, replaced(g, first, "Kptfile", "  - "+helmStep+"\n", ""))
	g.Expect(ejected[serviceFile]).To(Equal(first[serviceFile]))
}

func TestSeveralCharts(t *testing.T) {
	g := NewWithT(t)
	umbrella := helmtest.ReadDir(t, "testdata/umbrella")
	delete(umbrella, "templates/old.yaml.bak")
	second := "{chartArgs: {name: app}, templateOptions: {releaseName: second}}"
	files := with(appPackage("{image: 'gcr.io/kpt-fn/render-helm-chart:v9', configMap: {name: umbrella, version: ^1, "+
		"chartHome: vendor, skipTests: 'true'}}"), texts{
		"helm.yaml":                 config(appEntry(""), second),
		"vendor/umbrella-1.0.0.tgz": string(helmtest.Archive(t, "umbrella", umbrella)),
	})
	files = settled(g, files)
	g.Expect(generated(files)).To(ContainElements(serviceFile, "generated/second/service_second.yaml",
		"generated/umbrella/service_release-name-cache.yaml", "generated/umbrella/widget_system-widget.yaml",
		"generated/umbrella/job_migrate.yaml"))
	g.Expect(generated(files)).NotTo(ContainElement(ContainSubstring("smoke")))

	fewer := settled(g, with(files, texts{"helm.yaml": config(second)}))
	g.Expect(generated(fewer)).To(And(HaveLen(len(generated(files))-3), Not(ContainElement(serviceFile))))

	shared, warnings := rendered(g,
		with(files, texts{"charts/app/templates/shared.yaml": configMap("shared", "from: {{ .Release.Name }}")}))
	g.Expect(warnings).To(ConsistOf(HavePrefix("Collision: generated/app/configmap_shared.yaml: ConfigMap/shared: " +
		"it comes from both chart app (release default/app) and chart app (release default/second)")))
	g.Expect(generated(shared)).To(HaveLen(len(generated(files)) + 1))
}

func TestAChartInASubpackage(t *testing.T) {
	g := NewWithT(t)
	files := settled(g, withFolder(with(nil, texts{"Kptfile": mutating(namespaceStep)}), "web", appPackage()))
	g.Expect(textOf(files, "web/"+serviceFile)).To(ContainSubstring("namespace: prod"))
	g.Expect(settled(g, with(files, texts{"web/values.yaml": "service: {enabled: false}"}))).
		NotTo(HaveKey("web/" + serviceFile))
}

func TestTheUsersResourceWins(t *testing.T) {
	const mine = "apiVersion: v1\nkind: Service\nmetadata:\n  name: app\nspec:\n  ports:\n  - port: 8080\n"
	base := settled(NewWithT(t), appPackage(namespaceStep, renameStep))
	edited := strings.Replace(textOf(base, serviceFile), "port: 80", "port: 8080", 1)
	for name, c := range map[string]struct {
		changes texts
		file    string
	}{
		"written anew": {texts{"mine.yaml": mine}, "mine.yaml"},
		"copied":       {texts{"mine.yaml": edited}, "mine.yaml"},
		"moved":        {texts{"mine.yaml": edited, serviceFile: ""}, "mine.yaml"},
		"annotation removed": {
			texts{serviceFile: strings.Replace(edited, "    "+helm.ChartAnnotation+": app\n", "", 1)}, serviceFile,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			files := settled(g, with(settled(g, with(base, c.changes)),
				texts{"values.yaml": "replicas: 2\nservice: {port: 81}\n"}))
			var services []string
			for _, file := range files.Paths() {
				if text := textOf(files, file); !strings.HasPrefix(file, "charts/") && file != "Kptfile" &&
					strings.Contains(text, "kind: Service\n") {
					services = append(services, text)
				}
			}
			g.Expect(services).To(ConsistOf(textOf(files, c.file)))
			g.Expect(services[0]).To(And(ContainSubstring("port: 8080"), Not(ContainSubstring("port: 81")),
				Not(ContainSubstring(helm.Prefix))))
			g.Expect(textOf(files, deploymentFile)).To(ContainSubstring("replicas: 2"))
			g.Expect(messages(attempt(g, renderer, files), function.SeverityInfo)).
				To(ContainElement(ContainSubstring(c.file + " takes the place")))
		})
	}
}

func TestHandEditsAreReported(t *testing.T) {
	g := NewWithT(t)
	base := settled(g, with(appPackage(namespaceStep), texts{
		"charts/app/templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: app\nstringData:\n" +
			"  password: old\n",
		"charts/app/templates/deployment.yaml": textOf(appChart(""), "templates/deployment.yaml") + `  template:
    spec:
      containers:
      - name: app
        image: app
        env:
        {{- range $name, $value := merge .Values.show (dict "a" 1 "b" 1 "c" 1 "d" 1 "e" 1) }}
        - {name: {{ $name }}, value: "{{ $value }}"}
        {{- end }}
`,
	}))
	const replicas = deploymentFile + ": Deployment/app: spec.replicas: "
	edited := replaced(g, base, deploymentFile, "replicas: 1", "replicas: 5")
	for name, c := range map[string]struct {
		files content.Files
		want  []string
	}{
		"a field": {
			edited, []string{replicas + "a hand edit was overwritten: it was 5. To keep it"},
		},
		"with a change of its value": {with(edited, texts{"values.yaml": "replicas: 2"}), []string{replicas}},
		"with a change of other values": {
			with(edited, texts{"values.yaml": "show: {a: 2, b: 2, c: 2, d: 2, e: 2}"}), []string{replicas},
		},
		"beside a changed value in a list": {
			with(replaced(g, base, deploymentFile, "env:\n", "env:\n        - {name: mine, value: x}\n"),
				texts{"values.yaml": "show: {a: 2, f: 3}"}),
			[]string{"env[name=mine]: a hand edit"},
		},
		"two fields, and their neighbours' values": {
			with(replaced(g, edited, deploymentFile, "image: app", "image: mine"),
				texts{"values.yaml": "show: {a: 2, b: 2, c: 2}"}),
			[]string{replicas, "containers[name=app].image: a hand edit"},
		},
		"a secret": {
			replaced(g, base, "generated/app/secret_app.yaml", "password: old", "password: hunter2"),
			[]string{"stringData.password: a hand edit was overwritten. To keep it"},
		},
		"and switched off": {
			with(replaced(g, base, serviceFile, "port: 80", "port: 1"),
				texts{"values.yaml": "service: {enabled: false}"}),
			[]string{"the chart no longer makes it"},
		},
		"a deletion": {
			with(base, texts{serviceFile: ""}),
			[]string{serviceFile + ": Service/app: it was deleted by hand, and is back"},
		},
		"with its value": {files: with(edited, texts{"values.yaml": "replicas: 5"})},
		"only formatting": {files: with(base, texts{serviceFile: "\uFEFF# Mine.\r\n" +
			strings.NewReplacer("\n", "\r\n", "prod", `"prod"`).Replace(textOf(base, serviceFile))})},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			files, warnings := rendered(g, c.files)
			g.Expect(warnings).To(HaveLen(len(c.want)))
			for _, want := range c.want {
				g.Expect(warnings).To(ContainElement(And(HavePrefix("LostEdit: "), ContainSubstring(want))))
			}
			g.Expect(textOf(files, "Kptfile")).NotTo(ContainSubstring("hunter2"))
			settled(g, files)
		})
	}
}

func TestAFailedRenderKeepsTheOutput(t *testing.T) {
	g := NewWithT(t)
	base := replaced(g, settled(g, appPackage()), "values.yaml", "# Ours.", "[")
	saving := replaced(g, base, "Kptfile", "  annotations:\n",
		"  annotations:\n    kpt.dev/save-on-render-failure: \"true\"\n")
	for _, files := range []content.Files{base, saving} {
		rendering := attempt(g, renderer, files)
		g.Expect(rendering.Failure).To(MatchError(ContainSubstring("values.yaml must be a YAML mapping")))
		expectSame(g, rendering.Files.Sub("generated"), base.Sub("generated"))
	}
}

func TestOddOutput(t *testing.T) {
	g := NewWithT(t)
	files, warnings := rendered(g,
		withTemplate("apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: seed-\n---\n"+
			"apiVersion: v1\nkind: Pod\nmetadata:\n  name: ../../Kptfile\n  annotations:\n"+
			"    config.kubernetes.io/path: Kptfile\n"))
	g.Expect(warnings).To(
		ConsistOf(ContainSubstring(`only generateName, and a package needs names, so it is named "seed"`)))
	g.Expect(generated(files)).
		To(ContainElements("generated/app/job_seed.yaml", "generated/app/pod_..-..-kptfile.yaml"))
}

func TestAPartialResourceInPlaceOfAGeneratedOneIsAFinding(t *testing.T) {
	g := NewWithT(t)
	files := with(settled(g, appPackage(namespaceStep)),
		texts{"mine.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app\n"})
	for range 2 {
		var findings []string
		files, findings = rendered(g, files)
		g.Expect(findings).To(ConsistOf(And(HavePrefix("Collision: mine.yaml: Deployment/app: "),
			ContainSubstring("metadata.labels, spec"), ContainSubstring("apply-patches"))))
	}
	settled(g, with(files, texts{"mine.yaml": ""}))
}

func TestHooks(t *testing.T) {
	g := NewWithT(t)
	var template strings.Builder
	for name, events := range map[string]string{
		"install": "pre-install", "both": "post-upgrade, pre-delete", "test": "test",
		"delete": "pre-delete", "rollback": "Post-Rollback,post-delete",
	} {
		template.WriteString("---\napiVersion: batch/v1\nkind: Job\nmetadata:\n  name: " + name +
			"\n  annotations: {helm.sh/hook: '" + events + "'}\n")
	}
	files, warnings := rendered(g, withTemplate(template.String()))
	g.Expect(slices.DeleteFunc(generated(files), func(name string) bool { return !strings.Contains(name, "/job_") })).
		To(ConsistOf(HaveSuffix("_install.yaml"), HaveSuffix("_both.yaml"), HaveSuffix("_test.yaml")))
	g.Expect(warnings).To(ConsistOf(ContainSubstring(`Job "delete" is left out`),
		ContainSubstring(`Job "rollback" is left out`)))

	files = settled(g, replaced(g, files, "helm.yaml", "releaseName: app", "releaseName: app, skipHooks: true"))
	g.Expect(generated(files)).To(Equal(generated(settled(g, appPackage()))))
}
