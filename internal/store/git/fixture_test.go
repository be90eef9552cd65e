// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/gittest"
)

const (
	repoName   = "blueprints"
	mainBranch = "main"
	mainRef    = headsPrefix + mainBranch
	patience   = 30 * time.Second
)

var (
	ann      = store.Identity{Name: "ann", Email: "ann@example.com"}
	approval = store.Approval{
		Author: store.Identity{Name: "bob", Email: "bob@example.com"}, ProposedBy: "ann", ApprovedBy: "bob",
	}
)

// fixture is a cache with one repository open, on a real server.
type fixture struct {
	*WithT
	t      testing.TB
	server *gitserver.Server
	bare   gittest.Repo
	config store.Config
	cache  *Cache
	repo   store.Repository
}

// newEmptyFixture has a remote without any ref. Whatever the test does to it must pass git fsck.
func newEmptyFixture(t testing.TB) *fixture {
	server := gittest.Server(t)
	f := &fixture{WithT: NewWithT(t), t: t, server: server, bare: gittest.Bare(t, server, repoName)}
	f.config = store.Config{
		ID:     store.ID{Namespace: "team", Name: repoName},
		Remote: store.Remote{URL: gittest.Create(t, server, repoName)},
		Branch: mainBranch,
	}
	f.bare.Git("config", "receive.fsckObjects", "true")
	t.Cleanup(func() { f.bare.Git("fsck", "--connectivity-only") })
	return f.withCache(Options{})
}

func newFixture(t testing.TB) *fixture {
	f := newEmptyFixture(t)
	f.bare.Pipe("commit "+mainRef+"\ncommitter A <a@example.com> 1 +0000\ndata 5\nFirst\n"+
		"M 644 inline README.md\ndata 2\nhi\n", "fast-import")
	return f
}

// withCache returns the same remote as another replica, or a restarted one, has it.
func (f *fixture) withCache(opts Options) *fixture {
	other := *f
	opts.Directory = f.t.TempDir()
	other.cache = must(NewCache(opts))(f)
	f.t.Cleanup(other.cache.Shutdown)
	return other.with(func(*store.Config) {})
}

func (f *fixture) with(edit func(*store.Config)) *fixture {
	other := *f
	edit(&other.config)
	other.repo = must(other.cache.Open(other.config))(f)
	return &other
}

func must[T any](value T, err error) func(*fixture) T {
	return func(f *fixture) T {
		f.t.Helper()
		f.Expect(err).NotTo(HaveOccurred())
		return value
	}
}

func files(text string) content.Files {
	return content.Files{kptfile: {Data: []byte("kind: Kptfile\n")}, "cm.yaml": {Data: []byte(text)}}
}

func commits(texts ...string) []store.Commit {
	all := make([]store.Commit, len(texts))
	for i, text := range texts {
		all[i] = store.Commit{Files: files(text), Subject: "Set " + text, Author: ann}
	}
	return all
}

func creation(pkg, workspace string, to store.State) store.Change {
	return store.Change{
		Key: store.Key{Package: pkg, Workspace: workspace}, Commits: commits(pkg + workspace), To: to,
		Approval: approval,
	}
}

func transition(rev store.Revision, to store.State, texts ...string) store.Change {
	return store.Change{Key: rev.Key, From: &rev, To: to, Commits: commits(texts...), Approval: approval}
}

func (f *fixture) try(change store.Change) error {
	_, err := f.repo.Apply(f.t.Context(), change)
	return err
}

func (f *fixture) apply(change store.Change) store.Revision {
	f.t.Helper()
	return must(f.repo.Apply(f.t.Context(), change))(f)
}

func (f *fixture) create(pkg, workspace string, to store.State) store.Revision {
	f.t.Helper()
	return f.apply(creation(pkg, workspace, to))
}

func (f *fixture) delete(rev store.Revision) error {
	return f.repo.Delete(f.t.Context(), rev, store.Approval{Author: ann})
}

func (f *fixture) refresh() {
	f.t.Helper()
	f.Expect(f.repo.Refresh(f.t.Context())).To(Succeed())
}

func (f *fixture) list() store.Listing {
	f.t.Helper()
	return must(f.repo.List(f.t.Context()))(f)
}

func (f *fixture) get(pkg, workspace string) store.Revision {
	f.t.Helper()
	for _, rev := range must(f.repo.Revisions(f.t.Context(), pkg))(f) {
		if rev.Workspace == workspace {
			return rev
		}
	}
	f.t.Fatalf("%s has no workspace %s", pkg, workspace)
	return store.Revision{}
}

func (f *fixture) read(rev store.Revision) content.Files {
	f.t.Helper()
	return must(f.repo.Files(f.t.Context(), rev))(f)
}

func (f *fixture) summary() (lines []string) {
	f.t.Helper()
	for _, rev := range f.list().Revisions {
		lines = append(lines, fmt.Sprintf("%s %s %d %s", rev.Package, rev.Workspace, rev.Number, rev.State))
	}
	return lines
}

// refs returns the short names of the remote's refs, beside main.
func (f *fixture) refs() (names []string) {
	for name := range f.bare.Refs() {
		if name != mainRef {
			names = append(names, short(name))
		}
	}
	return names
}

func (f *fixture) pushes() int {
	return f.server.Pushes(repoName)
}

func (f *fixture) clone() gittest.Repo {
	return gittest.Clone(f.t, f.config.Remote.URL)
}

func (f *fixture) intercept(handle func(w http.ResponseWriter, r *http.Request, next http.Handler)) {
	f.server.Intercept(repoName, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, next) })
	})
}

func (f *fixture) remote() *remote {
	return f.repo.(*repository).remote
}

func (f *fixture) awaitQueue(length int) {
	f.t.Helper()
	f.Eventually(func() int {
		f.remote().mu.Lock()
		defer f.remote().mu.Unlock()
		return len(f.remote().queue)
	}, patience, time.Millisecond).Should(Equal(length))
}

// inOneBatch runs calls so that they are queued in order, and all go into the first push.
func (f *fixture) inOneBatch(calls ...func() error) []error {
	release := make(chan struct{})
	f.server.Intercept(repoName, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-release:
				next.ServeHTTP(w, r)
			case <-r.Context().Done():
			}
		})
	})
	errs := make([]error, len(calls))
	var running sync.WaitGroup
	for i, call := range calls {
		running.Go(func() { errs[i] = call() })
		f.awaitQueue(i + 1)
	}
	close(release)
	running.Wait()
	return errs
}

func (f *fixture) applying(change store.Change) func() error {
	return func() error { return f.try(change) }
}

// refuse installs a hook that declines the updates for which a shell test holds. $1 is the ref, $3 its new value.
func (f *fixture) refuse(test string) {
	f.bare.Hook("update", "if "+test+"; then echo 'ask the release team' >&2; exit 1; fi")
}

func (f *fixture) withoutAtomic() *fixture {
	f.bare.Git("config", "receive.advertiseAtomic", "false")
	return f
}

// onBothServers runs a test on a server with atomic pushes, and on one without.
func onBothServers(t *testing.T, test func(f *fixture)) {
	t.Run("atomic", func(t *testing.T) { test(newFixture(t)) })
	t.Run("not atomic", func(t *testing.T) { test(newFixture(t).withoutAtomic()) })
}
