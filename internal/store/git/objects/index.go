// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	// A pack within both limits is stored as loose objects, once the store is settled: a new one must be small.
	looseCount = 100
	looseBytes = 4 << 20
	// maxDeltaDepth is Git's own limit.
	maxDeltaDepth = 4095
	maxKeptBytes  = 4 << 10
)

// AddPack stores the objects of the pack that write produces: all of them, or on any failure none.
func (s *Store) AddPack(ctx context.Context, write func(io.Writer) error) error {
	file, err := s.createPack()
	if err != nil {
		return err
	}
	keep := false
	defer func() {
		_ = file.Close()
		if !keep {
			_ = os.Remove(file.Name())
		}
	}()
	if err := write(file); err != nil {
		return err
	}
	entries, err := indexPack(ctx, s.newPack(file), file.Name())
	if err != nil {
		return fmt.Errorf("read the pack: %w", err)
	}
	s.adding.Lock()
	defer s.adding.Unlock()
	if s.removed {
		return errRemoved
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return s.Has(e.hash) })
	size := looseSize(entries)
	small := s.isSettled() && len(entries) <= looseCount && size <= looseBytes
	if small {
		err = s.explode(s.newPack(file), entries)
	} else {
		size, err = file.Seek(0, io.SeekEnd)
	}
	if err != nil {
		return err
	}
	keep = !small
	s.publish(entries, size)
	return nil
}

// errRemoved is for a reader of an old snapshot, who then turns to the new one.
var errRemoved = fmt.Errorf("%w: it has been replaced", ErrDamaged)

func (s *Store) createPack() (*os.File, error) {
	s.adding.Lock()
	defer s.adding.Unlock()
	if s.removed {
		return nil, errRemoved
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.dir, "pack-")
}

func (s *Store) isSettled() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.settled
}

func (s *Store) publish(entries []*entry, diskBytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settled {
		s.laterBytes += diskBytes
	} else {
		s.firstBytes += diskBytes
	}
	s.counted += len(entries)
	s.memory.countIndex(len(entries))
	for _, e := range entries {
		s.index[e.hash] = e
	}
}

// looseSize is about the disk that the objects would take as files.
func looseSize(entries []*entry) (size int64) {
	const block = 4096
	for _, e := range entries {
		size += max(e.size, block)
	}
	return size
}

// explode writes each object to a file of its own, and replaces its entry.
func (s *Store) explode(p *pack, entries []*entry) error {
	// Nothing can ask for the old entries again.
	defer s.memory.forget(slices.Clone(entries))
	for i, e := range entries {
		data, err := p.read(e)
		if err != nil {
			return err
		}
		if err := os.WriteFile(s.loosePath(e.hash), data, 0o600); err != nil {
			return err
		}
		entries[i] = &entry{hash: e.hash, kind: e.kind, size: e.size, checksum: crc32.ChecksumIEEE(data)}
	}
	return nil
}

// indexer finds the hash of each object in a pack.
type indexer struct {
	*pack
	entries []*entry
	// byOffset and byHash hold the deltas that wait for their base.
	byOffset map[int64][]*entry
	byHash   map[Hash][]*entry
}

func indexPack(ctx context.Context, p *pack, name string) ([]*entry, error) {
	x := &indexer{pack: p, byOffset: map[int64][]*entry{}, byHash: map[Hash][]*entry{}}
	_, count, err := p.scanner.Header()
	if err != nil {
		return nil, err
	}
	for range count {
		if err := errors.Join(ctx.Err(), x.scan(name)); err != nil {
			return nil, err
		}
	}
	if _, err := p.scanner.Checksum(); err != nil {
		return nil, err
	}
	for _, e := range x.entries {
		if e.base == nil && !e.hash.IsZero() {
			if err := x.resolve(ctx, e, nil, 1); err != nil {
				return nil, err
			}
		}
	}
	if len(x.byOffset)+len(x.byHash) > 0 {
		return nil, errors.New("a delta has no base")
	}
	return x.entries, nil
}

// scan streams through the next object.
func (x *indexer) scan(name string) error {
	header, err := x.scanner.NextObjectHeader()
	if err != nil {
		return err
	}
	e := &entry{pack: name, offset: header.Offset, kind: header.Type, size: header.Length}
	x.entries = append(x.entries, e)
	switch header.Type {
	case plumbing.OFSDeltaObject:
		x.byOffset[header.OffsetReference] = append(x.byOffset[header.OffsetReference], e)
	case plumbing.REFDeltaObject:
		x.byHash[header.Reference] = append(x.byHash[header.Reference], e)
	default:
		hasher := plumbing.NewHasher(e.kind, e.size)
		kept := x.keeper(e)
		_, _, err := x.scanner.NextObject(io.MultiWriter(hasher, kept))
		if e.hash = hasher.Sum(); err == nil {
			kept.keep()
		}
		return err
	}
	var head deltaHead
	if _, _, err := x.scanner.NextObject(struct{ io.Writer }{&head}); err != nil {
		return err
	}
	e.size, err = resultSize(&head)
	return err
}

// resolve hashes the deltas that are built on e, and those that are built on them.
func (x *indexer) resolve(ctx context.Context, e *entry, base *body, depth int64) error {
	deltas := append(x.byOffset[e.offset], x.byHash[e.hash]...)
	delete(x.byOffset, e.offset)
	delete(x.byHash, e.hash)
	if len(deltas) == 0 {
		return nil
	}
	if depth > maxDeltaDepth {
		return errors.New("a chain of deltas is too long")
	}
	// Every base on the way down is held at once, so the deeper ones get less room.
	data, inMemory := x.store.memory.get(e)
	b := &body{data: data}
	if !inMemory {
		var err error
		if b, err = x.expand(e, base, spillBytes/depth); err != nil {
			return err
		}
	}
	defer b.discard()
	for _, delta := range deltas {
		delta.kind, delta.base = e.kind, e
		hasher := plumbing.NewHasher(delta.kind, delta.size)
		kept := x.keeper(delta)
		if err := x.write(cancelWriter{ctx, io.MultiWriter(hasher, kept)}, delta, b); err != nil {
			return err
		}
		delta.hash = hasher.Sum()
		kept.keep()
		if err := x.resolve(ctx, delta, b, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// keeper puts a commit into memory while it passes, since the walk of the history is about to read every one.
type keeper struct {
	memory *Memory
	// entry is nil if the object is not worth keeping.
	entry *entry
	data  []byte
}

func (x *indexer) keeper(e *entry) *keeper {
	if e.kind != plumbing.CommitObject || e.size > maxKeptBytes {
		return &keeper{}
	}
	return &keeper{memory: x.store.memory, entry: e, data: make([]byte, 0, e.size)}
}

func (k *keeper) Write(data []byte) (int, error) {
	if k.entry != nil {
		k.data = append(k.data, data[:min(len(data), cap(k.data)-len(k.data))]...)
	}
	return len(data), nil
}

func (k *keeper) keep() {
	if k.entry != nil && int64(len(k.data)) == k.entry.size {
		k.memory.put(k.entry, k.data)
	}
}

// cancelWriter ends a delta with its context, since a few bytes can describe terabytes.
type cancelWriter struct {
	ctx context.Context
	to  io.Writer
}

func (w cancelWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(data)
}
