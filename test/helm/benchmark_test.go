// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

// BenchmarkRender times a whole render of an imported chart beside helm template. It is in this package because this
// binary holds the whole manager, so its workers take as long to start as the real ones.
func BenchmarkRender(b *testing.B) {
	renderer := render.Renderer{Runtime: builtin.New(builtin.Options{})}
	rendered := func(b *testing.B, files content.Files) content.Files {
		rendering, err := renderer.Render(b.Context(), files)
		NewWithT(b).Expect(rendering.Failure, err).To(Succeed())
		return rendering.Files
	}
	for _, dir := range append(helmtest.CorpusCharts(), greeterDir) {
		imported, err := helm.ImportChart("app", helm.Pulled{Files: helmtest.ReadDir(b, dir)},
			helm.ImportOptions{ImagePrefix: function.DefaultImagePrefix})
		NewWithT(b).Expect(err).NotTo(HaveOccurred())
		for _, from := range []struct {
			name  string
			files content.Files
		}{{"first", imported}, {"again", rendered(b, imported)}} {
			b.Run(filepath.Base(dir)+"/"+from.name, func(b *testing.B) {
				measure(b, func() { rendered(b, from.files) })
			})
		}
		b.Run(filepath.Base(dir)+"/helm", func(b *testing.B) {
			measure(b, func() {
				NewWithT(b).Expect(helmtest.Template(b, dir, "--name-template", "app", "--skip-tests",
					"--include-crds").Output()).NotTo(BeEmpty())
			})
		})
	}
}

// measure also reports processor time, subprocesses included, which other load on the machine hardly changes.
func measure(b *testing.B, work func()) {
	used := func() (total time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			NewWithT(b).Expect(syscall.Getrusage(who, &usage)).To(Succeed())
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		return total
	}
	before := used()
	for b.Loop() {
		work()
	}
	b.ReportMetric(float64((used()-before).Milliseconds())/float64(b.N), "cpu-ms/op")
}
