// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/merge"
	. "github.com/porch-operator/porch/test/harness/kpttest"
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
		files := Texts{"Kptfile": Mutating(SetNamespace), "app.yaml": Deployment}.Files()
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
			local := Rendered(g, Renderer, Cloned(g, blueprint("one"), true))
			if strategy == merge.ResourceMerge {
				local = Rendered(g, Renderer, Edit(local, "app.yaml", "replicas: 1", "replicas: 5"))
			}
			expectVersion(local, "one")
			for _, version := range []string{"one", "two"} {
				files, conflicts := Upgraded(g, merge.Options{
					Base: blueprint("one"), Local: local,
					Upstream: Edit(blueprint(version), "app.yaml", "web:1", "web:2"),
					Strategy: strategy, Deployment: true,
				})
				g.Expect(conflicts).To(BeEmpty())
				expectVersion(Rendered(g, Renderer, files), version)
			}
		})
	}
}

// Both sides edit each file, so that neither side's copy can be taken whole.
func TestAnUpgradeKeepsTheFormOfMergedFiles(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
	for name, text := range map[string]string{
		"CRLF":            CRLF(head + "data:\n  ours: a1\n  theirs: b1\n  text: |\n    x\n    y\n"),
		"byte-order mark": "\uFEFF" + head + "data:\n  ours: a1\n  theirs: b1\n",
		"four-space indent": strings.ReplaceAll(head+"data:\n  ours: a1\n  theirs: b1\nlist:\n  - x\n", "  ",
			"    "),
		"flow style": head + "data: {ours: a1, theirs: b1}\nlist: [ x,y ]\n",
		"anchors": head +
			"  labels: &shared\n    k: v\ndata:\n  <<: *shared\n  ours: a1\n  theirs: b1\nagain: *shared\n",
		"spellings": head +
			"data:\n  ours: a1\n  quoted:   \"010\"\n  octal: 010\n  word: on\n  none: ~\n  theirs: b1\n",
		"comment-only document": "# Licence.\n---\n" + head +
			"data:\n  ours: a1 # Why.\n\n  theirs: b1\n---\n# Later.\n",
		"no final newline": head + "data:\n  ours: a1\n  theirs: b1",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			base := Texts{"Kptfile": Mutating(SetNamespace), "a.yaml": text, "empty.yaml": ""}.Files()
			local := Edit(Rendered(g, Renderer, Cloned(g, base, false)), "a.yaml", "a1", "a2")
			files, conflicts := Upgraded(g,
				merge.Options{Base: base, Local: local, Upstream: Edit(base, "a.yaml", "b1", "b2")})
			g.Expect(conflicts).To(BeEmpty())
			ExpectSame(g, files, relocked(Edit(local, "a.yaml", "b1", "b2")))
		})
	}
}

func TestAKptfileKeepsItsCommentsForLife(t *testing.T) {
	g := NewWithT(t)
	const commented = "# Head.\n" + BareKptfile + "# About.\ninfo:\n  description: old # Short.\n" +
		"pipeline:\n  mutators:\n  # First.\n  - " + SetNamespace + "\n  # - image: later\n"
	base := Rendered(g, Renderer, Texts{"Kptfile": commented}.Files())
	local, err := kptfile.SetMetadata(Cloned(g, base, true),
		kptfile.Metadata{Labels: map[string]string{"a": "b"}, Gates: []string{"Reviewed"}})
	g.Expect(err).NotTo(HaveOccurred())
	local = Edit(Rendered(g, Renderer, local), "Kptfile", "pipeline:", "# Ours.\npipeline:")
	files, conflicts := Upgraded(g,
		merge.Options{Base: base, Local: local, Upstream: Edit(base, "Kptfile", "old", "new"), Deployment: true})
	g.Expect(conflicts).To(BeEmpty())
	for _, line := range []string{"# Head.\n", "# About.\ninfo:\n", "new # Short.\n", "# Ours.\npipeline:\n",
		"  # First.\n  - {", "  # - image: later\n"} {
		g.Expect(TextOf(Rendered(g, Renderer, files), "Kptfile")).To(ContainSubstring(line))
	}
}

func TestEightMegabytesAreClonedRenderedAndUpgraded(t *testing.T) {
	g := NewWithT(t)
	blueprint := Texts{"Kptfile": Mutating(SetNamespace)}
	for i := range 16 {
		blueprint[fmt.Sprint(i, ".yaml")] = ConfigMap(fmt.Sprint("c", i), "ours: a1", "theirs: b1",
			"text: "+strings.Repeat("x", 512<<10))
	}
	base := blueprint.Files()
	local := Edit(Rendered(g, Renderer, Cloned(g, base, false)), "0.yaml", "a1", "a2")
	g.Expect(local.Size()).To(BeNumerically(">", 8<<20))
	g.Expect(strings.Count(TextOf(local, "15.yaml"), "namespace: prod\n")).To(Equal(1))
	files, conflicts := Upgraded(g, merge.Options{Base: base, Local: local, Upstream: Edit(base, "0.yaml", "b1", "b2")})
	g.Expect(conflicts).To(BeEmpty())
	g.Expect(files.Equal(relocked(Edit(local, "0.yaml", "b1", "b2")))).To(BeTrue())
}
