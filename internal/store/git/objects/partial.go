// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"errors"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A partial store has every ancestor of its commits, but only some of their trees and files. A read fetches what is
// missing, so no answer depends on what happened to be there. Gather and Complete only save requests.

// Reach says how much of what an object names comes with it.
type Reach int

const (
	Alone Reach = iota
	WithTrees
	WithEverything
)

// Source adds objects to a partial store, or fails.
type Source func(want []Hash, reach Reach) error

// SetSource makes the store partial.
func (s *Store) SetSource(source Source) {
	s.source.Store(&source)
}

// Partial reports whether the store has a Source.
func (s *Store) Partial() bool {
	return s.source.Load() != nil
}

// Fetch asks the Source, if there is one.
func (s *Store) Fetch(reach Reach, want ...Hash) error {
	source := s.source.Load()
	if want = slices.DeleteFunc(want, Hash.IsZero); source == nil || len(want) == 0 {
		return nil
	}
	return (*source)(want, reach)
}

func (s *Store) need(hash Hash) (*entry, error) {
	if e := s.find(hash); e != nil {
		return e, nil
	}
	if err := s.Fetch(Alone, hash); err != nil {
		return nil, err
	}
	if e := s.find(hash); e != nil {
		return e, nil
	}
	return nil, plumbing.ErrObjectNotFound
}

var errNotYet = errors.New("the object has not been fetched")

// scout reads what a store has, and notes what it lacks.
type scout struct {
	store   *Store
	lacking map[Hash]bool
}

func (s scout) Has(hash Hash) bool { return s.store.Has(hash) }

func (s scout) Stat(hash Hash) (plumbing.ObjectType, int64, error) {
	if !s.store.Has(hash) {
		s.lacking[hash] = true
		return plumbing.InvalidObject, 0, errNotYet
	}
	return s.store.Stat(hash)
}

func (s scout) Read(hash Hash) ([]byte, error) {
	if _, _, err := s.Stat(hash); err != nil {
		return nil, err
	}
	return s.store.Read(hash)
}

// Gather fetches what some reads need, with one request for each level of directories that they go down.
func Gather[T any](s *Store, items []T, read func(Reader, T) error) error {
	for items = slices.Clone(items); s.Partial() && len(items) > 0; {
		r := scout{s, map[Hash]bool{}}
		// Any other error is for the real read to report.
		items = slices.DeleteFunc(items, func(item T) bool { return !errors.Is(read(r, item), errNotYet) })
		if delete(r.lacking, Hash{}); len(r.lacking) == 0 {
			break
		}
		if err := s.Fetch(Alone, slices.Collect(maps.Keys(r.lacking))...); err != nil {
			return err
		}
	}
	return nil
}

// Complete fetches, in one request, all that is missing below some trees.
func (s *Store) Complete(trees ...Hash) error {
	if !s.Partial() {
		return nil
	}
	r, seen := scout{s, map[Hash]bool{}}, map[Hash]bool{}
	for todo := slices.Clone(trees); len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		tree, _ := ReadTree(r, todo[0]) // as in Gather
		for _, e := range tree.All() {
			if !e.Dir().IsZero() {
				todo = append(todo, e.Hash)
			} else if e.Mode != filemode.Submodule && !s.Has(e.Hash) {
				r.lacking[e.Hash] = true
			}
		}
	}
	return s.Fetch(WithEverything, slices.Collect(maps.Keys(r.lacking))...)
}
