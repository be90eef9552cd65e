// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore_test

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// pagedStore lists fixed records, and reports what is sent to it.
type pagedStore struct {
	metastore.Store
	records []*metastore.Record
	changes chan metastore.Change
}

func (s pagedStore) List(_ context.Context, query metastore.Query) (metastore.Page, error) {
	from, _ := strconv.Atoi(query.Continue)
	to := min(from+int(query.Limit), len(s.records))
	page := metastore.Page{Version: 1, Records: s.records[from:to]}
	if to < len(s.records) {
		page.Continue = strconv.Itoa(to)
	}
	return page, nil
}

func (s pagedStore) Watch(ctx context.Context, _ metastore.Version, report func(metastore.Change)) error {
	for {
		select {
		case change := <-s.changes:
			report(change)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func TestAShardsMirrorHoldsOnlyItsOwnAndAnswersForAll(t *testing.T) {
	const each = 400
	key := func(name string) metastore.Key { return metastore.Key{Namespace: "team", Name: name} }
	record := func(repository string, i int) *metastore.Record {
		return &metastore.Record{Key: key(fmt.Sprintf("%s.p%d.one", repository, i)), Repository: repository}
	}
	synctest.Test(t, func(t *testing.T) {
		g, store := NewWithT(t), pagedStore{changes: make(chan metastore.Change)}
		for i := range each {
			store.records = append(store.records, record("a", i), record("b", i))
		}
		clone := store.records[2*each-1]
		clone.Key = key("b.clone.one")
		clone.Task = &porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeClone, Clone: &porchv1alpha1.CloneTask{
			Upstream: porchv1alpha1.UpstreamPackage{UpstreamRef: &porchv1alpha1.PackageRevisionRef{Name: "a.p0.one"}},
		}}
		var owned atomic.Value
		owned.Store(key("a"))
		mirror := metastore.NewMirror(store)
		mirror.HoldOnly(func(repository metastore.Key) bool { return repository == owned.Load() })
		go func() { _ = mirror.Start(t.Context()) }()
		held := func(version metastore.Version) []int {
			g.Expect(mirror.Await(t.Context(), version)).To(Succeed())
			return []int{len(mirror.Repository(key("a"))), len(mirror.Repository(key("b")))}
		}

		store.changes <- metastore.Change{Version: 2, Record: record("a", each)}
		store.changes <- metastore.Change{Version: 3, Record: record("b", each)}
		g.Expect(held(3)).To(Equal([]int{each + 1, 0}))
		g.Expect(mirror.Dependents(t.Context(), key("a.p0.one"))).To(ConsistOf(clone))
		g.Expect(mirror.PackageInAnyShard(t.Context(), key("b"), "clone")).To(ConsistOf(clone))

		owned.Store(key("b"))
		mirror.Recheck(key("a"))
		g.Expect(held(3)).To(Equal([]int{0, 0}))
		mirror.Recheck(key("b"))
		g.Expect(held(1)).To(Equal([]int{0, each}))
	})
}
