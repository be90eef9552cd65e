// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/subprocess"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

func TestFailuresNameTheirCause(t *testing.T) {
	entry := func(text string) content.Files { return with(appPackage(), texts{"helm.yaml": config(text)}) }
	chartFile := func(more string) content.Files {
		return with(appPackage(), texts{"charts/app/Chart.yaml": textOf(appChart("1.0.0"), "Chart.yaml") + more})
	}
	archived := func(files content.Files) content.Files {
		return with(entry("{chartArgs: {name: packed}}"),
			texts{"charts/packed-1.0.0.tgz": string(helmtest.Archive(t, "packed", files))})
	}
	umbrella := func(values string) content.Files {
		return chartPackage(t, "testdata/umbrella", "skipTests: true", values)
	}
	link := content.Files{"templates/link.yaml": {Data: []byte("../../other"), Mode: content.Symlink}}
	small := render.Renderer{Runtime: renderer.Runtime, Limits: content.Limits{Bytes: 100_000, Files: 40}}
	many := texts{}
	for i := range 41 {
		many[strings.Repeat("f", i+1)] = "x"
	}

	for name, c := range map[string]struct {
		files content.Files
		want  string
	}{
		"syntax": {withTemplate("a\nb\n{{ nope }}"), `app/templates/extra.yaml:3.*"nope" not defined`},
		"nil":    {withTemplate("a\n{{ .Values.a.b }}"), `app/templates/extra.yaml:2:.*nil pointer`},
		"required": {
			withTemplate("\n\n\n{{ required \"set a host\" .Values.host }}"), `extra.yaml:4:.*set a host`,
		},
		"environment": {withTemplate(`{{ env "HOME" }}`), `"env" not defined`},
		"endless include": {
			withTemplate(`{{ define "x" }}{{ include "x" . }}{{ end }}{{ include "x" . }}`), `extra.yaml:1`,
		},
		"not YAML": {withTemplate(configMap("a", "b: c") + "---\n\na: b\n c: d\n"),
			`app/templates/extra.yaml is not YAML.*line 10`},
		"not a resource":    {withTemplate("\na: b"), `extra.yaml, line 2: .*apiVersion and kind`},
		"too much output":   {withTemplate(`{{ repeat 200000 "#" }}`), `extra.yaml.*--max-package-bytes`},
		"schema":            {umbrella("replicas: many"), `values.schema.json: replicas: got string, want integer`},
		"subchart's schema": {umbrella("cache: {size: 101}"), `cache.size: maximum`},
		"dependency": {
			chartFile("dependencies: [{name: redis, version: 1.x}]"), `missing dependency: redis 1.x`,
		},
		"library":     {chartFile("type: library"), `library chart`},
		"kubeVersion": {chartFile("kubeVersion: <1.20"), `needs Kubernetes <1.20.*templateOptions.kubeVersion`},
		"no chart":    {entry("{chartArgs: {name: other}}"), `charts/other/Chart.yaml.*pull-helm-chart`},
		"another version": {
			entry("{chartArgs: {name: app, version: 2.0.0}}"), `is version 1.0.0, and the config asks for 2.0.0`,
		},
		"name as a path": {entry("{chartArgs: {name: ../app}}"), `name must be`},
		"release name": {
			entry("{chartArgs: {name: app}, templateOptions: {releaseName: A_b}}"), `release name "A_b"`,
		},
		"post-renderer": {
			entry("{chartArgs: {name: app}, templateOptions: {postRenderer: x}}"), `unknown field "postRenderer"`,
		},
		"no values file": {entry(appEntry("valuesFiles: [nope.yaml]")), `values file nope.yaml`},
		"values with a tab": {
			with(appPackage(), texts{"values.yaml": "\tpassword: x"}), `values.yaml .*line 1: a tab.*spaces$`,
		},
		"values outside": {entry(appEntry("valuesFiles: [../values.yaml]")), `must be in the package`},
		"values by URL":  {entry(appEntry("valuesFiles: ['https://charts.example/values.yaml']")), `no network`},
		"no resource": {entry(appEntry("valuesFrom: [{kind: Site, name: a}]")),
			`valuesFrom Site "a": the package has no such resource`},
		"symlink": {
			withFolder(appPackage(), "charts/app", link), `charts/app/templates/link.yaml is a symlink`,
		},
		"archive escapes": {
			archived(with(appChart("1.0.0"), texts{"../../Kptfile": "x"})), `"packed/../../Kptfile" is outside`,
		},
		"archive links": {archived(link), `"packed/templates/link.yaml" is a link`},
		"archive too large": {archived(with(nil, texts{"zeros": strings.Repeat("0", 100_001)})),
			`"zeros".*too large.*--max-package-bytes`},
		"archive too many": {archived(with(nil, many)), `--max-package-files`},
		"not an archive": {
			with(archived(nil), texts{"charts/packed-1.0.0.tgz": "<html>"}), `packed-1.0.0.tgz: it is not a gzip file`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(attempt(g, small, c.files).Failure).To(MatchError(MatchRegexp(c.want)))
		})
	}
}

func TestARunawayTemplateFailsOnlyItsOwnRender(t *testing.T) {
	g := NewWithT(t)
	capped := func(options subprocess.Options) render.Renderer {
		return render.Renderer{Runtime: builtin.New(builtin.Options{Pool: subprocess.NewPool(options)})}
	}
	loop := withTemplate(`{{ range 1000000000 }}{{ range 1000000000 }}{{ end }}{{ end }}`)
	g.Expect(attempt(g, capped(subprocess.Options{Timeout: time.Second}), loop).Failure).
		To(MatchError(subprocess.ErrTimeout))

	r := capped(subprocess.Options{Workers: 1, MemoryBytes: 64 << 20, Timeout: time.Minute})
	hog := withTemplate(`{{ $s := "x" }}{{ range 40 }}{{ $s = print $s $s }}{{ end }}`)
	g.Expect(attempt(g, r, hog).Failure).
		To(And(MatchError(subprocess.ErrMemory), MatchError(ContainSubstring("chart app"))))
	g.Expect(attempt(g, r, appPackage()).Failure).NotTo(HaveOccurred())
}

func TestASchemaStaysInsideItsChart(t *testing.T) {
	g := NewWithT(t)
	withSchema := func(reference string) content.Files {
		return with(appPackage(), texts{
			"charts/app/values.schema.json": `{"properties": {"replicas": {"$ref": "` + reference + `"}}}`,
			"charts/app/schemas/types.json": `{"$defs": {"many": {"minimum": 2}}}`,
		})
	}
	g.Expect(attempt(g, renderer, withSchema("schemas/types.json#/$defs/many")).Failure).
		To(MatchError(ContainSubstring("replicas: minimum")))

	outside := filepath.Join(t.TempDir(), "schema.json")
	g.Expect(os.WriteFile(outside, []byte("{}"), 0o600)).To(Succeed())
	g.Expect(attempt(g, renderer, withSchema("file://"+outside)).Failure).
		To(MatchError(ContainSubstring("the chart has no file")))

	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter,
		*http.Request) {
		t.Error("a render made a request")
	}))
	defer server.Close()
	for _, reference := range []string{server.URL + "/a.json", server.URL + "/a.json#/definitions/b"} {
		_, warnings := rendered(g, withSchema(reference))
		g.Expect(warnings).To(ConsistOf(ContainSubstring("refers to " + server.URL +
			"/a.json, and a render has no network")))
	}
}
