// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packaging_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/packaging"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestMain(m *testing.M) { Main(m) }

var options = packaging.Options{Name: "app", Limits: content.DefaultLimits}

// tree takes a text that starts with "-> " for a symlink.
func tree(texts Texts) packaging.Stored {
	files := texts.Files()
	for name, text := range texts {
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			files[name] = content.File{Data: []byte(target), Mode: content.Symlink}
		}
	}
	return packaging.Stored(files)
}

const chartFile = "apiVersion: v2\nname: greeter\nversion: 1.0.0\n"

func TestAnOverlayBringsWhatItsBuildReads(t *testing.T) {
	g := NewWithT(t)
	files, err := packaging.FromKustomization(tree(Texts{
		"base/kustomization.yaml":          "resources: [a.yaml, shared/b.yaml]\n",
		"base/a.yaml":                      ConfigMap("a"),
		"base/shared":                      "-> ../lib",
		"lib/b.yaml":                       ConfigMap("b"),
		"overlays/prod/kustomization.yaml": "namespace: prod\nresources: [../../base]\n",
		"overlays/prod/notes.txt":          "unread",
		"overlays/dev/kustomization.yaml":  "resources: [../../base]\n",
		"overlays/dev/escape":              "-> ../../../elsewhere",
	}), "overlays/prod", options)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(Rendered(g, Renderer, files).Paths()).To(ConsistOf(".krmignore", "Kptfile", "package-context.yaml",
		"kustomize/base/kustomization.yaml", "kustomize/base/a.yaml", "kustomize/base/shared/b.yaml",
		"kustomize/overlays/prod/kustomization.yaml", "kustomization.yaml",
		"generated/prod/configmap_a.yaml", "generated/prod/configmap_b.yaml"))
}

func TestAChartBringsWhatHelmWouldPack(t *testing.T) {
	g := NewWithT(t)
	o := options
	o.Values = []byte("text: mine\r\n")
	files, err := packaging.FromChart(tree(Texts{
		"Chart.yaml": "\uFEFF" + CRLF(chartFile), ".helmignore": CRLF("*.key\nlocal/\n"),
		"values.yaml": "text: theirs\n",
		"tls.key":     "secret", "local/escape": "-> /elsewhere", "Kptfile": BareKptfile,
		"shared/page.yaml": ConfigMap("page", "text: {{ .Values.text }}"), "templates": "-> shared",
	}), o)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(files.Sub("charts/greeter").Paths()).
		To(ConsistOf(".helmignore", "Chart.yaml", "values.yaml", "shared/page.yaml", "templates/page.yaml"))
	g.Expect(TextOf(files, "Kptfile")).To(And(ContainSubstring("name: app\n"), Not(ContainSubstring("helm.porch"))))
	g.Expect(TextOf(files, "helm-chart.yaml")).NotTo(Or(ContainSubstring("repo:"), ContainSubstring(" version:")))
	g.Expect(TextOf(Rendered(g, Renderer, files), "generated/greeter/configmap_page.yaml")).
		To(ContainSubstring("text: mine"))
}

func TestManifestsStayAsTheyWereSaved(t *testing.T) {
	g := NewWithT(t)
	saved := SavedPackage("", false)
	delete(saved, "Kptfile")
	delete(saved, "kustomization.yaml")
	source := With(saved, ".env", content.File{Data: []byte("TOKEN=1")})
	for name, text := range map[string]string{
		".github/ci.yaml": "on: push\n", "docs/[a] values.yaml": "replicas: 1\n", "list.json": "[1]",
		".krmignore": "mine.yaml", "mine.yaml": "{{",
	} {
		source[name] = content.File{Data: []byte(text)}
	}
	files, hidden, err := packaging.FromManifests(packaging.Stored(source), options)
	g.Expect(hidden, err).To(ConsistOf("docs/[a] values.yaml", "list.json"))
	g.Expect(files).NotTo(Or(HaveKey(".env"), HaveKey(".github/ci.yaml")))
	files = Rendered(g, Renderer, files)
	for name, file := range saved {
		g.Expect(files[name]).To(Equal(file), name)
	}

	for _, broken := range []string{"kind: ConfigMap\n", "apiVersion: v1\nmetadata: {name: a}\n", "a:\n\tb: c\n"} {
		files, hidden, err = packaging.FromManifests(tree(Texts{"a.yaml": broken}), options)
		g.Expect(hidden, err).To(BeEmpty())
		g.Expect(Render(g, Renderer, files).Failure).To(MatchError(ContainSubstring("a.yaml")))
	}
}

// fromRepository also returns the directories that were fetched.
func fromRepository(repo Texts, dir string, limits content.Limits) (content.Files, []string, error) {
	var fetched []string
	fetch := func(dir string) (content.Files, error) {
		fetched = append(fetched, dir)
		return krm.FilesOf(content.Files(tree(repo)), dir), nil
	}
	files, _ := fetch(dir)
	files, err := packaging.FromRepository("/"+dir, files, limits, fetch)
	return files, fetched, err
}

func TestAnOverlayInARepositoryFetchesItsBases(t *testing.T) {
	g := NewWithT(t)
	files, fetched, err := fromRepository(Texts{
		"deploy/base/kustomization.yaml": "resources: [a.yaml]\n", "deploy/base/a.yaml": ConfigMap("a"),
		"deploy/overlays/prod/kustomization.yaml": "resources: [../../base]\n", "src/main.go": "",
	}, "deploy/overlays/prod", content.DefaultLimits)
	g.Expect(fetched, err).To(HaveExactElements("deploy/overlays/prod", "deploy/overlays", "deploy"))
	g.Expect(Rendered(g, Renderer, files)).
		To(And(HaveKey("kustomize/deploy/base/a.yaml"), HaveKey("generated/prod/configmap_a.yaml")))
}

func TestARefusalNamesItsCause(t *testing.T) {
	const kustomization, listsA = "kustomization.yaml", "resources: [a.yaml]\n"
	many := Texts{}
	for i := range 21 {
		many[fmt.Sprint(i, ".yaml")] = ConfigMap("a")
	}
	for want, repo := range map[string]Texts{
		"no manifest":                          {"README.md": "Hello", "values.yaml": "a: b\n"},
		`a kustomization in ["base" "prod"]`:   {"base/" + kustomization: listsA, "prod/" + kustomization: listsA},
		`a Helm chart in ["charts/a"]`:         {"charts/a/Chart.yaml": chartFile, "a.yaml": ConfigMap("a")},
		`a package in ["a"]; name one of`:      {"a/Kptfile": BareKptfile, "a/a.yaml": ConfigMap("a")},
		`a.yaml is a symlink to "../a.yaml"`:   {"a.yaml": "-> ../a.yaml"},
		`a.yaml is a symlink to "/srv/a.yaml"`: {kustomization: listsA, "a.yaml": "-> /srv/a.yaml"},
		`templates is a symlink to ".."`:       {"Chart.yaml": chartFile, "templates": "-> .."},
		`has a ".git" segment`:                 {kustomization: listsA, "a.yaml": "-> .git/config"},
		"a.yaml leads in a circle":             {kustomization: listsA, "a.yaml": "-> a.yaml"},
		"templates/all leads in a circle":      {"Chart.yaml": chartFile, "templates/all": "-> .."},
		"leads to gone, which does not exist":  {"Chart.yaml": chartFile, "templates": "-> gone"},
		"outside the repository":               {kustomization: "resources: [../base]\n"},
		`Chart.yaml needs a name`:              {"Chart.yaml": "name: ../a\n"},
		"more than the limit of 20 files":      many,
	} {
		_, _, err := fromRepository(repo, krm.Root, content.Limits{Files: 20, Bytes: 1 << 20})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
