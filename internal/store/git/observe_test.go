// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func TestObserver(t *testing.T) {
	var mu sync.Mutex
	var lines []string
	outside := newFixture(t)
	f := outside.withCache(Options{Observer: func(e Exchange) {
		mu.Lock()
		defer mu.Unlock()
		lines = append(lines, fmt.Sprint(e.Operation, " ", e.Outcome, " ", len(e.Callers)))
		if e.URL != outside.config.Remote.URL || e.Duration <= 0 || (e.Err == nil) != (e.Outcome == OutcomeSuccess) {
			t.Errorf("observed %+v", e)
		}
	}}).with(func(c *store.Config) { c.Remote.URL = strings.Replace(c.Remote.URL, "//", "//ann:hunter2@", 1) })
	observed := func() (got []string) {
		mu.Lock()
		defer mu.Unlock()
		got, lines = lines, nil
		return got
	}

	f.refresh()
	f.Expect(f.inOneBatch(f.applying(creation("a", "w", store.Published)),
		f.applying(creation("b", "w", store.Draft)))).
		To(HaveEach(Succeed()))
	_, _, err := f.cache.Fetch(t.Context(), f.config.Remote, "a", "v1")
	f.Expect(observed(), err).To(Equal([]string{"fetch success 0", "push success 2", "clone success 1"}))

	var once sync.Once
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if gitserver.IsPush(r) {
			once.Do(func() { f.bare.Git("update-ref", mainRef, mainRef+"~") })
		}
		next.ServeHTTP(w, r)
	})
	f.create("c", "w", store.Published)
	f.Expect(observed()).To(Equal([]string{"fetch success 0", "push conflict 1", "push success 1"}))

	f.refuse("true")
	f.Expect(f.try(creation("d", "w", store.Draft))).To(MatchError(store.ErrRefused))
	f.Expect(observed()).To(And(ContainElement("push refused 1"), Not(ContainElement("push conflict 1"))))

	f.server.Intercept(repoName, gittest.Bearer("token"))
	f.Expect(f.try(creation("d", "w", store.Draft))).To(MatchError(store.ErrAuth))
	f.Expect(observed()).To(Equal([]string{"push unauthenticated 1"}))
}

func TestUsage(t *testing.T) {
	const size = 100 << 10
	f := newFixture(t)
	f.Expect(f.cache.Usage()).To(Equal(Usage{Remotes: 1}))
	f.read(f.apply(store.Change{
		Key: store.Key{Package: "a", Workspace: "w"}, Commits: commits(strings.Repeat("x", size)), To: store.Draft,
	}))
	usage := f.cache.Usage()
	f.Expect([]int64{usage.DiskBytes, usage.MemoryBytes}).To(HaveEach(BeNumerically("~", size*3/2, size/2)))
	f.cache.Close(f.config.ID)
	f.Expect(f.cache.Usage()).To(And(HaveField("Remotes", 0), HaveField("DiskBytes", BeZero())))
}
