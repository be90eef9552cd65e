// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

func TestRepositoriesThatUpstreamWrote(t *testing.T) {
	corpus := os.Getenv("PORCH_CORPUS")
	if corpus == "" {
		t.Skip("PORCH_CORPUS is not set")
	}
	bundles, err := filepath.Glob(filepath.Join(corpus, "upstream-repos", "*.bundle"))
	NewWithT(t).Expect(bundles, err).NotTo(BeEmpty())
	for _, bundle := range bundles {
		t.Run(filepath.Base(bundle), func(t *testing.T) {
			f := newEmptyFixture(t)
			f.bare.Git("fetch", must(filepath.Abs(bundle))(f), "refs/*:refs/*")
			table := must(os.ReadFile(strings.TrimSuffix(bundle, "bundle") + "tsv"))(f)
			rows := map[string][]string{}
			for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
				directory, row, _ := strings.Cut(line, "\t")
				rows[directory] = append(rows[directory], row)
			}
			for directory, want := range rows {
				f.with(func(c *store.Config) { c.Directory = directory }).checkAgainstUpstream(want)
			}
		})
	}
}

func (f *fixture) checkAgainstUpstream(want []string) {
	revs := f.list().Revisions
	rows := make([]string, len(revs))
	highest := map[string]int{}
	for i, rev := range revs {
		rows[i] = fmt.Sprintf("%s\t%s\t%d\t%s\t%s",
			rev.Package, rev.Workspace, rev.Number, rev.State, strings.Join(f.read(rev).Paths(), ","))
		highest[rev.Package] = max(highest[rev.Package], rev.Number)
	}
	f.Expect(rows).To(ConsistOf(want))
	for pkg, number := range highest {
		published := f.apply(transition(f.create(pkg, "ours", store.Draft), store.Published))
		f.Expect(published.Number).To(Equal(number + 1))
		f.Expect(f.bare.Git("rev-parse", published.Ref)).To(Equal(f.bare.Git("rev-parse", mainBranch)))
	}
}
