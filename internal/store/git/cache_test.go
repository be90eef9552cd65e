// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func TestOpenRefuses(t *testing.T) {
	f := newEmptyFixture(t)
	for _, url := range []string{
		"", "/srv/a.git", "./a", "a.git", "file:///srv/a.git", "file:/srv/a.git", `C:\a`, "git://example.com/a.git",
		"ext::sh -c id", "https:/example.com/a", "https://ann:hunter2/x@example.com/a", "ann:hunter2@example.com:a.git",
		"https://example.com/a?token=hunter2", "git@example.com:-flag", "ssh://example.com",
		"https://ann:123/hunter2@example.com/a", "https://hunter2/x@example.com/a",
	} {
		_, err := f.cache.Open(store.Config{Remote: store.Remote{URL: url}, Branch: mainBranch})
		f.Expect(err).To(And(MatchError(store.ErrInvalid), Not(MatchError(ContainSubstring("hunter2")))), url)
	}
	for _, c := range [][2]string{{"", ""}, {"a b", ""}, {"drafts/x", ""}, {"proposed", ""}, {"b", "../x"}, {
		"b", "a//b",
	}, {"b", ".git"}} {
		_, err := f.cache.Open(store.Config{Remote: f.config.Remote, Branch: c[0], Directory: c[1]})
		f.Expect(err).To(MatchError(store.ErrInvalid), fmt.Sprint(c))
	}
}

func TestCacheKeepsToItsFolder(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	mine, stale := filepath.Join(dir, "mine"), filepath.Join(dir, "porch-git-cache", "1")
	g.Expect(errors.Join(os.Mkdir(mine, 0o700), os.MkdirAll(stale, 0o700))).To(Succeed())
	cache, err := NewCache(Options{Directory: dir})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(stale).NotTo(BeADirectory())
	cache.Shutdown()
	g.Expect(os.ReadDir(dir)).To(HaveLen(1))
	g.Expect(mine).To(BeADirectory())
}

func TestTenantsShareNothing(t *testing.T) {
	f := newFixture(t)
	rev := f.create("a", "w", store.Published)
	f.read(rev)

	elsewhere := f.with(func(c *store.Config) { c.Name, c.Remote.URL = "own", gittest.Create(t, f.server, "own") })
	_, err := elsewhere.repo.Files(t.Context(), rev)
	f.Expect(err).To(MatchError(store.ErrNotFound))

	f.server.Intercept(repoName, gittest.BasicAuth("ann", "secret"))
	for _, other := range []*fixture{
		f.with(func(c *store.Config) { c.Namespace = "other" }),
		f.with(func(c *store.Config) { c.Name, c.Remote.Secret = "second", "other" }),
	} {
		_, err := other.repo.Files(t.Context(), rev)
		f.Expect(err).To(MatchError(store.ErrAuth))
	}
}

func TestAnotherSecretReleasesTheOldRemote(t *testing.T) {
	f := newFixture(t)
	f.refresh()
	moved := f.with(func(c *store.Config) { c.Remote.Secret = "new" })
	f.Expect(f.repo.Refresh(t.Context())).To(MatchError(errClosed))
	moved.refresh()
	f.cache.Close(f.config.ID)
	f.Eventually(os.ReadDir, patience).WithArguments(f.cache.root).Should(BeEmpty())
}

func TestHangingServer(t *testing.T) {
	f := newFixture(t)
	rev := f.create("a", "w", store.Published)
	f.server.Intercept(repoName, gittest.Hang)
	requests := f.server.Requests(repoName)
	ctx, cancel := context.WithCancel(t.Context())
	cancelled, shutDown := make(chan error), make(chan error)
	go func() { cancelled <- f.repo.Refresh(ctx) }()
	f.Eventually(f.server.Requests, patience).WithArguments(repoName).Should(BeNumerically(">", requests))
	go func() { shutDown <- f.try(creation("b", "w", store.Draft)) }()

	f.Expect(f.list().Revisions).To(HaveLen(2))
	f.Expect(f.read(rev)).To(HaveLen(2))
	f.with(func(c *store.Config) { c.Name, c.Remote.URL = "own", gittest.Create(t, f.server, "own") }).refresh()
	cancel()
	f.Expect(<-cancelled).To(MatchError(context.Canceled))
	f.cache.Shutdown()
	f.Expect(<-shutDown).To(MatchError(errClosed))
}

func TestSilentPushTimesOut(t *testing.T) {
	f := newFixture(t)
	f.cache.timeouts.Silence = 2 * time.Second
	f = f.with(func(c *store.Config) { c.Remote.Secret = "impatient" })
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if gitserver.IsPush(r) && f.pushes() == 1 {
			next = gittest.Hang(next)
		}
		next.ServeHTTP(w, r)
	})
	f.Expect(f.create("a", "w", store.Published).Number).To(Equal(1))
}

func TestRefreshesCoalesce(t *testing.T) {
	f := newFixture(t)
	f.refresh()
	before := f.server.Requests(repoName)
	f.refresh()
	f.Expect(f.server.Requests(repoName)).To(Equal(before+1), "an idle refresh only lists")
	f.Expect(together(100, func(int) error { return f.repo.Refresh(t.Context()) })).To(Succeed())
	f.Expect(f.server.Requests(repoName)).To(BeNumerically("<", before+20))
}

func TestCutRepliesChangeNothing(t *testing.T) {
	f := newFixture(t)
	f.create("a", "w", store.Published)
	before := f.list()
	f.withCache(Options{}).create("b", "w", store.Published)
	var method atomic.Value
	var missing atomic.Int64
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		if r.Method == method.Load() {
			reply.Body.Truncate(max(0, reply.Body.Len()-int(missing.Load())))
		}
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		_, _ = reply.Body.WriteTo(w)
	})
	for _, m := range []string{http.MethodGet, http.MethodPost} {
		for _, bytes := range []int64{4, 10, 100, 1 << 20} {
			method.Store(m)
			missing.Store(bytes)
			f.Expect(f.repo.Refresh(t.Context())).NotTo(Succeed())
			f.Expect(f.list()).To(Equal(before))
		}
	}
	missing.Store(0)
	f.refresh()
	f.Expect(f.list().Revisions).To(HaveLen(4))
	f.Expect(filepath.Glob(filepath.Join(f.cache.root, "*", "pack-*"))).
		To(HaveLen(2), "small packs after the first load's commits and files become loose objects")
}

func TestDeletedWorkLeavesTheDisk(t *testing.T) {
	f := newFixture(t)
	f.cache.diskSlack = 1
	draft := f.create("a", "w", store.Draft)
	f.Expect(f.delete(draft)).To(Succeed())
	f.Expect(filepath.Glob(filepath.Join(f.cache.root, "*", draft.Commit))).To(HaveLen(1))
	f.refresh()
	f.Expect(filepath.Glob(filepath.Join(f.cache.root, "*", draft.Commit))).To(BeEmpty())
}

func TestFetch(t *testing.T) {
	f := newFixture(t)
	work := f.clone()
	commit := map[string]string{}
	for _, name := range []string{"unnamed", "own tag", "own branch", "tag", "branch"} {
		commit[name] = work.Commit(name, map[string]string{"net/dns/Kptfile": name})
	}
	work.Git("tag", "--annotate", "--message", "Release", "net/dns/a", commit["own tag"])
	work.Push("--tags", commit["own branch"]+":refs/heads/net/dns/a", commit["own branch"]+":refs/heads/net/dns/b",
		commit["tag"]+":refs/tags/b", commit["tag"]+":refs/tags/c", commit["branch"]+":refs/heads/c", "HEAD:"+mainRef)

	for _, anyCommit := range []string{"false", "true"} {
		f.bare.Git("config", "uploadpack.allowReachableSHA1InWant", anyCommit)
		for ref, name := range map[string]string{
			"a": "own tag", "net/dns/a": "own tag", "b": "own branch", "c": "tag", mainBranch: "branch",
			commit["unnamed"]: "unnamed",
		} {
			got, at, err := f.cache.Fetch(t.Context(), f.config.Remote, "/net/dns/", ref)
			f.Expect(err).NotTo(HaveOccurred())
			f.Expect(at).To(Equal(commit[name]))
			f.Expect(got[kptfile].Data).To(BeEquivalentTo(name))
		}
		for _, ref := range []string{"nothing", "", hash{1}.String()} {
			_, _, err := f.cache.Fetch(t.Context(), f.config.Remote, "net/dns", ref)
			f.Expect(err).
				To(And(MatchError(store.ErrNotFound), MatchError(ContainSubstring("cannot find git reference"))))
		}
	}
	top, _, err := f.cache.Fetch(t.Context(), f.config.Remote, "/", mainBranch)
	f.Expect(top, err).To(HaveKey("net/dns/" + kptfile))
	for _, directory := range []string{"net/ntp", "net/dns/" + kptfile} {
		_, _, err = f.cache.Fetch(t.Context(), f.config.Remote, directory, mainBranch)
		f.Expect(err).To(And(MatchError(store.ErrNotFound), MatchError(ContainSubstring(directory))))
	}
	_, _, err = f.cache.Fetch(t.Context(), f.config.Remote, "../x", mainBranch)
	f.Expect(err).To(MatchError(store.ErrInvalid))
	f.Expect(os.ReadDir(f.cache.root)).To(BeEmpty())
}
