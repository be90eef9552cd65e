// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"errors"
	"time"

	"github.com/porch-operator/porch/internal/store"
)

// Operation is a kind of Exchange.
type Operation string

const (
	// OperationFetch lists a registered remote's refs, and downloads what is new.
	OperationFetch Operation = "fetch"
	// OperationPush sends one batch of changes.
	OperationPush Operation = "push"
	// OperationClone reads one package by URL, for Cache.Fetch.
	OperationClone Operation = "clone"
)

// Outcome is how an Exchange ended.
type Outcome string

const (
	OutcomeSuccess Outcome = "success"
	// OutcomeConflict is a push that lost its compare-and-swap to another writer.
	OutcomeConflict Outcome = "conflict"
	// OutcomeRefused is a push that the server declined, though nobody had moved its refs.
	OutcomeRefused         Outcome = "refused"
	OutcomeUnauthenticated Outcome = "unauthenticated"
	OutcomeError           Outcome = "error"
)

// Exchange is one finished attempt to read from a Git server or write to it. It holds no credential.
type Exchange struct {
	Operation Operation
	Outcome   Outcome
	// Err is nil on success.
	Err error
	// Namespace is empty for a clone.
	Namespace string
	URL       string
	Began     time.Time
	Duration  time.Duration
	// Callers has the context of each change in a push, so its length is the size of the batch.
	// A clone has one caller. A fetch has none, since it serves every reader.
	Callers []context.Context
}

// Usage is the room that a Cache takes.
type Usage struct {
	// Remotes counts the open combinations of namespace, URL and Secret.
	Remotes int
	// DiskBytes is the size of their objects, with each small file counted as one block.
	DiskBytes int64
	// MemoryBytes is the part of Options.MemoryBytes that is in use.
	MemoryBytes int64
}

// Usage touches neither the disk nor the network.
func (c *Cache) Usage() Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	usage := Usage{Remotes: len(c.remotes), MemoryBytes: c.memory.Used()}
	for _, r := range c.remotes {
		if s := r.current.Load(); s != nil {
			usage.DiskBytes += s.disk.Size()
		}
	}
	return usage
}

// exchange describes an attempt that has just ended.
func (k remoteKey) exchange(operation Operation, began time.Time, err error) Exchange {
	return Exchange{
		Operation: operation, Outcome: outcomeOf(err), Err: err,
		Namespace: k.namespace, URL: store.RedactURL(k.url), Began: began, Duration: time.Since(began),
	}
}

func (e Exchange) servingAll(requests []*request) Exchange {
	for _, req := range requests {
		e.Callers = append(e.Callers, req.ctx)
	}
	return e
}

func outcomeOf(err error) Outcome {
	switch {
	case err == nil:
		return OutcomeSuccess
	case errors.Is(err, store.ErrRefused):
		return OutcomeRefused
	case errors.Is(err, store.ErrAuth):
		return OutcomeUnauthenticated
	}
	return OutcomeError
}

func (c *Cache) observe(e Exchange) {
	if c.observer != nil {
		c.observer(e)
	}
}
