// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/porch-operator/porch/internal/store"
	revisions "github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

func openStore(cacheType string) metastore.Store {
	GinkgoHelper()
	if cacheType == "DB" {
		needDatabase()
	}
	opened, err := metastore.Open(cacheType, cluster.Admin, database.Getenv)
	Expect(err).NotTo(HaveOccurred())
	if db, ok := opened.(*metastore.DB); ok {
		DeferCleanup(db.Pool().Close)
	}
	return opened
}

func newRecord(repository, rest string) *metastore.Record {
	return &metastore.Record{Key: t.Key(repository + "." + rest), Repository: repository, Details: metastore.Details{
		Created: revisions.Now(),
	}}
}

var _ = Describe("The metadata store", Ordered, ContinueOnFailure, func() {
	// The first manager would remove these records, which have no revisions.
	BeforeAll(func() { Expect(cluster.Managers[0].Stop(context.Background())).To(Succeed()) })

	DescribeTableSubtree("conforms:", func(cacheType string) {
		var records metastore.Store
		BeforeEach(func() { records = openStore(cacheType) })
		put := func(record *metastore.Record) *metastore.Record {
			GinkgoHelper()
			stored, err := records.Put(t.Ctx, record)
			Expect(err).NotTo(HaveOccurred())
			return stored
		}

		It("gives back what it was given, until it is removed", func() {
			_, owner := newOwner("owner")
			record := newRecord("repo", "net.dns.one")
			record.Metadata = metastore.Metadata{
				Labels: labels{"example.com/tier": "web"}, Annotations: labels{"note": "größer\r\n'\"\\ \x00"},
				Owners: []metav1.OwnerReference{owner}, Finalizers: []string{finalizer},
			}
			record.Task, record.Seen = new(cloneOf("repo.base.one")), &metastore.Seen{
				State: store.Published, Number: 3, Tree: "tree",
			}
			Expect(records.Get(t.Ctx, record.Key)).To(BeNil())
			stored := put(record)
			Expect(records.Get(t.Ctx, record.Key)).
				To(And(Satisfy(record.Equal), HaveField("Version", stored.Version), HaveField("Repository", "repo")))

			Expect(records.Remove(t.Ctx, stored)).To(Succeed())
			Expect(records.Get(t.Ctx, record.Key)).To(BeNil())
			Expect(records.Remove(t.Ctx, stored)).To(Succeed())
			Expect(records.Put(t.Ctx, stored)).Error().To(MatchError(metastore.ErrConflict))
		})

		It("lets one of several writers win", func() {
			first := put(newRecord("repo", "app.one"))
			Expect(records.Put(t.Ctx, newRecord("repo", "app.one"))).Error().To(MatchError(metastore.ErrConflict))
			var winners atomic.Int32
			var group sync.WaitGroup
			for i := range 8 {
				group.Go(func() {
					defer GinkgoRecover()
					changed := first.Clone()
					changed.Metadata.Labels = labels{"writer": fmt.Sprint(i)}
					if _, err := records.Put(t.Ctx, changed); err == nil {
						winners.Add(1)
					} else {
						Expect(err).To(MatchError(metastore.ErrConflict))
					}
				})
			}
			group.Wait()
			Expect(winners.Load()).To(BeEquivalentTo(1))
			Expect(records.Remove(t.Ctx, first)).To(MatchError(metastore.ErrConflict))
			Expect(records.Get(t.Ctx, first.Key)).To(HaveField("Version", BeNumerically(">", first.Version)))
		})

		It("lists in order of name, by Repository, by package and in pages", func() {
			all := []*metastore.Record{
				put(newRecord("a", "web.one")), put(newRecord("b", "app.one")), put(newRecord("b", "web.one")),
			}
			keys := func(query metastore.Query) (found []metastore.Key, token string) {
				query.Namespace = t.Namespace
				page, err := records.List(t.Ctx, query)
				Expect(err).NotTo(HaveOccurred())
				Expect(page.Version).To(BeNumerically(">=", all[2].Version))
				for _, record := range page.Records {
					found = append(found, record.Key)
				}
				return found, page.Continue
			}
			Expect(keys(metastore.Query{Repository: "b"})).To(HaveExactElements(all[1].Key, all[2].Key))
			Expect(keys(metastore.Query{Repository: "b", Package: "web"})).To(HaveExactElements(all[2].Key))
			found, token := keys(metastore.Query{Limit: 2})
			Expect(found).To(HaveExactElements(all[0].Key, all[1].Key))
			Expect(keys(metastore.Query{Limit: 2, Continue: token})).To(HaveExactElements(all[2].Key))
			Expect(records.List(t.Ctx, metastore.Query{Limit: 1, Continue: "nonsense"})).Error().
				To(MatchError(metastore.ErrInvalid))
		})

		It("replays what followed a version, in order, and goes on from there", func() {
			start := put(newRecord("repo", "before.one")).Version
			changed := put(newRecord("repo", "app.one")).Clone()
			changed.Metadata.Labels = labels{"tier": "web"}
			changed = put(changed)

			changes, namespace := make(chan metastore.Change, 100), t.Namespace
			go func(ctx context.Context, watched metastore.Store) {
				_ = watched.Watch(ctx, start, func(change metastore.Change) {
					if change.Record != nil && change.Record.Key.Namespace == namespace {
						changes <- change
					}
				})
			}(t.Ctx, records)
			Expect(records.Remove(t.Ctx, changed)).To(Succeed())
			for i, expected := range []OmegaMatcher{
				HaveField("Record.Metadata.Labels", BeEmpty()), HaveField("Version", changed.Version),
				HaveField("Removed", true),
			} {
				var change metastore.Change
				Eventually(changes).Should(Receive(&change))
				Expect(change).To(And(expected, HaveField("Record.Key", changed.Key),
					HaveField("Version", BeNumerically(">", start))), "change %d", i)
				start = change.Version
			}
		})

		It("remembers how far an import has got", func() {
			repository := t.NewRepository("repo", t.NewRemote("repo").URL)
			Expect(t.Client.Create(t.Ctx, repository)).To(Succeed())
			Expect(records.Imported(t.Ctx, t.Key("repo"))).To(BeNil())
			for _, left := range []metastore.Leftover{metastore.Failed, metastore.Skipped} {
				progress := metastore.Import{Through: revisions.Now().UTC(), Left: map[string]metastore.Leftover{
					"repo.app.one": left,
				}}
				Expect(records.SetImported(t.Ctx, t.Key("repo"), progress)).To(Succeed())
				Expect(records.Imported(t.Ctx, t.Key("repo"))).To(Equal(&progress))
			}
			Expect(t.Client.Delete(t.Ctx, repository)).To(Succeed())
		})
	},
		Entry("CR", "CR"),
		Entry("DB", "DB"),
	)

	It("expires a watch that the database has no changes for, and refuses a newer schema", func() {
		Expect(openStore("DB").Watch(t.Ctx, 1, func(metastore.Change) {})).To(MatchError(metastore.ErrExpired))
		sql("INSERT INTO porch_operator.migrations VALUES (1000)")
		defer sql("DELETE FROM porch_operator.migrations WHERE version = 1000")
		Expect(openStore("DB").Get(t.Ctx, t.Key("repo.app.one"))).Error().
			To(MatchError(ContainSubstring("is at version 1000")))
	})
})
