// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package objects keeps the Git objects of one remote on disk, and reads and makes trees and commits.
//
// It stands in for go-git's filesystem storage, which is not safe for concurrent use and holds each object of
// a fetched pack in memory, however large.
package objects

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
)

// ErrDamaged means that an object which should be in a Store is missing or corrupt.
var ErrDamaged = errors.New("the Git cache is damaged")

// Hash names an object. The zero Hash stands for no object.
type Hash = plumbing.Hash

// Reader gives objects by hash.
type Reader interface {
	// Has never fetches, and takes no absence for damage.
	Has(hash Hash) bool
	// Stat does not read the object's bytes.
	Stat(hash Hash) (kind plumbing.ObjectType, size int64, err error)
	// Read returns bytes that are shared, and must not be changed.
	Read(hash Hash) ([]byte, error)
}

// Store is a folder of objects, with its index in memory. It is safe for concurrent use.
type Store struct {
	dir     string
	memory  *Memory
	damaged atomic.Bool
	// failures counts the reads that failed.
	failures atomic.Int64
	// source is nil unless the store is partial.
	source atomic.Pointer[Source]

	// adding is held while the folder gains a file, and guards removed.
	adding  sync.Mutex
	removed bool

	mu    sync.RWMutex
	index map[Hash]*entry
	// firstBytes is the disk that the packs before Settle took, and laterBytes that of all others.
	firstBytes, laterBytes int64
	settled                bool
	// counted is how many entries of the index the Memory was told of.
	counted int
}

// entry says where an object is. It does not change once it is in the index.
type entry struct {
	hash Hash
	kind plumbing.ObjectType
	size int64
	// pack is empty for a loose object, whose file holds its plain bytes, guarded by checksum.
	pack     string
	checksum uint32
	offset   int64
	// base is set if the pack holds the object as a delta.
	base *entry
}

// NewStore returns an empty store, which makes its folder when it first needs it.
func NewStore(dir string, memory *Memory) *Store {
	return &Store{dir: dir, memory: memory, index: map[Hash]*entry{}}
}

// Remove deletes the store's folder.
func (s *Store) Remove() {
	s.adding.Lock()
	defer s.adding.Unlock()
	s.removed = true
	// What cannot be removed now goes with the whole cache, at the next start.
	_ = os.RemoveAll(s.dir)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.memory.countIndex(-s.counted)
	s.counted = 0
}

// Damaged reports whether a read has failed, so that the store should be replaced.
func (s *Store) Damaged() bool {
	return s.damaged.Load()
}

// Failures grows with each read that fails, so that a caller can tell whether an answer rests on one.
func (s *Store) Failures() int64 {
	return s.failures.Load()
}

// MarkDamaged records that the store lacks objects which it should have.
func (s *Store) MarkDamaged() {
	s.damaged.Store(true)
}

// Has reports whether the object was ever added.
func (s *Store) Has(hash Hash) bool {
	return s.find(hash) != nil
}

// Position orders the objects of a pack. Neighbours tend to share their deltas' bases, so they are cheap to read in
// turn.
func (s *Store) Position(hash Hash) int64 {
	if e := s.find(hash); e != nil {
		return e.offset
	}
	return 0
}

// Size is about the disk that the objects take.
func (s *Store) Size() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.firstBytes + s.laterBytes
}

// Len is the number of objects.
func (s *Store) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.index)
}

// Settle says that the store has all that a new one would.
func (s *Store) Settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settled = len(s.index) > 0
}

// Bloated reports whether what came after Settle takes more disk than both the rest and slack.
// Nothing is ever removed from a store, so by then a new one would be smaller.
func (s *Store) Bloated(slack int64) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.laterBytes > max(s.firstBytes, slack)
}

// Stat implements Reader.
func (s *Store) Stat(hash Hash) (plumbing.ObjectType, int64, error) {
	e, err := s.need(hash)
	if err != nil {
		return plumbing.InvalidObject, 0, s.damage(hash, err)
	}
	return e.kind, e.size, nil
}

// Read implements Reader.
func (s *Store) Read(hash Hash) ([]byte, error) {
	e, err := s.need(hash)
	if err != nil {
		return nil, s.damage(hash, err)
	}
	if data, ok := s.memory.get(e); ok {
		return data, nil
	}
	read := s.readPacked
	if e.pack == "" {
		read = s.readLoose
	}
	data, err := read(e)
	if err != nil {
		return nil, s.damage(hash, err)
	}
	data = slices.Clip(data)
	s.memory.put(e, data)
	return data, nil
}

func (s *Store) find(hash Hash) *entry {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index[hash]
}

func (s *Store) damage(hash Hash, cause error) error {
	s.MarkDamaged()
	s.failures.Add(1)
	return fmt.Errorf("%w: object %s: %w", ErrDamaged, hash, cause)
}

func (s *Store) loosePath(hash Hash) string {
	return filepath.Join(s.dir, hash.String())
}

func (s *Store) readLoose(e *entry) ([]byte, error) {
	data, err := os.ReadFile(s.loosePath(e.hash))
	if err == nil && (int64(len(data)) != e.size || crc32.ChecksumIEEE(data) != e.checksum) {
		return nil, errors.New("wrong checksum")
	}
	return data, err
}

func (s *Store) readPacked(e *entry) ([]byte, error) {
	file, err := os.Open(e.pack)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return s.newPack(file).read(e)
}
