// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"sync"

	"k8s.io/utils/lru"
)

const (
	// entryOverhead is about what the cache spends on an object beside its bytes.
	entryOverhead = 200
	// indexedBytes is about what each object on disk takes in its store's index.
	indexedBytes = 150
)

// Memory is one budget for the recently read objects of many stores.
// Its keys are a store's own entries and not hashes, so no store can reach the objects of another.
type Memory struct {
	budget int64
	// Indexed, if it is set before the first use, hears by how many bytes the stores' indexes grow or shrink.
	Indexed func(bytes int64)

	mu     sync.Mutex
	used   int64
	recent *lru.Cache
}

// NewMemory returns a cache that holds at most that many bytes.
func NewMemory(budget int64) *Memory {
	m := &Memory{budget: budget}
	m.recent = lru.NewWithEvictionFunc(0, func(key lru.Key, _ any) {
		m.used -= key.(*entry).size + entryOverhead
	})
	return m
}

// Used returns how much of the budget is taken.
func (m *Memory) Used() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.used
}

func (m *Memory) countIndex(objects int) {
	if m.Indexed != nil && objects != 0 {
		m.Indexed(int64(objects) * indexedBytes)
	}
}

func (m *Memory) get(e *entry) ([]byte, bool) {
	value, _ := m.recent.Get(e)
	data, ok := value.([]byte)
	return data, ok
}

func (m *Memory) put(e *entry, data []byte) {
	// One large file must not push out everything else.
	if e.size > m.budget/4 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, ok := m.recent.Get(e); ok {
		return
	}
	m.recent.Add(e, data)
	m.used += e.size + entryOverhead
	for m.used > m.budget {
		m.recent.RemoveOldest()
	}
}

func (m *Memory) forget(entries []*entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range entries {
		m.recent.Remove(e)
	}
}
