// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/kpt/kptfile"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestCorpusRender(t *testing.T) {
	for _, group := range []string{"render", "functions"} {
		cases, err := filepath.Glob(Corpus(t, group+"/*/input"))
		NewWithT(t).Expect(cases, err).NotTo(BeEmpty())
		for _, input := range cases {
			dir := filepath.Dir(input)
			t.Run(group+"/"+filepath.Base(dir), func(t *testing.T) {
				g := NewWithT(t)
				files := ReadDir(g, input)
				rendering := Render(g, Renderer, files)
				if _, err := os.Stat(filepath.Join(dir, "must-fail")); err == nil {
					g.Expect(rendering.Failure).To(HaveOccurred())
					g.Expect(kptfile.SameButStatus(files, rendering.Files)).To(BeTrue())
					t.Log(rendering.Failure)
					return
				}
				g.Expect(rendering.Failure).NotTo(HaveOccurred())
				g.Expect(ParsedYAML(g, rendering.Files)).
					To(BeComparableTo(ParsedYAML(g, ReadDir(g, filepath.Join(dir, "expected")))))
			})
		}
	}
}
