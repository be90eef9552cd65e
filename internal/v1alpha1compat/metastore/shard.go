// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// This file keeps a shard's Mirror to that shard's Repositories.

// listPage bounds the records of other shards that are in memory at once.
const listPage = 500

// HoldOnly leaves the records of all other Repositories in the store. It comes before Start.
func (m *Mirror) HoldOnly(holds func(repository Key) bool) {
	m.holds = holds
}

// Recheck takes in or drops the records of a Repository that may have changed hands. It does not block.
func (m *Mirror) Recheck(repository Key) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.holds == nil:
	case !m.holds(repository):
		for _, record := range m.Repository(repository) {
			m.lacking.Insert(repository)
			m.records.Delete(record.Key.String())
		}
	case m.lacking.Has(repository):
		// Only a list of everything gives a version to watch from.
		m.regaining = true
		m.endWatch()
	}
}

// watch ends with ErrExpired when there are records to take in.
func (m *Mirror) watch(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	regaining := func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.endWatch = cancel
		return m.regaining
	}
	if !regaining() {
		if err := m.store.Watch(ctx, m.version, m.apply); !regaining() {
			return err
		}
	}
	return ErrExpired
}

func (m *Mirror) listHeld(ctx context.Context) (_ Page, lacking sets.Set[Key], _ error) {
	if m.holds == nil {
		page, err := m.store.List(ctx, Query{})
		return page, nil, err
	}
	lacking = sets.New[Key]()
	page, err := m.search(ctx, Query{}, func(record *Record) bool {
		held := m.holds(record.RepositoryKey())
		if !held {
			lacking.Insert(record.RepositoryKey())
		}
		return held
	})
	return page, lacking, err
}

func (m *Mirror) search(ctx context.Context, query Query, wanted func(*Record) bool) (found Page, _ error) {
	for query.Limit = listPage; ; {
		page, err := m.store.List(ctx, query)
		found.Version = page.Version
		for _, record := range page.Records {
			if wanted(record) {
				found.Records = append(found.Records, record)
			}
		}
		if query.Continue = page.Continue; err != nil || page.Continue == "" {
			return found, err
		}
	}
}

func (m *Mirror) lacks(matches func(repository Key) bool) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.lacking.UnsortedList(), matches)
}

// PackageInAnyShard is Package, and asks the store about another shard's.
func (m *Mirror) PackageInAnyShard(ctx context.Context, repository Key, pkg string) ([]*Record, error) {
	if !m.lacks(func(other Key) bool { return other == repository }) {
		return m.Package(repository, pkg), nil
	}
	query := Query{Namespace: repository.Namespace, Repository: repository.Name, Package: pkg}
	page, err := m.search(ctx, query, func(record *Record) bool { return record.Name().Package == pkg })
	return page.Records, err
}

// Dependents returns the records that were cloned from a revision, or upgraded to it, in any shard.
func (m *Mirror) Dependents(ctx context.Context, upstream Key) ([]*Record, error) {
	if !m.lacks(func(repository Key) bool { return repository.Namespace == upstream.Namespace }) {
		return m.lookUp(byUpstream, upstream.String()), nil
	}
	page, err := m.search(ctx, Query{Namespace: upstream.Namespace}, func(record *Record) bool {
		return record.upstream() == upstream.Name
	})
	return page.Records, err
}
