// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"bytes"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

// TestCorpusUpgrade upgrades a clone of each old package, untouched and edited.
// The result must be what a clone of the new package gives with the same edits.
func TestCorpusUpgrade(t *testing.T) {
	old := ReadDir(NewWithT(t), Corpus(t, "nephio/old"))
	EachNephioPackage(t, func(t *testing.T, name string, upstream content.Files) {
		g := NewWithT(t)
		if len(old.Sub(name)) == 0 {
			t.Skip("the package has no old revision")
		}
		base, upstream := Rendered(g, Renderer, old.Sub(name)), Rendered(g, Renderer, upstream)
		for _, deployment := range []bool{false, true} {
			local, want := Rendered(g, Renderer, Cloned(g, base, deployment)),
				Rendered(g, Renderer, Cloned(g, upstream, deployment))
			for _, strategy := range strategies {
				files, conflicts := Upgraded(g, merge.Options{
					Base: base, Upstream: upstream, Local: local, Strategy: strategy, Deployment: deployment,
				})
				g.Expect(conflicts).To(BeEmpty())
				g.Expect(ParsedYAML(g, Rendered(g, Renderer, files))).
					To(BeComparableTo(ParsedYAML(g, want)), "%s", strategy)
			}

			annotate := annotateShared(local, want)
			files, conflicts := Upgraded(g, merge.Options{
				Base: base, Upstream: upstream, Local: Rendered(g, Renderer, annotate(local)), Deployment: deployment,
			})
			g.Expect(conflicts).To(BeEmpty())
			files, want = Rendered(g, Renderer, files), Rendered(g, Renderer, annotate(want))
			g.Expect(files.Paths()).To(Equal(want.Paths()))
			g.Expect(ParsedYAML(g, files)).To(BeComparableTo(ParsedYAML(g, want)))
			g.Expect(files["README.md"]).To(Equal(want["README.md"]))
		}
	})
}

var mergeKeyLine = regexp.MustCompile(`(?m)^( +)internal.kpt.dev/upstream-identifier: .*\n`)

// annotateShared returns an edit that annotates every resource that both packages have in the same file.
func annotateShared(a, b content.Files) Change {
	return func(files content.Files) content.Files {
		for name, file := range files {
			file.Data = mergeKeyLine.ReplaceAllFunc(file.Data, func(line []byte) []byte {
				key := append(bytes.Clone(bytes.TrimSpace(line)), '\n')
				if !bytes.Contains(a[name].Data, key) || !bytes.Contains(b[name].Data, key) {
					return line
				}
				return mergeKeyLine.ReplaceAll(line, []byte("${0}${1}example.com/owner: us\n"))
			})
			files = With(files, name, file)
		}
		return files
	}
}
