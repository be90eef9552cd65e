// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func (f *fixture) withToken(namespace string, token func() string) *fixture {
	return f.with(func(c *store.Config) {
		c.Namespace, c.Remote.Secret = namespace, "token"
		c.Remote.Credentials = func(context.Context) (store.Credentials, error) {
			return store.Credentials{BearerToken: token()}, nil
		}
	})
}

// acceptTokens lets the token "write" do anything, and the token "read" only fetch.
func (f *fixture) acceptTokens() {
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case r.Header.Get("Authorization") != "Bearer read":
			gittest.Bearer("write")(next).ServeHTTP(w, r)
		case gitserver.IsPush(r):
			http.Error(w, "this token cannot push", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func TestRotatedCredentialsApplyAtOnce(t *testing.T) {
	var token atomic.Value
	f := newFixture(t).withToken("team", func() string { return token.Load().(string) })
	f.acceptTokens()

	token.Store("expired")
	f.Expect(f.repo.Refresh(t.Context())).To(And(MatchError(store.ErrAuth), MatchError(ContainSubstring("401"))))
	token.Store("read")
	f.refresh()
	f.Expect(f.try(creation("a", "w", store.Draft))).
		To(And(MatchError(store.ErrAuth), MatchError(ContainSubstring("this token cannot push"))))
	token.Store("write")
	f.create("a", "w", store.Draft)

	token.Store("expired")
	f.Expect(f.repo.Refresh(t.Context())).To(MatchError(store.ErrAuth))
	f.Expect(f.summary()).To(ConsistOf("a w 0 Draft"))
}

func TestOneURLInTwoNamespacesWithTheirOwnCredentials(t *testing.T) {
	f := newFixture(t)
	f.acceptTokens()
	authors, viewers := f.withToken("authors", func() string { return "write" }), f.withToken("viewers", func() string {
		return "read"
	})
	authors.create("a", "w", store.Draft)
	f.Expect(viewers.summary()).To(ConsistOf("a w 0 Draft"))
	f.Expect(viewers.try(creation("b", "w", store.Draft))).To(MatchError(store.ErrAuth))
	authors.create("b", "w", store.Draft)
}

func TestCredentialsInTheURLReachNoErrorAndNoCommit(t *testing.T) {
	f := newFixture(t)
	f.server.Intercept(repoName, gittest.BasicAuth("robot", "hunter2/@"))
	typed := f.with(func(c *store.Config) {
		c.Remote.URL = strings.Replace(c.Remote.URL, "//", "//robot:hunter2%2F%40@", 1)
	})
	typed.create("a", "w", store.Published)
	f.Expect(f.bare.Git("log", "--all", "--patch", "--format=raw")).NotTo(ContainSubstring("hunter2"))

	f.bare.Hook("update", "echo 'no access for hunter2/@' >&2; exit 1")
	refusal := typed.try(creation("b", "w", store.Draft))
	f.Expect(refusal).To(MatchError(ContainSubstring("no access for ***")))
	f.server.Intercept(repoName, func(http.Handler) http.Handler {
		return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	})
	_, _, err := f.cache.Fetch(t.Context(), typed.config.Remote, "a", "v1")
	errs := []error{refusal, err, typed.repo.Refresh(t.Context()), typed.try(creation("b", "w", store.Draft))}
	f.Expect(errs).
		To(HaveEach(MatchError(And(ContainSubstring(f.config.Remote.URL), Not(ContainSubstring("hunter2"))))))
}

func TestAnyChangeWorksFirstAfterARestart(t *testing.T) {
	f := newFixture(t)
	// The package is named like its repository.
	rev := f.withCache(Options{}).create(repoName, "w", store.Draft)
	rev = f.withCache(Options{}).apply(transition(rev, store.Draft, "edited"))
	for _, to := range []store.State{
		store.Proposed, store.Draft, store.Proposed, store.Published, store.DeletionProposed, store.Published,
		store.DeletionProposed,
	} {
		rev = f.withCache(Options{}).apply(transition(rev, to))
		f.Expect(rev.State).To(Equal(to))
	}
	f.Expect(f.refs()).To(ConsistOf("blueprints/v1", "deletionProposed/blueprints/v1"))
	f.Expect(f.withCache(Options{}).read(rev)).To(Equal(files("edited")))
	f.Expect(f.withCache(Options{}).delete(rev)).To(Succeed())
	f.Expect(f.refs()).To(BeEmpty())
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

func TestEightMegabytePackage(t *testing.T) {
	f := newFixture(t)
	change := creation("a", "w", store.Draft)
	want := change.Commits[0].Files
	want["chart.tgz"] = content.File{Data: noise(8 << 20)}
	change = transition(f.apply(change), store.Published, "edited")
	want["cm.yaml"], change.Commits[0].Files = content.File{Data: []byte("edited")}, want
	f.Expect(f.withCache(Options{}).read(f.apply(change)).Equal(want)).To(BeTrue())
	fetched, _, err := f.cache.Fetch(t.Context(), f.config.Remote, "a", "v1")
	f.Expect(fetched.Equal(want), err).To(BeTrue())
}

func TestFetchIsBounded(t *testing.T) {
	f := newFixture(t)
	work := f.clone()
	old := work.Commit("Add", map[string]string{"a/Kptfile": "old", "big.bin": string(noise(200 << 10))})
	work.Git("rm", "big.bin")
	for i := range 5 {
		work.Commit("Edit", map[string]string{"a/Kptfile": fmt.Sprint(i)})
	}
	work.Push(mainBranch)
	for name, limit := range map[string]packLimit{"102400 bytes": {100 << 10, 1000}, "10 objects": {1 << 20, 10}} {
		f.cache.clones.limit = limit
		for _, anyCommit := range []string{"false", "true"} {
			f.bare.Git("config", "uploadpack.allowReachableSHA1InWant", anyCommit)
			_, _, err := f.cache.Fetch(t.Context(), f.config.Remote, "a", mainBranch)
			f.Expect(err).NotTo(HaveOccurred(), "a branch needs no history")
			_, _, err = f.cache.Fetch(t.Context(), f.config.Remote, "a", strings.Repeat("1", len(old)))
			f.Expect(err).To(And(MatchError(content.ErrTooLarge), MatchError(ContainSubstring(name))))
			f.Expect(os.ReadDir(f.cache.root)).To(BeEmpty())
		}
	}
}

func TestRegisteredRepositoryIsBounded(t *testing.T) {
	f := newFixture(t)
	work := f.clone()
	work.Commit("Add", map[string]string{"a/Kptfile": "a", "big.bin": string(noise(200 << 10))})
	work.Push(mainBranch)
	for flag, options := range map[string]Options{"max-fetch-bytes": {MaxFetchBytes: 100 << 10}, "max-fetch-objects": {
		MaxFetchObjects: 7,
	}} {
		f := f.withCache(options)
		f.Expect(f.repo.Refresh(t.Context())).To(And(MatchError(store.ErrInvalid), MatchError(ContainSubstring(flag))))
		f.Expect(os.ReadDir(f.cache.root)).To(BeEmpty())
	}
	f.withCache(Options{MaxFetchBytes: 210 << 10, MaxFetchObjects: 8}).refresh()
}

func TestSlowClonesHoldUpNoRepository(t *testing.T) {
	f := newFixture(t).withCache(Options{MaxConcurrentFetches: 1})
	slow := store.Remote{URL: gittest.Create(t, f.server, "slow")}
	gittest.Bare(t, f.server, "slow").Git("fetch", f.bare.Dir, mainRef+":"+mainRef)
	downloading, release := make(chan struct{}), make(chan struct{})
	f.server.Intercept("slow", func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				close(downloading)
				<-release
			}
			next.ServeHTTP(w, r)
		})
	})
	cloned := make(chan error, 1)
	go func() {
		_, _, err := f.cache.Fetch(t.Context(), slow, "a", mainBranch)
		cloned <- err
	}()
	<-downloading
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	err := f.repo.Refresh(ctx)
	close(release)
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(<-cloned).To(MatchError(store.ErrNotFound))
}
