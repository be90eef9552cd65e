// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/gittest"
)

var beRefusedByHook = And(MatchError(store.ErrRefused),
	MatchError(ContainSubstring("ask the release team")), MatchError(ContainSubstring("hook declined")))

func together(count int, call func(i int) error) error {
	errs := make([]error, count)
	var running sync.WaitGroup
	for i := range count {
		running.Go(func() { errs[i] = call(i) })
	}
	running.Wait()
	return errors.Join(errs...)
}

func (f *fixture) publishCommits() int {
	return must(strconv.Atoi(f.bare.Git("rev-list", "--count", "--merges", mainBranch)))(f)
}

func TestFiftyPublishesAtOnce(t *testing.T) {
	onBothServers(t, func(f *fixture) {
		revs := make([]store.Revision, 50)
		f.Expect(together(50, func(i int) (err error) {
			revs[i], err = f.repo.Apply(f.t.Context(),
				creation(fmt.Sprint("p", i%10), fmt.Sprint("w", i), store.Proposed))
			return err
		})).To(Succeed())
		before := f.pushes()
		f.Expect(together(50, func(i int) (err error) {
			revs[i], err = f.repo.Apply(f.t.Context(), transition(revs[i], store.Published))
			return err
		})).To(Succeed())

		f.Expect(f.pushes() - before).To(BeNumerically("<=", 12))
		f.Expect(f.refs()).To(HaveLen(50))
		f.Expect(f.publishCommits()).To(Equal(50))
		for _, rev := range revs {
			f.Expect(rev.Number).To(BeElementOf(1, 2, 3, 4, 5))
			f.Expect(f.bare.Git("show", rev.Ref+":"+rev.Package+"/cm.yaml")).To(Equal(rev.Package + rev.Workspace))
		}
		f.Expect(f.withCache(Options{}).list()).To(Equal(f.list()))
	})
}

func TestTwoCachesRace(t *testing.T) {
	onBothServers(t, func(f *fixture) {
		replicas := []*fixture{f, f.withCache(Options{})}
		f.Expect(together(10, func(i int) (err error) {
			for j := range 4 {
				err = errors.Join(err,
					replicas[i%2].try(creation(fmt.Sprint("p", j%2), fmt.Sprintf("w%d-%d", i, j), store.Published)))
			}
			return err
		})).To(Succeed())
		f.refresh()
		f.Expect(f.refs()).To(HaveLen(40))
		f.Expect(f.list().Revisions).To(HaveLen(42))
		f.Expect(f.list().Skipped).To(BeEmpty())
	})
}

func TestBusyCacheLetsAnotherIn(t *testing.T) {
	f := newFixture(t)
	other := f.withCache(Options{Attempts: 100})
	var done atomic.Bool
	f.Expect(together(9, func(i int) (err error) {
		if i == 0 {
			defer done.Store(true)
			return together(3, func(j int) error {
				return other.try(creation("quiet", fmt.Sprint("w", j), store.Published))
			})
		}
		for j := 0; !done.Load() && err == nil; j++ {
			err = f.try(creation(fmt.Sprint("busy", i), fmt.Sprint("w", j), store.Published))
		}
		return err
	})).To(Succeed())
}

func TestOneApprovalOnTwoCachesMakesOneTag(t *testing.T) {
	onBothServers(t, func(f *fixture) {
		replicas := []*fixture{f, f.withCache(Options{})}
		for round := range 5 {
			proposed := f.create("a", fmt.Sprint("w", round), store.Proposed)
			f.Expect(together(2, func(i int) error {
				if err := replicas[i].try(transition(proposed, store.Published)); !errors.Is(err, store.ErrConflict) {
					return err
				}
				return nil
			})).To(Succeed())
		}
		f.Expect(f.bare.Git("tag")).To(Equal("a/v1\na/v2\na/v3\na/v4\na/v5"))
		f.Expect(f.publishCommits()).To(Equal(5))
	})
}

// beforePushes changes the remote between the listing and the push, a number of times.
func (f *fixture) beforePushes(times int32, change func()) {
	var seen atomic.Int32
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if gitserver.IsPush(r) && seen.Add(1) <= times {
			change()
		}
		next.ServeHTTP(w, r)
	})
}

func (f *fixture) commitOutside(ref string) {
	f.bare.Git("update-ref", ref, f.bare.Git("commit-tree", "-p", ref, "-m", "Outside", ref+"^{tree}"))
}

func TestBranchMovesDuringAPublish(t *testing.T) {
	onBothServers(t, func(f *fixture) {
		f = f.withCache(Options{Attempts: 3})
		draft := f.create("a", "w", store.Draft)
		f.beforePushes(3, func() { f.commitOutside(mainRef) })
		f.Expect(f.try(transition(draft, store.Published))).To(MatchError(ContainSubstring("each of 3 attempts")))
		f.Expect(f.refs()).To(ConsistOf(draft.Ref))

		f.beforePushes(2, func() { f.commitOutside(mainRef) })
		f.apply(transition(draft, store.Published))
		f.Expect(f.bare.Git("rev-list", "--count", "--grep=Outside", mainBranch)).To(Equal("5"))
		f.Expect(f.refs()).To(ConsistOf("a/v1"))
	})
}

func TestDraftMovesDuringAPublish(t *testing.T) {
	f := newFixture(t)
	draft := f.create("a", "w", store.Draft)
	f.beforePushes(1, func() { f.commitOutside(headsPrefix + draft.Ref) })
	f.Expect(f.try(transition(draft, store.Published))).To(MatchError(store.ErrConflict))
	f.Expect(f.refs()).To(ConsistOf(draft.Ref))
}

func TestLostReplies(t *testing.T) {
	onBothServers(t, func(f *fixture) {
		f.server.Intercept(repoName, gittest.LoseReplies(1000))
		published := f.apply(transition(f.create("a", "w", store.Proposed), store.Published))
		published = f.apply(transition(published, store.Published))
		f.Expect(published.Unfinished).To(BeFalse())
		f.Expect(f.refs()).To(ConsistOf("a/v1"))
		f.Expect(f.publishCommits()).To(Equal(1))
		f.Expect(f.delete(published)).To(Succeed())
		f.Expect(f.delete(f.get("a", mainBranch))).To(Succeed())
		f.Expect(f.list().Revisions).To(BeEmpty())
	})
}

func TestEmptyReplyIsNoSuccess(t *testing.T) {
	f := newFixture(t)
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !gitserver.IsPush(r) {
			next.ServeHTTP(w, r)
		}
	})
	f.Expect(f.try(creation("a", "w", store.Published))).To(And(HaveOccurred(), Not(MatchError(store.ErrRefused))))
	f.Expect(f.pushes()).To(Equal(maxFaults))
	f.Expect(f.list().Revisions).To(BeEmpty())
}

func TestPushThatLandsLate(t *testing.T) {
	f := newFixture(t)
	proposed := f.create("a", "w", store.Proposed)
	var late atomic.Pointer[http.Request]
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if gitserver.IsPush(r) && late.Load() == nil {
			held := r.Clone(t.Context())
			held.Body = io.NopCloser(bytes.NewReader(must(io.ReadAll(r.Body))(f)))
			late.Store(held)
			http.Error(w, "gateway timeout", http.StatusGatewayTimeout)
			return
		}
		if gitserver.IsPush(r) {
			next.ServeHTTP(httptest.NewRecorder(), late.Load())
		}
		next.ServeHTTP(w, r)
	})
	f.Expect(f.apply(transition(proposed, store.Published)).Number).To(Equal(1))
	f.Expect(f.refs()).To(ConsistOf("a/v1"))
}

func TestLostReplyAndThenAFailedListing(t *testing.T) {
	f := newFixture(t)
	var down atomic.Bool
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if gitserver.IsPush(r) {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		if down.Swap(gitserver.IsPush(r)) || gitserver.IsPush(r) {
			http.Error(w, "down", http.StatusBadGateway)
			return
		}
		next.ServeHTTP(w, r)
	})
	f.Expect(f.create("a", "w", store.Published).Number).To(Equal(1))
	f.Expect(f.pushes()).To(Equal(1))
}

func TestRefusedChangeFailsAlone(t *testing.T) {
	onBothServers(t, func(f *fixture) {
		calls := make([]func() error, 7)
		for i := range calls {
			calls[i] = f.applying(transition(f.create(fmt.Sprint("p", i), "w", store.Proposed), store.Published))
		}
		f.refuse("[ $1 = refs/tags/p3/v1 ]")
		f.Expect(f.inOneBatch(calls...)).
			To(HaveExactElements(Succeed(), Succeed(), Succeed(), beRefusedByHook, Succeed(), Succeed(), Succeed()))
		f.Expect(f.refs()).To(ConsistOf("p0/v1", "p1/v1", "p2/v1", "proposed/p3/w", "p4/v1", "p5/v1", "p6/v1"))
		f.Expect(calls[3]()).To(beRefusedByHook)

		f.refuse("false")
		f.Expect(calls[3]()).To(Succeed())
		f.Expect(f.publishCommits()).To(Equal(7))
		f.Expect(f.list().Revisions).NotTo(ContainElement(HaveField("Unfinished", true)))
	})
}

func TestProtectedBranch(t *testing.T) {
	onBothServers(t, func(f *fixture) {
		proposed := f.create("a", "w", store.Proposed)
		f.refuse("[ $1 = " + mainRef + " ]")
		f.Expect(f.inOneBatch(f.applying(transition(proposed, store.Published)),
			f.applying(creation("b", "w", store.Draft)))).
			To(HaveExactElements(beRefusedByHook, Succeed()))
		f.Expect(f.refs()).To(ConsistOf(proposed.Ref, "drafts/b/w"))
		f.Expect(f.bare.Git("rev-parse", "drafts/b/w^")).To(Equal(f.bare.Git("rev-parse", mainBranch)))
	})
}

func TestVerdictsThatRestOnARefusedChange(t *testing.T) {
	f := newFixture(t)
	draft := f.create("a", "w", store.Draft)
	f.refuse("[ $1 = refs/heads/proposed/a/w ]")
	f.Expect(f.inOneBatch(
		f.applying(transition(draft, store.Proposed)), f.applying(transition(draft, store.Draft, "edit")),
	)).To(HaveExactElements(Or(beRefusedByHook, MatchError(store.ErrConflict)), Succeed()))
	f.Expect(f.read(f.get("a", "w"))).To(Equal(files("edit")))
}

func TestChangesThatMeetInABatch(t *testing.T) {
	f := newFixture(t)
	draft, old := f.create("a", "w", store.Draft), f.create("b", "old", store.Published)
	doomed := f.create("c", "w", store.Draft)
	f.Expect(f.inOneBatch(
		f.applying(transition(draft, store.Draft, "first")),
		f.applying(transition(draft, store.Draft, "second")),
		func() error { return f.delete(old) },
		f.applying(creation("b", "new", store.Published)),
		func() error { return f.delete(doomed) },
		f.applying(creation("c", "w", store.Draft)),
	)).To(HaveExactElements(Succeed(), MatchError(store.ErrConflict), Succeed(), Succeed(), Succeed(), Succeed()))
	f.Expect(f.read(f.get("a", "w"))).To(Equal(files("first")))
	f.Expect(f.get("b", "new").Ref).To(Equal("b/v2"))
	f.Expect(f.get("c", "w").State).To(Equal(store.Draft))
}

func TestCancelledChangeIsNotPushed(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	f.beforeListing(cancel)
	_, err := f.repo.Apply(ctx, creation("late", "w", store.Draft))
	f.Expect(err).To(MatchError(context.Canceled))
	f.create("other", "w", store.Draft)
	f.Expect(f.refs()).To(ConsistOf("drafts/other/w"))
}

func (f *fixture) beforeListing(do func()) {
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		do()
		next.ServeHTTP(w, r)
	})
}

func TestBatchesAreBounded(t *testing.T) {
	f := newFixture(t)
	calls := make([]func() error, maxBatchChanges+1)
	for i := range calls {
		calls[i] = f.applying(creation("a", fmt.Sprint("w", i), store.Draft))
	}
	f.Expect(errors.Join(f.inOneBatch(calls...)...)).To(Succeed())
	f.Expect(f.pushes()).To(Equal(2))
}

func TestRefusedDeletesWithoutAtomic(t *testing.T) {
	f := newFixture(t).withoutAtomic()
	draft, proposed := f.create("a", "w", store.Draft), f.create("b", "w", store.Proposed)
	f.refuse("[ $3 = " + hash{}.String() + " -a $1 != refs/heads/drafts/b/w ]")

	published := f.apply(transition(draft, store.Published))
	f.Expect(published.Unfinished).To(BeTrue())
	f.Expect(f.try(transition(published, store.Published))).To(beRefusedByHook)
	f.Expect(f.try(transition(proposed, store.Draft, "edit"))).To(beRefusedByHook)
	f.Expect(f.refs()).To(ConsistOf("a/v1", draft.Ref, proposed.Ref))

	f.refuse("false")
	f.Expect(f.apply(transition(published, store.Published)).Unfinished).To(BeFalse())
	f.Expect(f.refs()).To(ConsistOf("a/v1", proposed.Ref))
}

func TestRetriedCreationWithoutAtomicMakesOnePublishCommit(t *testing.T) {
	f := newFixture(t).withoutAtomic()
	f.refuse("[ $1 = refs/tags/a/v1 ]")
	f.Expect(f.try(creation("a", "w", store.Published))).To(beRefusedByHook)
	f.refuse("false")
	f.create("a", "w", store.Published)
	f.Expect(f.publishCommits()).To(Equal(1))
}

func TestServerThatOnlyClaimsToBeAtomic(t *testing.T) {
	for name, c := range map[string]struct {
		refused string
		to      store.State
	}{
		"the new branch is refused": {"refs/heads/proposed/a/w", store.Proposed},
		"the tag is refused":        {"refs/tags/a/v1", store.Published},
		"main is refused":           {mainRef, store.Published},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			draft := f.create("a", "w", store.Draft)
			f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				body := must(io.ReadAll(r.Body))(f)
				r.Body = io.NopCloser(bytes.NewReader(bytes.Replace(body, []byte(" atomic"), []byte("       "), 1)))
				next.ServeHTTP(w, r)
			})
			f.refuse("[ $1 = " + c.refused + " ]")
			f.Expect(f.try(transition(draft, c.to))).To(beRefusedByHook)
			f.Expect(f.refs()).To(ConsistOf(draft.Ref))
			f.Expect(f.get("a", "w")).To(Equal(draft))
			f.Expect(f.publishCommits()).To(BeNumerically("<=", 1))
		})
	}
}
