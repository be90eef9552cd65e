// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package hosttest gives tests a repository on a Git host: a real Gitea, or a stand-in for GitHub or GitLab on
// loopback. The stand-ins speak through those hosts' own SDK types, serve real Git, and enforce the documented rules.
package hosttest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/internal/store/host/providers"
	"github.com/porch-operator/porch/test/harness/gittest"
)

const (
	// Account is Porch's, and may write. Owner is the Person's, and may do anything.
	Account = "porch"
	Owner   = "owner"
	// PageSize is the most that any of these hosts puts on a page.
	PageSize = 3

	mainBranch = "main"
)

// The ways to merge.
const (
	ByMerge  = "merge"
	BySquash = "squash"
	ByRebase = "rebase"
)

// Person is the repository's owner, on the host's pages.
type Person interface {
	// Merge goes past any rule, and then deletes the branch.
	Merge(number int64, method string) error
	Close(number int64) error
	// Protect replaces the rules.
	Protect(rules Rules) error
	// ProposeFromFork opens a pull request from a fork's branch, which has the name of one here.
	ProposeFromFork(head, base string) error
}

// Rules protect a branch. Only the Person can push to it.
type Rules struct {
	Branch string
	// Statuses must have passed on the head.
	Statuses []string
	// Level demands a head that has all of the base.
	Level bool
	// Method, if it is set, is the only way to merge.
	Method string
	// Queue demands GitHub's merge queue. Tags keeps a push from deleting a tag. Only the stand-ins have these.
	Queue, Tags bool
}

// Repo is a private repository whose main branch has a commit.
type Repo struct {
	Person
	Provider string
	// URL and Token are for Porch.
	URL, Token string
	// Settle, unless it is nil, waits for the work that the host has queued.
	Settle func() error

	t testing.TB
	// directURL passes no interceptor, and cloneURL logs the Person in.
	directURL, cloneURL string

	mu        sync.Mutex
	intercept gittest.Wrapper
	calls     []string
}

// serve puts a host on two ports, of which Porch's is watched.
func (r *Repo) serve(handler http.Handler, path string) {
	watched := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.calls = append(r.calls, request.Method+" "+request.URL.RequestURI())
		next := handler
		if r.intercept != nil {
			next = r.intercept(handler)
		}
		r.mu.Unlock()
		next.ServeHTTP(w, request)
	}))
	direct := httptest.NewServer(handler)
	r.t.Cleanup(watched.Close)
	r.t.Cleanup(direct.Close)
	r.URL, r.directURL = watched.URL+"/"+path+".git", direct.URL+"/"+path+".git"
}

// Intercept puts a handler in front of all that Porch sends, to Git or to the API. Nil removes it.
func (r *Repo) Intercept(wrap gittest.Wrapper) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.intercept = wrap
}

// Calls returns the requests of Porch, as "METHOD /path?query", that match a regular expression.
func (r *Repo) Calls(pattern string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	wanted := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(r.calls), func(call string) bool { return !wanted.MatchString(call) })
}

// Clone makes a work tree for the Person.
func (r *Repo) Clone() gittest.Repo {
	r.t.Helper()
	return gittest.Clone(r.t, r.cloneURL)
}

// Refs lists the refs with a prefix, without it.
func (r *Repo) Refs(prefix string) (names []string) {
	r.t.Helper()
	for line := range strings.Lines(gittest.Anywhere(r.t).Git("ls-remote", "--refs", r.cloneURL)) {
		if name, ok := strings.CutPrefix(strings.Fields(line)[1], prefix); ok {
			names = append(names, name)
		}
	}
	return names
}

// API lets a test look at the host. Its calls are neither counted nor intercepted.
func (r *Repo) API() host.Host {
	r.t.Helper()
	return Connect(r.t, r.Provider, r.directURL, r.Token)
}

// Connect returns the product's client for a repository.
func Connect(t testing.TB, provider, url, token string) host.Host {
	t.Helper()
	address, err := host.Locate(url, provider, "")
	if err != nil {
		t.Fatal(err)
	}
	login := store.Credentials{Username: Account, Password: token}
	api, err := providers.New(&host.Transport{
		Address: address, Gates: &connect.Gates{},
		Credentials: func(context.Context) (store.Credentials, error) { return login, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func (r *Repo) seed() {
	work := r.Clone()
	work.Commit("Start", map[string]string{"README.md": "Packages\n"})
	work.Push("HEAD:refs/heads/" + mainBranch)
}
