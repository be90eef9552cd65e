// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore_test

import (
	"context"
	"errors"
	"maps"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// The conformance suite of both stores is in test/compat, which has a cluster and a database.

func TestOpenReadsUpstreamsVariables(t *testing.T) {
	open := func(cacheType string, changes map[string]string) (metastore.Store, error) {
		variables := map[string]string{
			"DB_HOST": "127.0.0.1", "DB_NAME": "porch", "DB_USER": "porch", "DB_PASSWORD": "p@ss/word'",
		}
		maps.Copy(variables, changes)
		return metastore.Open(cacheType, nil, func(name string) string { return variables[name] })
	}
	g := NewWithT(t)
	store, err := open("db", map[string]string{
		"DB_USER": "porch\r\n", "DB_PORT": "6432\n", "DB_MAX_CONNECTIONS": "300", "DB_SSL_MODE": "require",
	})
	g.Expect(err).NotTo(HaveOccurred())
	pool := store.(*metastore.DB).Pool()
	defer pool.Close()
	g.Expect(pool.Config().MaxConns).To(BeEquivalentTo(300))
	g.Expect(pool.Config().ConnConfig.Config).To(And(
		HaveField("User", "porch"), HaveField("Password", "p@ss/word'"), HaveField("Port",
			BeEquivalentTo(6432)), HaveField("TLSConfig", Not(BeNil()))))

	byDefault, err := open("db", nil)
	g.Expect(err).NotTo(HaveOccurred())
	defer byDefault.(*metastore.DB).Pool().Close()
	g.Expect(byDefault.(*metastore.DB).Pool().Config().ConnConfig.TLSConfig).NotTo(BeNil(), "TLS is tried first")

	for name, value := range map[string]string{"DB_HOST": "", "DB_DRIVER": "mysql", "DB_MAX_CONNECTIONS": "0",
		"DB_MAX_CONN_LIFETIME": "3", "DB_PORT": "many", "DB_SSL_MODE": "yes"} {
		g.Expect(open("DB", map[string]string{name: value})).Error().
			To(MatchError(And(ContainSubstring("DB_"), Not(ContainSubstring("p@ss")))), name)
	}
	g.Expect(open("etcd", nil)).Error().To(MatchError(ContainSubstring("must be CR or DB")))
}

func TestMergeKeepsBothSidesChanges(t *testing.T) {
	metadata := func(labels map[string]string, finalizers ...string) metastore.Metadata {
		return metastore.Metadata{Labels: labels, Finalizers: finalizers}
	}
	base := metadata(map[string]string{"a": "1", "b": "1", "c": "1", "d": "1"}, "one", "two")
	ours := metadata(map[string]string{"a": "ours", "c": "1", "d": "1", "e": "ours"}, "two", "ours")
	theirs := metadata(map[string]string{"a": "1", "b": "1", "c": "theirs"}, "one", "theirs")
	merged := ours.Merge(base, theirs)
	NewWithT(t).Expect(merged).
		To(Satisfy(metadata(map[string]string{"a": "ours", "c": "theirs", "e": "ours"}, "ours", "theirs").Equal))
	NewWithT(t).Expect(merged.Merge(base, theirs)).To(Satisfy(merged.Equal))
}

// busyStore has one record, which changes many times.
type busyStore struct {
	metastore.Store
	last metastore.Version
}

func (busyStore) List(context.Context, metastore.Query) (metastore.Page, error) {
	return metastore.Page{Version: 1}, nil
}

func (s busyStore) Watch(ctx context.Context, after metastore.Version, report func(metastore.Change)) error {
	for version := after + 1; version <= s.last; version++ {
		report(metastore.Change{
			Version: version, Record: &metastore.Record{Key: metastore.Key{Name: "repo.app.one"}, Version: version},
		})
	}
	<-ctx.Done()
	return nil
}

func TestMirrorReplaysWithoutGapsOrExpires(t *testing.T) {
	const last = 5000
	g, mirror := NewWithT(t), metastore.NewMirror(busyStore{last: last})
	go func() { _ = mirror.Start(t.Context()) }()
	g.Eventually(mirror.Await, "1m").WithArguments(t.Context(), metastore.Version(last)).Should(Succeed())

	replayable := 0
	for after := metastore.Version(1); after < last; after++ {
		feed, err := mirror.Since(after)
		if errors.Is(err, metastore.ErrExpired) && replayable == 0 {
			continue
		}
		if err != nil || len(feed.Events) != int(last-after) || feed.Events[0].Before.Version != after {
			t.Fatalf("after %d: %d events, error %v", after, len(feed.Events), err)
		}
		replayable++
	}
	g.Expect(replayable).To(And(BeNumerically(">=", 2048), BeNumerically("<", last-1)))
}
