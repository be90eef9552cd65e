// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

const monorepoPackages, monorepoVersions = 5, 3

// seedMonorepo makes 214 MiB in 20,000 commits and 300 other branches, of which a checkout has 17 MiB. The packages
// are in deploy/, and are tagged with git along the way.
func seedMonorepo(t *harness.Tenant) harness.Remote {
	const commits, branches, sources, sourceBytes, branchBytes = 20_000, 300, 2_000, 8_850, 150_000
	var stream strings.Builder
	random := rand.NewChaCha8([32]byte{})
	file := func(path, text string) {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(text), text)
	}
	noise := func(size int) string {
		data := make([]byte, size)
		_, _ = random.Read(data)
		return string(data)
	}
	commit := func(ref string, mark int) {
		subject := fmt.Sprintf("Change %d: %x", mark, noise(16))
		fmt.Fprintf(&stream, "commit %s\nmark :%d\ncommitter Seed <seed@example.com> %d +0000\ndata %d\n%s\n",
			ref, mark, 1_700_000_000+mark, len(subject), subject)
	}
	const between = commits / (monorepoPackages * monorepoVersions)
	for i := 1; i <= commits; i++ {
		commit("refs/heads/main", i)
		file(fmt.Sprintf("src/service-%d/file-%d", i%50, i%sources), noise(sourceBytes))
		if release := i/between - 1; i%between == 0 {
			pkg, version := fmt.Sprint("app-", release%monorepoPackages), release/monorepoPackages+1
			for path, text := range packageFiles(pkg, version) {
				file("deploy/"+pkg+"/"+path, text)
			}
			fmt.Fprintf(&stream, "reset refs/tags/deploy/%s/v%d\nfrom :%d\n\n", pkg, version, i)
		}
	}
	for i := 1; i <= branches; i++ {
		commit(fmt.Sprint("refs/heads/feature-", i), commits+i)
		fmt.Fprintf(&stream, "from :%d\n", i*commits/branches)
		file("src/feature", noise(branchBytes))
	}
	remote := t.NewRemote("monorepo")
	remote.Pipe(stream.String(), "fast-import", "--quiet")
	remote.Git("repack", "-adq", "--write-bitmap-index", "--window=0")
	remote.Git("pack-refs", "--all")
	return remote
}

// link counts what a Git server sends, and can make it a distant one.
type link struct {
	sent atomic.Int64
	slow atomic.Bool
}

const linkDelay, linkBytesPerSecond = 20 * time.Millisecond, 100_000_000 / 8

type linkWriter struct {
	http.ResponseWriter
	*link
}

func (w linkWriter) Write(data []byte) (int, error) {
	if w.sent.Add(int64(len(data))); w.slow.Load() {
		time.Sleep(time.Duration(len(data)) * time.Second / linkBytesPerSecond)
	}
	return w.ResponseWriter.Write(data)
}

func (l *link) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.slow.Load() {
			time.Sleep(linkDelay)
		}
		next.ServeHTTP(linkWriter{w, l}, r)
	})
}

var _ = It("A monorepo", Label("monorepo"), func() {
	admin := newTenant()
	remote, wire := seedMonorepo(admin), &link{}
	remote.Intercept(wire.wrap)
	for _, host := range []struct {
		name          string
		slow, filters bool
	}{{"on loopback", false, true}, {"at 100 Mbit/s and 20 ms", true, true}, {"without filters", false, false}} {
		remote.Git("config", "uploadpack.allowFilter", fmt.Sprint(host.filters))
		wire.slow.Store(host.slow)
		t, into := admin.Cluster.NewTenant(), GinkgoT().TempDir()
		tr := track(t)
		awaitQuiet()
		clone := timed(func() {
			gittest.Anywhere(GinkgoTB()).Git("clone", "--quiet", "--depth=1", "--single-branch", remote.URL, into)
		})
		cloned := wire.sent.Swap(0)
		took := timed(func() {
			Expect(t.Client.Create(t.Ctx, t.NewRepository("monorepo", remote.URL, func(r *configv1alpha1.Repository) {
				r.Spec.Git.Directory = "deploy"
			}))).To(Succeed())
			tr.reachCount(monorepoPackages * (monorepoVersions + 1))
		})
		fetched := wire.sent.Swap(0)
		report("Monorepo "+host.name+": until all are Ready", times(1), ratio(took, clone),
			"%.2f s, %.2f x the %.2f s of git clone --depth 1", took.Seconds(), ratio(took, clone), clone.Seconds())
		report("Monorepo "+host.name+": download", times(1), ratio(fetched, cloned),
			"%.1f MiB, %.2f x its %.1f MiB", ratio(fetched, 1<<20), ratio(fetched, cloned), ratio(cloned, 1<<20))
	}
})
