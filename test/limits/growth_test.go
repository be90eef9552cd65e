// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package limits_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

// dimensions each grow one thing that has a limit. prepare returns the work to measure.
var dimensions = []struct {
	name    string
	usual   int
	prepare func(b *testing.B, size int) func()
}{
	{"KiB", 1000, rendering(func(size int) files {
		return widgets(100, strings.Repeat("\n- name: a field of the usual length\n"+
			"  value: one that pads it to 100 bytes, with its keys and dash", size/10))
	})},
	{"files", 500, rendering(func(size int) files { return widgets(size, "{}") })},
	{"values", 10_000, rendering(func(size int) files { return withSpec(list(size, "1")) })},
	{"levels", 20, rendering(func(size int) files { return widgets(100, nested(size)) })},
	{"aliases", 1000, rendering(func(size int) files { return withSpec(aliases(size)) })},
	{"subpackages", 6, rendering(subpackages)},
	{"setters", 500, rendering(pattern)},
	{"outputs", 500, rendering(func(size int) files { return generating(size, `{"replicas": 1}`) })},
	{"tags", 500, fetching},
}

// BenchmarkGrowth reports the cost at the usual size, and how many times that it is at ten times the size.
func BenchmarkGrowth(b *testing.B) {
	for _, d := range dimensions {
		b.Run(fmt.Sprintf("%s=%d", d.name, d.usual), func(b *testing.B) {
			small, large := d.prepare(b, d.usual), d.prepare(b, 10*d.usual)
			var usual, tenfold cost
			for b.Loop() {
				usual.add(small)
				tenfold.add(large)
			}
			b.ReportMetric(float64(usual.time)/float64(b.N), "cpu-ns/op")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(usual.bytes)/float64(b.N), "alloc-B/op")
			b.ReportMetric(float64(tenfold.time)/float64(usual.time), "x-cpu")
			b.ReportMetric(float64(tenfold.bytes)/float64(usual.bytes), "x-alloc")
		})
	}
}

type cost struct {
	time  time.Duration
	bytes uint64
}

func (c *cost) add(work func()) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	began := cpuTime()
	work()
	c.time += cpuTime() - began
	runtime.ReadMemStats(&after)
	c.bytes += after.TotalAlloc - before.TotalAlloc
}

// cpuTime includes the workers and the Git server. Unlike the clock, it leaves out what else the machine does.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // It fails only for bad arguments.
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

func rendering(pkg func(size int) files) func(*testing.B, int) func() {
	return func(b *testing.B, size int) func() {
		input, renderer := content.Files{}, render.Renderer{Runtime: builtin.New(builtin.Options{})}
		for name, text := range pkg(size) {
			input[name] = content.File{Data: []byte(text)}
		}
		return func() {
			result, err := renderer.Render(b.Context(), input)
			NewWithT(b).Expect(result.Failure, err).NotTo(HaveOccurred())
		}
	}
}

// fetching loads a repository that has a commit and a tag for each of 100 packages in turn.
func fetching(b *testing.B, tags int) func() {
	g, server := NewWithT(b), gittest.Server(b)
	config := store.Config{Remote: store.Remote{URL: gittest.Create(b, server, "repo")}, Branch: "main"}
	var history strings.Builder
	for i := range tags {
		fmt.Fprintf(&history, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n"+
			"M 644 inline p%d/Kptfile\ndata <<END\n%s# %[1]d\nEND\nreset refs/tags/p%[2]d/v%[4]d\n"+
			"from refs/heads/main\n", i, i%100, kptfile(""), i/100+1)
	}
	bare := gittest.Bare(b, server, "repo")
	bare.Pipe(history.String(), "fast-import", "--quiet")
	bare.Git("gc", "--quiet")
	dir := b.TempDir()
	return func() {
		cache, err := git.NewCache(git.Options{Directory: dir})
		g.Expect(err).NotTo(HaveOccurred())
		defer cache.Shutdown()
		repo, err := cache.Open(config)
		g.Expect(err).NotTo(HaveOccurred())
		listing, err := repo.List(b.Context())
		g.Expect(listing.Revisions, err).To(HaveLen(tags + 100))
	}
}
