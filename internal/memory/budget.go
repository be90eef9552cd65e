// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package memory admits heavy work to one budget, before its files are loaded, with namespaces taking turns.
package memory

import (
	"sync"

	"github.com/porch-operator/porch/internal/subprocess/turns"
)

// DefaultBytes leaves room, within the shipped limit, for the watched objects, the garbage and the function workers.
const DefaultBytes = 384 << 20

// smallBytes is the size of a package that never has to wait behind larger ones.
const smallBytes = 128 << 10

// Budget is divided so that work which holds one part only ever waits for a later one: a reconcile for a request that
// it sends us, and both for parsing.
type Budget struct {
	reconciling, serving, parsing part

	mu             sync.Mutex
	total, indexed int64
}

// part is the memory for one kind of work.
type part struct {
	// factor is how many times a package's size that work takes.
	factor       int64
	small, large *turns.Queue
}

// NewBudget returns a budget of that many bytes.
func NewBudget(bytes int64) *Budget {
	newPart := func(factor int64) part { return part{factor, turns.NewQueue(1), turns.NewQueue(1)} }
	// A few versions of the files, or their encoded copies; and a tree of YAML nodes.
	b := &Budget{total: bytes, reconciling: newPart(6), serving: newPart(6), parsing: newPart(12)}
	b.CountIndex(0)
	return b
}

// CountIndex takes the growth of the Git cache's index off what work may use. A quarter is always left, so that a
// large index slows work down and does not stop it.
func (b *Budget) CountIndex(bytes int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.indexed += bytes
	free := max(b.total-b.indexed, b.total/4)
	b.reconciling.resize(free / 4)
	b.serving.resize(free / 4)
	b.parsing.resize(free / 2)
}

// resize keeps some of each queue from any one namespace, so that another always gets a start.
func (p part) resize(bytes int64) {
	small, large := max(bytes/4, 2), max(bytes/4*3, 4)
	p.small.Resize(small, small/2)
	p.large.Resize(large, large/4*3)
}

func (p part) queueFor(packageBytes int64) *turns.Queue {
	if packageBytes <= smallBytes {
		return p.small
	}
	return p.large
}
