// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

// restartedOn publishes by pull request, and remembers nothing. stop ends all that it has under way.
func (w *world) restartedOn(on *hosttest.Repo, limit store.PushLimit) (_ *world, stop func()) {
	cache, err := git.NewCache(git.Options{Directory: w.t.TempDir()})
	w.Expect(err).NotTo(HaveOccurred())
	login := func(context.Context) (store.Credentials, error) {
		return store.Credentials{Username: hosttest.Account, Password: on.Token}, nil
	}
	id := store.ID{Namespace: "team", Name: "repo"}
	stored, err := cache.Open(store.Config{
		ID: id, Remote: store.Remote{URL: on.URL, Credentials: login}, Branch: "main", ByPullRequest: true,
		PushLimit: limit,
	})
	w.Expect(err).NotTo(HaveOccurred())
	settings := engine.Settings{ID: id, URL: on.URL, Operator: operator}
	settings.Policy.ByPullRequest = true
	other := *w
	other.repo = engine.NewRepository(stored, host.Track(hosttest.Connect(w.t, on.Provider, on.URL, on.Token)),
		settings)
	return &other, cache.Shutdown
}

// step asks for a state as the controller does, and reports whether there is no more to do.
func (w *world) step(ctx context.Context, req engine.Request) bool {
	current, err := w.repo.Find(ctx, req.Key)
	if err != nil || current == nil {
		return false
	}
	if current.Unfinished {
		_, _ = w.engine.Finish(ctx, w.repo, *current)
		return false
	}
	if req.Current = current; current.State == store.Published {
		return true
	}
	outcome, err := w.engine.Advance(ctx, w.repo, req)
	return err == nil && outcome.Unfinished == nil && outcome.Refusal == nil && outcome.Revision.State == req.To
}

// Each case dies as one more of the writes has landed, to Git or to the API, and before its reply.
func TestACrashGivesOnePullRequestAndOneTag(t *testing.T) {
	for _, c := range []struct {
		name   string
		limit  store.PushLimit
		byHost bool
	}{
		{name: "an approval"},
		{name: "an approval, one ref at a time", limit: store.PushLimit{Refs: 1}},
		{name: "a merge on the host, one ref at a time", limit: store.PushLimit{Refs: 1}, byHost: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			for write, crashed := int32(1), true; crashed; write++ {
				crashed = w.crashAt(write, c.limit, c.byHost)
				w.Expect(crashed || write > 5).To(BeTrue())
			}
		})
	}
}

func (w *world) crashAt(write int32, limit store.PushLimit, byHost bool) (crashed bool) {
	on, note := hosttest.OnGitHub(w.t).Repo, fmt.Sprint("after write ", write)
	w.Expect(on.Protect(hosttest.Rules{Branch: "main", Statuses: []string{"porch/ready"}})).To(Succeed())
	w, stop := w.restartedOn(on, limit)
	defer func() { stop() }()
	w.draft("one", fresh(), texts{"a.txt": "a"})
	req := engine.Request{Key: keyOf("one"), Origins: w, To: store.Proposed}
	tree := w.get("one").Tree

	var writes atomic.Int32
	life, die := context.WithCancel(w.t.Context())
	defer die()
	crash := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
			writing := r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "upload-pack")
			if life.Err() == nil && writing && writes.Add(1) == write {
				next.ServeHTTP(httptest.NewRecorder(), r)
				die()
			}
			if life.Err() != nil {
				panic(http.ErrAbortHandler)
			}
			next.ServeHTTP(reply, r)
		})
	}
	on.Intercept(crash)
	reach := func(req engine.Request) {
		for tries, ctx := 0, life; ; tries++ {
			if life.Err() != nil && !crashed {
				stop()
				on.Intercept(nil)
				w, stop = w.restartedOn(on, limit)
				crashed = true
			}
			if crashed {
				ctx = w.t.Context()
			}
			if w.repo.Refresh(ctx) == nil && w.step(ctx, req) {
				return
			}
			w.Expect(tries).To(BeNumerically("<", 5), "%s: %q", note, on.Refs("refs/"))
		}
	}

	reach(req)
	approver := "bob"
	if byHost {
		w.Expect(on.Merge(1, hosttest.BySquash)).To(Succeed(), note)
		approver = "github:" + hosttest.Owner
	} else {
		req.To, req.Approval = store.Published,
			engine.Approval{By: rulebook.Actor{Name: approver, MayApprove: true}, Tree: tree}
	}
	// The second pass finds it published.
	reach(req)
	reach(req)
	w.Expect(w.get("one")).To(And(HaveField("Number", 1), HaveField("Tree", tree), HaveField("PublishedBy", approver)),
		note)
	w.Expect(on.Refs("refs/")).To(ConsistOf("heads/main", "tags/app/v1", "porch/retired/app/v1", "pull/1/head"), note)
	return crashed
}
