// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// keptEvents is the least that a watch can be replayed by.
const keptEvents = 2048

const (
	byRepository = "repository"
	byPackage    = "package"
	byUpstream   = "upstream"
)

// ErrStopped means that the Mirror has ended.
var ErrStopped = errors.New("the server is stopping")

// Event is one change to a record. Before or After is nil if there was, or is, no record.
type Event struct {
	Version       Version
	Before, After *Record
}

// Mirror is a replica's copy of a store, with its recent events. It may lag, and it outlasts an outage.
type Mirror struct {
	store     Store
	records   cache.ThreadSafeStore
	following atomic.Bool
	// holds is nil unless the mirror is for some of the Repositories.
	holds func(repository Key) bool

	mu sync.Mutex
	// events are all that came after floor, up to version. That is 0 until the first list.
	events         []Event
	floor, version Version
	stopped        bool
	changed        chan struct{}
	subscribers    []func(*Record)
	// lacking are the Repositories of which records were left out. While one is to be held again, regaining is set.
	lacking   sets.Set[Key]
	regaining bool
	endWatch  context.CancelFunc
}

// NewMirror returns a mirror that is empty until Start.
func NewMirror(store Store) *Mirror {
	index := func(key func(*Record) string) cache.IndexFunc {
		return func(object any) ([]string, error) {
			record := object.(*Record)
			return []string{record.Key.Namespace + "/" + key(record)}, nil
		}
	}
	records := cache.NewThreadSafeStore(cache.Indexers{
		byRepository: index(func(r *Record) string { return r.Repository }),
		byPackage:    index(func(r *Record) string { return r.Repository + "/" + r.Name().Package }),
		byUpstream:   index((*Record).upstream),
	}, cache.Indices{})
	return &Mirror{
		store: store, records: records, changed: make(chan struct{}), lacking: sets.New[Key](), endWatch: func() {},
	}
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Mirror) NeedLeaderElection() bool { return false }

// Start follows the store until the context ends.
func (m *Mirror) Start(ctx context.Context) error {
	listed := false
	m.following.Store(true)
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		var err error
		if !listed {
			err = m.list(ctx)
			listed = err == nil
		}
		if listed {
			err = m.watch(ctx)
		}
		if errors.Is(err, ErrExpired) {
			listed = false
		} else if err != nil && ctx.Err() == nil && m.following.Swap(false) {
			log.FromContext(ctx).Error(err, "Cannot follow the v1alpha1 metadata store; retrying")
		}
	}, 500*time.Millisecond, 1, true)
	m.update(func() { m.stopped = true })
	return nil
}

func (m *Mirror) list(ctx context.Context) error {
	page, lacking, err := m.listHeld(ctx)
	if err != nil {
		return err
	}
	records := make(map[string]any, len(page.Records))
	for _, record := range page.Records {
		records[record.Key.String()] = record
	}
	m.update(func() {
		before := m.records.List()
		m.records.Replace(records, page.Version.String())
		m.events, m.floor, m.version = nil, page.Version, page.Version
		// One may have changed hands during the list.
		m.lacking, m.regaining = lacking, slices.ContainsFunc(lacking.UnsortedList(), m.holds)
		m.notify(slices.Concat(typed(before), page.Records)...)
	})
	return nil
}

func (m *Mirror) apply(change Change) {
	m.update(func() {
		m.version = change.Version
		if change.Record == nil {
			return
		}
		if repository := change.Record.RepositoryKey(); m.holds != nil && !m.holds(repository) {
			m.lacking.Insert(repository)
			m.records.Delete(change.Record.Key.String())
			return
		}
		key := change.Record.Key
		event := Event{Version: change.Version, Before: m.Get(key)}
		if change.Removed {
			m.records.Delete(key.String())
		} else {
			event.After = change.Record
			m.records.Add(key.String(), change.Record)
		}
		if m.events = append(m.events, event); len(m.events) == 2*keptEvents {
			m.floor, m.events = m.events[keptEvents-1].Version, slices.Clone(m.events[keptEvents:])
		}
		m.notify(change.Record)
	})
}

func (m *Mirror) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	m.following.Store(true)
	close(m.changed)
	m.changed = make(chan struct{})
}

func (m *Mirror) notify(records ...*Record) {
	for _, subscriber := range m.subscribers {
		for _, record := range records {
			subscriber(record)
		}
	}
}

// Subscribe registers a function that hears of every record, and then of each that changes or goes. It must not block.
func (m *Mirror) Subscribe(subscriber func(*Record)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.subscribers = append(m.subscribers, subscriber)
	for _, record := range typed(m.records.List()) {
		subscriber(record)
	}
}

// Feed is what followed a version.
type Feed struct {
	Events []Event
	// Version is how far Events reach.
	Version Version
	// More is closed when there may be more.
	More <-chan struct{}
}

// Since returns the events after a version. One that the mirror has yet to reach gives none.
func (m *Mirror) Since(after Version) (Feed, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.stopped:
		return Feed{}, ErrStopped
	case after < m.floor:
		return Feed{}, ErrExpired
	}
	first := len(m.events)
	for first > 0 && m.events[first-1].Version > after {
		first--
	}
	return Feed{Events: m.events[first:], Version: max(after, m.version), More: m.changed}, nil
}

// Filled reports whether the mirror has ever read the store.
func (m *Mirror) Filled() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.version > 0
}

// Following is false from when the store fails until it is next heard from.
func (m *Mirror) Following() bool {
	return m.following.Load()
}

// Await returns once the mirror has all that it is to hold, and has reached the version of a record.
func (m *Mirror) Await(ctx context.Context, version Version) error {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		m.mu.Lock()
		reached, changed := m.version >= max(version, 1) && !m.regaining, m.changed
		m.mu.Unlock()
		if reached {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("%w: this replica has not caught up with it", ErrUnavailable)
		}
	}
}

// Get returns nil if there is no such record.
func (m *Mirror) Get(key Key) *Record {
	object, _ := m.records.Get(key.String())
	record, _ := object.(*Record)
	return record
}

// Repository returns the records of a Repository.
func (m *Mirror) Repository(repository Key) []*Record {
	return m.lookUp(byRepository, repository.String())
}

// Package returns the records of one package.
func (m *Mirror) Package(repository Key, pkg string) []*Record {
	return m.lookUp(byPackage, repository.String()+"/"+pkg)
}

func (m *Mirror) lookUp(index, key string) []*Record {
	found, _ := m.records.ByIndex(index, key) // fails only for an unknown index
	return typed(found)
}

func typed(objects []any) []*Record {
	records := make([]*Record, len(objects))
	for i, object := range objects {
		records[i] = object.(*Record)
	}
	return records
}
