// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"os"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

// listen returns a function that gives the distinct keys which subscribers have heard of so far.
func (f *fixture) listen() func() map[string]bool {
	var mu sync.Mutex
	var keys []store.Key
	f.cache.Subscribe(func(_ store.ID, changed []store.Key) {
		mu.Lock()
		defer mu.Unlock()
		keys = append(keys, changed...)
	})
	return func() map[string]bool {
		mu.Lock()
		defer mu.Unlock()
		heard := map[string]bool{}
		for _, key := range keys {
			heard[key.Package+" "+key.Workspace] = true
		}
		return heard
	}
}

func TestChangesAreReportedAcrossAReset(t *testing.T) {
	for name, reset := range map[string]func(*fixture){
		"wiped unnoticed":  func(f *fixture) { f.Expect(os.RemoveAll(f.cache.root)).To(Succeed()) },
		"known as damaged": func(f *fixture) { f.remote().current.Load().disk.MarkDamaged() },
		"bloated":          func(f *fixture) { f.cache.diskSlack = 1 },
	} {
		prepare := func(t *testing.T) (*fixture, func() map[string]bool) {
			f := newFixture(t).withCache(Options{MemoryBytes: 1})
			for _, pkg := range []string{"kept", "edited", "removed"} {
				f.create(pkg, "w", store.Published)
			}
			reset(f)
			return f, f.listen()
		}
		t.Run(name+", with nothing new", func(t *testing.T) {
			f, heard := prepare(t)
			f.refresh()
			f.Expect(f.list().Revisions).To(HaveLen(6))
			f.Expect(heard()).To(BeEmpty())
		})
		t.Run(name+", with a new commit", func(t *testing.T) {
			f, heard := prepare(t)
			work := f.clone()
			work.Git("rm", "-r", "removed")
			work.Commit("Edit", map[string]string{"edited/cm.yaml": "outside", "added/Kptfile": "x"})
			work.Push(mainBranch)
			f.refresh()
			f.Expect(heard()).To(Equal(map[string]bool{"edited main": true, "removed main": true, "added main": true}))
		})
		t.Run(name+", with a rewritten branch", func(t *testing.T) {
			f, heard := prepare(t)
			work := f.clone()
			work.Commit("Only on the branch", map[string]string{"kept/notes": "x"})
			work.Push(mainBranch)
			f.refresh()
			reset(f)
			work.Git("rm", "-r", "removed")
			work.Git("commit", "--amend", "--message", "Rewritten")
			work.Push("--force", mainBranch)
			f.refresh()
			f.Expect(heard()).To(HaveKey("removed main"))
		})
	}
}

func TestBusyReadersDoNotStarveTheWriter(t *testing.T) {
	f := newFixture(t)
	f.create("a", "w", store.Published)
	const readers, writes = 8, 5
	done := make(chan struct{})
	before := f.server.Requests(repoName)
	f.Expect(together(readers+1, func(i int) (err error) {
		if i == readers {
			defer close(done)
			for j := 0; j < writes && err == nil; j++ {
				err = f.try(creation("a", tagSuffix(j+10), store.Published))
			}
			return err
		}
		for err == nil {
			select {
			case <-done:
				return nil
			default:
			}
			if err = f.repo.Refresh(t.Context()); err == nil {
				_, err = f.repo.List(t.Context())
			}
		}
		return err
	})).To(Succeed())
	// A write takes two requests. Each refresh that goes ahead of it takes one.
	f.Expect(f.server.Requests(repoName) - before).To(BeNumerically("<=", writes*10))
}
