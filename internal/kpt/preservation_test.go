// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
)

// opaqueFiles are files that hold no resources. Each version has other bytes.
func opaqueFiles(version string) content.Files {
	return content.Files{
		"logo.png":  {Data: []byte("\x89PNG\r\n\x1a\n\x00\xff" + version)},
		"chart.tgz": {Data: []byte("\x1f\x8b\x08\x00\r\n" + version)},
		"run.sh":    {Data: []byte("#!/bin/sh\r\necho " + version), Mode: content.Executable},
		"link.yaml": {Data: []byte("../" + version + ".yaml"), Mode: content.Symlink},
	}
}

func TestOpaqueFilesSurviveCloneEditAndUpgrade(t *testing.T) {
	blueprint := func(version string) content.Files {
		files := texts{"Kptfile": mutating(setNamespace), "app.yaml": deployment}.files()
		maps.Copy(files, opaqueFiles(version))
		return files
	}
	for _, strategy := range strategies {
		t.Run(string(strategy), func(t *testing.T) {
			g := NewWithT(t)
			expectVersion := func(files content.Files, version string) {
				for name, file := range opaqueFiles(version) {
					g.ExpectWithOffset(1, files).To(HaveKeyWithValue(name, file))
				}
			}
			local := rendered(g, renderer, cloned(g, blueprint("one"), true))
			if strategy == kpt.ResourceMerge {
				local = rendered(g, renderer, edit(local, "app.yaml", "replicas: 1", "replicas: 5"))
			}
			expectVersion(local, "one")
			for _, version := range []string{"one", "two"} {
				files, conflicts := upgraded(g, kpt.UpgradeOptions{
					Base: blueprint("one"), Local: local, Upstream: edit(blueprint(version), "app.yaml", "web:1", "web:2"),
					Strategy: strategy, Deployment: true,
				})
				g.Expect(conflicts).To(BeEmpty())
				expectVersion(rendered(g, renderer, files), version)
			}
		})
	}
}

// addedMergeKey matches what a clone adds to a resource in block style.
var addedMergeKey = regexp.MustCompile(` # kpt-merge: [^\r\n]*|(?m)^ +annotations:\r?\n +internal.kpt.dev/upstream-identifier: .*\n`)

func TestACloneAddsOnlyMergeKeys(t *testing.T) {
	g := NewWithT(t)
	blueprint := savedPackage(bareKptfile, false)
	clone := rendered(g, renderer, cloned(g, blueprint, false))
	for _, name := range []string{"crlf.yaml", "bom.yaml", "four.yml", "anchor.yaml", "one.json", "empty.yaml", "comment.yaml"} {
		g.Expect(addedMergeKey.ReplaceAllString(textOf(clone, name), "")).To(Equal(textOf(blueprint, name)), name)
		g.Expect(clone[name].Mode).To(Equal(content.Executable), name)
	}
}

// Both sides edit each file, so that neither side's copy can be taken whole.
func TestAnUpgradeKeepsTheFormOfMergedFiles(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
	for name, text := range map[string]string{
		"CRLF":                  crlf(head + "data:\n  ours: a1\n  theirs: b1\n  text: |\n    x\n    y\n"),
		"byte-order mark":       "\uFEFF" + head + "data:\n  ours: a1\n  theirs: b1\n",
		"four-space indent":     strings.ReplaceAll(head+"data:\n  ours: a1\n  theirs: b1\nlist:\n  - x\n", "  ", "    "),
		"flow style":            head + "data: {ours: a1, theirs: b1}\nlist: [ x,y ]\n",
		"anchors":               head + "  labels: &shared\n    k: v\ndata:\n  <<: *shared\n  ours: a1\n  theirs: b1\nagain: *shared\n",
		"spellings":             head + "data:\n  ours: a1\n  quoted:   \"010\"\n  octal: 010\n  word: on\n  none: ~\n  theirs: b1\n",
		"comment-only document": "# Licence.\n---\n" + head + "data:\n  ours: a1 # Why.\n\n  theirs: b1\n---\n# Later.\n",
		"no final newline":      head + "data:\n  ours: a1\n  theirs: b1",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			base := texts{"Kptfile": mutating(setNamespace), "a.yaml": text, "empty.yaml": ""}.files()
			local := edit(rendered(g, renderer, cloned(g, base, false)), "a.yaml", "a1", "a2")
			files, conflicts := upgraded(g, kpt.UpgradeOptions{Base: base, Local: local, Upstream: edit(base, "a.yaml", "b1", "b2")})
			g.Expect(conflicts).To(BeEmpty())
			expectSame(g, files, relocked(edit(local, "a.yaml", "b1", "b2")))
		})
	}
}

func TestAKptfileKeepsItsCommentsForLife(t *testing.T) {
	g := NewWithT(t)
	const kptfile = "# Head.\n" + bareKptfile + "# About.\ninfo:\n  description: old # Short.\n" +
		"pipeline:\n  mutators:\n  # First.\n  - " + setNamespace + "\n  # - image: later\n"
	base := rendered(g, renderer, texts{"Kptfile": kptfile}.files())
	local, err := kpt.SetMetadata(cloned(g, base, true), kpt.Metadata{Labels: map[string]string{"a": "b"}, Gates: []string{"Reviewed"}})
	g.Expect(err).NotTo(HaveOccurred())
	local = edit(rendered(g, renderer, local), "Kptfile", "pipeline:", "# Ours.\npipeline:")
	files, conflicts := upgraded(g, kpt.UpgradeOptions{Base: base, Local: local, Upstream: edit(base, "Kptfile", "old", "new"), Deployment: true})
	g.Expect(conflicts).To(BeEmpty())
	for _, line := range []string{"# Head.\n", "# About.\ninfo:\n", "new # Short.\n", "# Ours.\npipeline:\n", "  # First.\n  - {", "  # - image: later\n"} {
		g.Expect(textOf(rendered(g, renderer, files), "Kptfile")).To(ContainSubstring(line))
	}
}

func TestABlueprintThatMustBeFilledInCanBeCloned(t *testing.T) {
	g := NewWithT(t)
	draft := cloned(g, texts{
		"Kptfile": mutating(runScript), "site.yaml": configMap("site", "region: TODO"),
		"script.yaml": script(`[fail("set the region") for r in items if r.get("data", {}).get("region") == "TODO"]`),
	}.files(), true)
	failed := render(g, renderer, draft)
	g.Expect(failed.Failure).To(MatchError(ContainSubstring("set the region")))
	g.Expect(kpt.SameButStatus(draft, failed.Files)).To(BeTrue())
	filled := rendered(g, renderer, edit(failed.Files, "site.yaml", "region: TODO", "region: north"))
	g.Expect(textOf(filled, "Kptfile")).NotTo(ContainSubstring("RenderFailed"))
}

func TestEightMegabytesAreClonedRenderedAndUpgraded(t *testing.T) {
	g := NewWithT(t)
	blueprint := texts{"Kptfile": mutating(setNamespace)}
	for i := range 16 {
		blueprint[fmt.Sprint(i, ".yaml")] = configMap(fmt.Sprint("c", i), "ours: a1", "theirs: b1", "text: "+strings.Repeat("x", 512<<10))
	}
	base := blueprint.files()
	local := edit(rendered(g, renderer, cloned(g, base, false)), "0.yaml", "a1", "a2")
	g.Expect(local.Size()).To(BeNumerically(">", 8<<20))
	g.Expect(strings.Count(textOf(local, "15.yaml"), "namespace: prod\n")).To(Equal(1))
	files, conflicts := upgraded(g, kpt.UpgradeOptions{Base: base, Local: local, Upstream: edit(base, "0.yaml", "b1", "b2")})
	g.Expect(conflicts).To(BeEmpty())
	g.Expect(files.Equal(relocked(edit(local, "0.yaml", "b1", "b2")))).To(BeTrue())
}
