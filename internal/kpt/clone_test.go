// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestCorpusClone(t *testing.T) {
	EachNephioPackage(t, func(t *testing.T, _ string, blueprint content.Files) {
		g := NewWithT(t)
		for _, deployment := range []bool{false, true} {
			first := Rendered(g, Renderer, Cloned(g, blueprint, deployment))
			g.Expect(kptfile.SameButStatus(first, Rendered(g, Renderer, first))).
				To(BeTrue(), "a second render changes nothing")
		}
	})
}

func TestClone(t *testing.T) {
	g := NewWithT(t)
	const key = "  annotations:\n    internal.kpt.dev/upstream-identifier: "
	untouched := Texts{
		".krmignore": "ignored.yaml\n", "ignored.yaml": ConfigMap("i"), "broken.yaml": "a: b: c",
		"values.yaml": "a:   1\n",
		"c.json":      `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c"}}`,
	}
	blueprint, want := untouched.Files(), untouched.Files()
	for name, Change := range map[string][2]string{
		"Kptfile": {BareKptfile + "# About it.\ninfo:   {}\n",
			"apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: # kpt-merge: /edge\n  name: edge\n" + key +
				"kpt.dev|Kptfile|default|edge\n" + LockedV1 + "# About it.\ninfo:   {}\n"},
		"a.yaml": {CRLF("apiVersion: apps/v1\nkind: Deployment\nmetadata: # mine\n  name:   a\n  namespace: n1\n\n" +
			"spec: { }\n"),
			CRLF("apiVersion: apps/v1\nkind: Deployment\nmetadata: # mine # kpt-merge: n1/a\n  name:   a\n" +
				"  namespace: n1\n" + key + "apps|Deployment|n1|a\n\nspec: { }\n")},
		"renamed.yaml": {"apiVersion: v1\nkind: ConfigMap\nmetadata: # kpt-merge: /old\n  name: new\n",
			"apiVersion: v1\nkind: ConfigMap\nmetadata: # kpt-merge: /old\n  name: new\n" + key +
				"'|ConfigMap|default|old'\n"},
		"flow.yaml": {"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: f}\n",
			"apiVersion: v1\nkind: ConfigMap\n" +
				"metadata: {name: f, annotations: {internal.kpt.dev/upstream-identifier: '|ConfigMap|default|f'}} # " +
				"kpt-merge: /f\n"},
	} {
		blueprint[name], want[name] = content.File{Data: []byte(Change[0])}, content.File{Data: []byte(Change[1])}
	}
	got := Cloned(g, blueprint, false)
	ExpectSame(g, got, want)
	ExpectSame(g, Cloned(g, got, false), want)
	g.Expect(kptfile.Summarize(got["Kptfile"].Data)).To(Equal(kptfile.Summary{
		Name: "edge", Upstream: &kptfile.Lock{
			Repo: LockV1.Repo + ".git", Directory: "app", Ref: "app/v1", Commit: "aaaa",
		},
	}))
}

func TestCloneOfABrokenPackage(t *testing.T) {
	g := NewWithT(t)
	g.Expect(TextOf(Cloned(g, Texts{"Kptfile": "a: b: c"}.Files(), false), "Kptfile")).To(Equal("a: b: c"))
	_, err := kpt.Clone(Texts{"a.yaml": ConfigMap("a")}.Files(), kpt.CloneOptions{Name: "edge"})
	g.Expect(err).To(MatchError(ContainSubstring("no Kptfile")))
}

func TestCloneIntoADeploymentRepository(t *testing.T) {
	g := NewWithT(t)
	context := ConfigMap("kptfile.kpt.dev", "name: example")
	got := Cloned(g, Texts{
		"Kptfile": BareKptfile, "other.yaml": context + "---\n" + ConfigMap("a"),
		"idle/Kptfile": BareKptfile, "idle/package-context.yaml": context,
		"used/Kptfile":              Mutating("{image: no-op, configPath: package-context.yaml}"),
		"used/package-context.yaml": context,
	}.Files(), true)
	g.Expect(got.Paths()).To(ConsistOf("Kptfile", "other.yaml", "package-context.yaml", "idle/Kptfile", "used/Kptfile",
		"used/package-context.yaml"))
	g.Expect(TextOf(got, "other.yaml")).NotTo(Or(ContainSubstring("kptfile.kpt.dev"), ContainSubstring("---")))
	g.Expect(TextOf(got, "package-context.yaml")).To(HaveSuffix("data:\n  name: edge\n  package-path: edge\n"))
	Rendered(g, Renderer, got)
}

func TestCloneSubpackage(t *testing.T) {
	g := NewWithT(t)
	blueprint := Texts{"Kptfile": BareKptfile + Succeeded, "a.yaml": ConfigMap("a")}.Files()
	parent, err := kpt.CloneSubpackage(Texts{"Kptfile": BareKptfile, "docs/notes": ""}.Files(), "apps/db", blueprint,
		LockV1)
	g.Expect(parent.Paths(), err).To(ConsistOf("Kptfile", "docs/notes", "apps/db/Kptfile", "apps/db/a.yaml"))
	g.Expect(TextOf(parent, "apps/db/Kptfile")).To(And(ContainSubstring("name: apps.db\n"), HaveSuffix(LockedV1)))

	for dir, want := range map[string]string{
		"apps/db":   "cannot clone subpackage into another subpackage",
		"apps/db/x": "cannot clone subpackage into another subpackage",
		"apps":      "cannot clone subpackage into parent", "docs": "cannot clone subpackage into parent",
		"docs/notes/x": "cannot clone subpackage into parent",
		"":             "subpackageDir", "a.b": "subpackageDir", "../a": "subpackageDir", "/a": "subpackageDir",
		"A": "subpackageDir",
	} {
		_, err := kpt.CloneSubpackage(parent, dir, blueprint, LockV1)
		g.Expect(err).To(MatchError(ContainSubstring(want)), dir)
	}
}

var addedMergeKey = regexp.MustCompile(` # kpt-merge: [^\r\n]*|` +
	`(?m)^ +annotations:\r?\n +internal.kpt.dev/upstream-identifier: .*\n`)

func TestACloneAddsOnlyMergeKeys(t *testing.T) {
	g := NewWithT(t)
	blueprint := SavedPackage(BareKptfile, false)
	clone := Rendered(g, Renderer, Cloned(g, blueprint, false))
	for _, name := range []string{
		"crlf.yaml", "bom.yaml", "four.yml", "anchor.yaml", "one.json", "empty.yaml", "comment.yaml",
	} {
		g.Expect(addedMergeKey.ReplaceAllString(TextOf(clone, name), "")).To(Equal(TextOf(blueprint, name)), name)
		g.Expect(clone[name].Mode).To(Equal(content.Executable), name)
	}
}

func TestABlueprintThatMustBeFilledInCanBeCloned(t *testing.T) {
	g := NewWithT(t)
	draft := Cloned(g, Texts{
		"Kptfile": Mutating(RunScript), "site.yaml": ConfigMap("site", "region: TODO"),
		"script.yaml": Script(`[fail("set the region") for r in items if r.get("data", {}).get("region") == "TODO"]`),
	}.Files(), true)
	failed := Render(g, Renderer, draft)
	g.Expect(failed.Failure).To(MatchError(ContainSubstring("set the region")))
	g.Expect(kptfile.SameButStatus(draft, failed.Files)).To(BeTrue())
	filled := Rendered(g, Renderer, Edit(failed.Files, "site.yaml", "region: TODO", "region: north"))
	g.Expect(TextOf(filled, "Kptfile")).NotTo(ContainSubstring("RenderFailed"))
}

func TestACloneEditsThePackageContextInPlace(t *testing.T) {
	context := ConfigMap("kptfile.kpt.dev", "region: north # Ask first.", "name: example")
	labelled := strings.Replace(context, "data:\n  region", "  labels: {team: a}\ndata:\n  region", 1)
	for name, c := range map[string]struct {
		files      Texts
		start, has string
	}{
		"other keys": {Texts{"package-context.yaml": "# Ours.\n" + context}, "# Ours.\n", ""},
		"labels":     {Texts{"package-context.yaml": labelled}, "", "labels: {team: a}"},
		"other documents": {Texts{"package-context.yaml": ConfigMap("a") + "---\n" + context},
			"apiVersion: v1\nkind: ConfigMap\nmetadata: # kpt-merge: /a\n", ""},
		"another file": {Texts{"context.yaml": context}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			c.files["Kptfile"] = BareKptfile
			g.Expect(TextOf(Cloned(g, c.files.Files(), true), "package-context.yaml")).
				To(And(HavePrefix(c.start), ContainSubstring(c.has),
					HaveSuffix("data:\n  region: north # Ask first.\n  name: edge\n  package-path: edge\n")))
		})
	}
}
