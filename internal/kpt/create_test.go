// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
)

const lockedV1 = `upstream:
  type: git
  git:
    repo: https://git.example/blueprints.git
    directory: app
    ref: app/v1
upstreamLock:
  type: git
  git:
    repo: https://git.example/blueprints.git
    directory: app
    ref: app/v1
    commit: aaaa
`

func TestInit(t *testing.T) {
	g := NewWithT(t)
	files, err := kpt.Init(kpt.InitOptions{Name: "010", Description: "x\npipeline: {}", Site: "https://example.com", Keywords: []string{"no"}})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(files.Paths()).To(ConsistOf("Kptfile", "README.md", "package-context.yaml"))
	g.Expect(textOf(files, "Kptfile")).To(Equal(`apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: "010"
  annotations:
    config.kubernetes.io/local-config: "true"
info:
  site: https://example.com
  description: |-
    x
    pipeline: {}
  keywords:
  - "no"
`))
	g.Expect(textOf(rendered(g, renderer, files), "package-context.yaml")).To(HaveSuffix("data:\n  name: example\n"))

	files, err = kpt.Init(kpt.InitOptions{Name: "app", Subpackage: "db"})
	g.Expect(files.Paths(), err).To(ConsistOf("Kptfile", "db/Kptfile", "db/README.md", "db/package-context.yaml"))
	_, err = kpt.Init(kpt.InitOptions{Name: "app", Subpackage: "../db"})
	g.Expect(err).To(MatchError(content.ErrInvalidPath))
}

func TestClone(t *testing.T) {
	g := NewWithT(t)
	const key = "  annotations:\n    internal.kpt.dev/upstream-identifier: "
	untouched := texts{
		".krmignore": "ignored.yaml\n", "ignored.yaml": configMap("i"), "broken.yaml": "a: b: c", "values.yaml": "a:   1\n",
		"c.json": `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c"}}`,
	}
	blueprint, want := untouched.files(), untouched.files()
	for name, change := range map[string][2]string{
		"Kptfile": {bareKptfile + "# About it.\ninfo:   {}\n",
			"apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: # kpt-merge: /edge\n  name: edge\n" + key + "kpt.dev|Kptfile|default|edge\n" + lockedV1 + "# About it.\ninfo:   {}\n"},
		"a.yaml": {crlf("apiVersion: apps/v1\nkind: Deployment\nmetadata: # mine\n  name:   a\n  namespace: n1\n\nspec: { }\n"),
			crlf("apiVersion: apps/v1\nkind: Deployment\nmetadata: # mine # kpt-merge: n1/a\n  name:   a\n  namespace: n1\n" + key + "apps|Deployment|n1|a\n\nspec: { }\n")},
		"renamed.yaml": {"apiVersion: v1\nkind: ConfigMap\nmetadata: # kpt-merge: /old\n  name: new\n",
			"apiVersion: v1\nkind: ConfigMap\nmetadata: # kpt-merge: /old\n  name: new\n" + key + "'|ConfigMap|default|old'\n"},
		"flow.yaml": {"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: f}\n",
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: f, annotations: {internal.kpt.dev/upstream-identifier: '|ConfigMap|default|f'}} # kpt-merge: /f\n"},
	} {
		blueprint[name], want[name] = content.File{Data: []byte(change[0])}, content.File{Data: []byte(change[1])}
	}
	got := cloned(g, blueprint, false)
	expectSame(g, got, want)
	expectSame(g, cloned(g, got, false), want)
	g.Expect(kpt.Summarize(got["Kptfile"].Data)).To(Equal(kpt.Summary{
		Name: "edge", Upstream: &kpt.Lock{Repo: lockV1.Repo + ".git", Directory: "app", Ref: "app/v1", Commit: "aaaa"},
	}))
}

func TestCloneOfABrokenPackage(t *testing.T) {
	g := NewWithT(t)
	g.Expect(textOf(cloned(g, texts{"Kptfile": "a: b: c"}.files(), false), "Kptfile")).To(Equal("a: b: c"))
	_, err := kpt.Clone(texts{"a.yaml": configMap("a")}.files(), kpt.CloneOptions{Name: "edge"})
	g.Expect(err).To(MatchError(ContainSubstring("no Kptfile")))
}

func TestCloneIntoADeploymentRepository(t *testing.T) {
	g := NewWithT(t)
	context := configMap("kptfile.kpt.dev", "name: example")
	got := cloned(g, texts{
		"Kptfile": bareKptfile, "other.yaml": context + "---\n" + configMap("a"),
		"idle/Kptfile": bareKptfile, "idle/package-context.yaml": context,
		"used/Kptfile": mutating("{image: no-op, configPath: package-context.yaml}"), "used/package-context.yaml": context,
	}.files(), true)
	g.Expect(got.Paths()).To(ConsistOf("Kptfile", "other.yaml", "package-context.yaml", "idle/Kptfile", "used/Kptfile", "used/package-context.yaml"))
	g.Expect(textOf(got, "other.yaml")).NotTo(Or(ContainSubstring("kptfile.kpt.dev"), ContainSubstring("---")))
	g.Expect(textOf(got, "package-context.yaml")).To(HaveSuffix("data:\n  name: edge\n  package-path: edge\n"))
	rendered(g, renderer, got)
}

func TestSetMetadata(t *testing.T) {
	const (
		labels = "  labels:\n    z:  1 # one\n"
		kept   = "  annotations:\n    config.kubernetes.io/local-config: 'true'\n    internal.kpt.dev/upstream-identifier: id\n"
		note   = "    note: old\n"
		gates  = "info:\n  readinessGates:\n  - conditionType: A\n"
		rest   = "pipeline:   {}\n"
	)
	const before = bareKptfile + labels + kept + note + gates + rest
	for name, c := range map[string]struct {
		metadata kpt.Metadata
		want     string
	}{
		"nil leaves alone": {kpt.Metadata{}, before},
		"the same values":  {kpt.Metadata{Labels: map[string]string{"z": "1"}, Annotations: map[string]string{"note": "old"}, Gates: []string{"A"}}, before},
		"empty removes":    {kpt.Metadata{Labels: map[string]string{}, Annotations: map[string]string{}, Gates: []string{}}, bareKptfile + kept + rest},
		"text stays text": {kpt.Metadata{Annotations: map[string]string{"note": "a: b # c", "on": "010"}, Gates: []string{"A", "true"}},
			bareKptfile + labels + kept + "    note: 'a: b # c'\n    \"on\": \"010\"\n" + gates + "  - conditionType: \"true\"\n" + rest},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			got, err := kpt.SetMetadata(texts{"Kptfile": before}.files(), c.metadata)
			g.Expect(err).NotTo(HaveOccurred())
			expectSame(g, got, texts{"Kptfile": c.want}.files())
		})
	}
}

func TestSummarizeIsLenient(t *testing.T) {
	g := NewWithT(t)
	g.Expect(kpt.Summarize([]byte(bareKptfile + "  labels: {a: 1}\nunknown: 1\ninfo: [a]\nstatus: {conditions: 3}\n"))).To(Equal(
		kpt.Summary{Name: "app", Metadata: kpt.Metadata{Labels: map[string]string{"a": "1"}}}))
	_, err := kpt.Summarize([]byte("a: b: c"))
	g.Expect(err).To(MatchError(ContainSubstring("Kptfile: ")))
}

func TestSameButStatusSeesOtherChanges(t *testing.T) {
	g := NewWithT(t)
	files := rendered(g, renderer, texts{"Kptfile": bareKptfile}.files())
	for _, other := range []string{"# Note.\n" + bareKptfile, bareKptfile + strings.Replace(succeeded, "Rendered", "Reviewed", 1), "a: b: c"} {
		g.Expect(kpt.SameButStatus(files, texts{"Kptfile": other}.files())).To(BeFalse(), other)
	}
}

func TestCloneSubpackage(t *testing.T) {
	g := NewWithT(t)
	blueprint := texts{"Kptfile": bareKptfile + succeeded, "a.yaml": configMap("a")}.files()
	parent, err := kpt.CloneSubpackage(texts{"Kptfile": bareKptfile, "docs/notes": ""}.files(), "apps/db", blueprint, lockV1)
	g.Expect(parent.Paths(), err).To(ConsistOf("Kptfile", "docs/notes", "apps/db/Kptfile", "apps/db/a.yaml"))
	g.Expect(textOf(parent, "apps/db/Kptfile")).To(And(ContainSubstring("name: apps.db\n"), HaveSuffix(lockedV1)))

	for dir, want := range map[string]string{
		"apps/db": "cannot clone subpackage into another subpackage", "apps/db/x": "cannot clone subpackage into another subpackage",
		"apps": "cannot clone subpackage into parent", "docs": "cannot clone subpackage into parent", "docs/notes/x": "cannot clone subpackage into parent",
		"": "subpackageDir", "a.b": "subpackageDir", "../a": "subpackageDir", "/a": "subpackageDir", "A": "subpackageDir",
	} {
		_, err := kpt.CloneSubpackage(parent, dir, blueprint, lockV1)
		g.Expect(err).To(MatchError(ContainSubstring(want)), dir)
	}
}
