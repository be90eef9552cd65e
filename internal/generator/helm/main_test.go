// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
)

var renderer render.Renderer

func TestMain(m *testing.M) {
	builtin.ServeWorker()
	renderer = render.Renderer{Runtime: builtin.New(builtin.Options{})}
	m.Run()
}

const (
	helmStep      = "{image: render-helm-chart, configPath: helm.yaml}"
	namespaceStep = "{image: 'set-namespace:v0.4.1', configMap: {namespace: prod}}"
	renameStep    = "{image: ensure-name-substring, configMap: {prepend: eu-}}"
	localConfig   = "  annotations:\n    config.kubernetes.io/local-config: \"true\"\n"

	deploymentFile = "generated/app/deployment_app.yaml"
	serviceFile    = "generated/app/service_app.yaml"
)

// texts are files to add or replace. An empty text removes one.
type texts map[string]string

func with(files content.Files, changes texts) content.Files {
	changed := content.Files{}
	maps.Copy(changed, files)
	for name, text := range changes {
		if changed[name] = (content.File{Data: []byte(text)}); text == "" {
			delete(changed, name)
		}
	}
	return changed
}

func withFolder(files content.Files, dir string, folder content.Files) content.Files {
	files = with(files, nil)
	for name, file := range folder {
		files[dir+"/"+name] = file
	}
	return files
}

func textOf(files content.Files, name string) string { return string(files[name].Data) }

// replaced is an edit to one file, which must have the old text.
func replaced(g Gomega, files content.Files, name, old, text string) content.Files {
	g.ExpectWithOffset(1, textOf(files, name)).To(ContainSubstring(old))
	return with(files, texts{name: strings.Replace(textOf(files, name), old, text, 1)})
}

func mutating(steps ...string) string {
	return "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: pkg\n" + localConfig +
		"pipeline:\n  mutators:\n  - " + strings.Join(steps, "\n  - ") + "\n"
}

// config is a RenderHelmChart with these flow-style entries.
func config(entries ...string) string {
	return "apiVersion: fn.kpt.dev/v1alpha1\nkind: RenderHelmChart\nmetadata:\n  name: helm\n" + localConfig +
		"helmCharts:\n- " + strings.Join(entries, "\n- ") + "\n"
}

// appEntry renders the chart app with these values settings.
func appEntry(values string) string {
	return "{chartArgs: {name: app}, templateOptions: {releaseName: app, values: {" + values + "}}}"
}

func configMap(name, data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  " +
		strings.ReplaceAll(data, "\n", "\n  ") + "\n"
}

func local(resource string) string {
	return strings.Replace(resource, "\ndata:", "\n"+localConfig+"data:", 1)
}

// appChart has a Deployment, a Service that can be switched off, and a ConfigMap that shows the values under "show".
func appChart(version string) content.Files {
	return with(nil, texts{
		"Chart.yaml":  "apiVersion: v2\nname: app\nversion: " + version + "\n",
		"values.yaml": "replicas: 1\nservice: {enabled: true, port: 80}\nshow: {}\n",
		"templates/deployment.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {{ .Release.Name }}\n" +
			"  labels:\n    version: {{ .Chart.Version }}\nspec:\n  replicas: {{ .Values.replicas }}\n",
		"templates/service.yaml": "{{ if .Values.service.enabled }}\napiVersion: v1\nkind: Service\nmetadata:\n" +
			"  name: {{ .Release.Name }}\n" +
			"  namespace: {{ .Release.Namespace }}\nspec:\n  ports:\n  - port: {{ .Values.service.port }}\n{{ end }}\n",
		"templates/show.yaml": configMap("{{ .Release.Name }}", "show: {{ toJson .Values.show | squote }}"),
	})
}

// appPackage renders appChart with values.yaml, and then runs the later steps.
func appPackage(later ...string) content.Files {
	return withFolder(with(nil, texts{
		"Kptfile":     mutating(append([]string{helmStep}, later...)...),
		".krmignore":  "charts/\nvalues.yaml\n",
		"helm.yaml":   config(appEntry("valuesFiles: [values.yaml]")),
		"values.yaml": "# Ours.\n",
	}), "charts/app", appChart("1.0.0"))
}

func withTemplate(text string) content.Files {
	return with(appPackage(), texts{"charts/app/templates/extra.yaml": text})
}

func shown(files content.Files) string { return textOf(files, "generated/app/configmap_app.yaml") }

func generated(files content.Files) []string {
	return slices.DeleteFunc(files.Paths(), func(name string) bool { return !strings.Contains(name, "generated/") })
}

func attempt(g Gomega, r render.Renderer, files content.Files) render.Rendering {
	rendering, err := r.Render(context.Background(), files)
	g.ExpectWithOffset(2, err).NotTo(HaveOccurred())
	return rendering
}

func messages(rendering render.Rendering, severity string) []string {
	var found []string
	for _, step := range rendering.Steps {
		for _, result := range step.Results {
			if result.Severity == severity {
				found = append(found, result.Message)
			}
		}
	}
	return found
}

// rendered returns a package after a render that passes, and its warnings and findings.
func rendered(g Gomega, files content.Files) (content.Files, []string) {
	rendering := attempt(g, renderer, files)
	g.ExpectWithOffset(1, rendering.Failure).NotTo(HaveOccurred())
	notices := messages(rendering, function.SeverityWarning)
	for _, found := range rendering.Findings {
		notices = append(notices, fmt.Sprintf("%s: %s", found.Kind, found))
	}
	return rendering.Files, notices
}

// settled is rendered for a package that has no warnings or findings, and that a second render must leave alone.
func settled(g Gomega, files content.Files) content.Files {
	first, warnings := rendered(g, files)
	g.ExpectWithOffset(1, warnings).To(BeEmpty())
	second, warnings := rendered(g, first)
	g.ExpectWithOffset(1, warnings).To(BeEmpty())
	if !kptfile.SameButStatus(first, second) {
		expectSame(g, second, first)
	}
	return first
}

func expectSame(g Gomega, got, want content.Files) {
	g.ExpectWithOffset(1, got.Paths()).To(Equal(want.Paths()))
	for name := range want {
		g.ExpectWithOffset(1, strings.Split(textOf(got, name), "\n")).
			To(Equal(strings.Split(textOf(want, name), "\n")), name)
	}
}
