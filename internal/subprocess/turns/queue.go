// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package turns shares memory, renders and workers between namespaces, so that one with slow work delays mostly itself.
package turns

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

type namespaceKey struct{}

// For says which namespace the work of a context is for.
func For(ctx context.Context, namespace string) context.Context {
	return context.WithValue(ctx, namespaceKey{}, namespace)
}

// Namespace returns what For was given, or nothing.
func Namespace(ctx context.Context) string {
	namespace, _ := ctx.Value(namespaceKey{}).(string)
	return namespace
}

// Queue is a weighted semaphore. What comes free goes to the namespace that holds least, and among equals to the one
// that has waited longest. A namespace's own requests keep their order.
type Queue struct {
	mu sync.Mutex
	// share is the most that one namespace may hold.
	capacity, share int64
	held            int64
	clock           uint64
	lines           map[string]*line
}

// line is one namespace, for as long as it holds or waits.
type line struct {
	namespace string
	held      int64
	// since is the Queue's clock when the namespace came, or last gave something back.
	since   uint64
	waiting []*ticket
}

type ticket struct {
	line    *line
	weight  int64
	granted chan struct{}
}

// NewQueue returns a queue of which one namespace may hold all, while no other asks.
func NewQueue(capacity int64) *Queue {
	return &Queue{capacity: capacity, share: capacity, lines: map[string]*line{}}
}

// Resize sets the capacity, and the share of it that one namespace may hold. What is held stays so.
func (q *Queue) Resize(capacity, share int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.capacity, q.share = capacity, share
	q.grant()
}

// Acquire waits for the turn of the context's namespace. A weight past the share counts as all of it.
func (q *Queue) Acquire(ctx context.Context, weight int64) (release func(), _ error) {
	return q.await(ctx, q.join(Namespace(ctx), weight, false))
}

// Exchange is Acquire for work that has begun, and needs more than it holds. It gives that up, since two that each
// waited for the other's would wait for ever, and goes to the front of its namespace's line.
func (q *Queue) Exchange(ctx context.Context, giveUp func(), weight int64) (release func(), _ error) {
	t := q.join(Namespace(ctx), weight, true)
	giveUp()
	return q.await(ctx, t)
}

func (q *Queue) join(namespace string, weight int64, first bool) *ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	own := q.lines[namespace]
	if own == nil {
		q.clock++
		own = &line{namespace: namespace, since: q.clock}
		q.lines[namespace] = own
	}
	t := &ticket{line: own, weight: max(weight, 1), granted: make(chan struct{})}
	if first {
		own.waiting = slices.Insert(own.waiting, 0, t)
	} else {
		own.waiting = append(own.waiting, t)
	}
	q.grant()
	return t
}

func (t *ticket) isGranted() bool {
	select {
	case <-t.granted:
		return true
	default:
		return false
	}
}

func (q *Queue) await(ctx context.Context, t *ticket) (release func(), _ error) {
	select {
	case <-t.granted:
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		q.leave(t)
		return nil, err
	}
	return func() { q.leave(t) }, nil
}

func (q *Queue) leave(t *ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	own := t.line
	if t.isGranted() {
		q.clock++
		q.held, own.held, own.since = q.held-t.weight, own.held-t.weight, q.clock
	} else {
		own.waiting = slices.DeleteFunc(own.waiting, func(other *ticket) bool { return other == t })
	}
	if own.held == 0 && len(own.waiting) == 0 {
		delete(q.lines, own.namespace)
	}
	q.grant()
}

// grant lets nothing pass a request whose turn it is, or a heavy one would wait for ever.
func (q *Queue) grant() {
	for t := q.next(); t != nil && min(t.weight, q.share) <= q.capacity-q.held; t = q.next() {
		t.weight = min(t.weight, q.share)
		q.held += t.weight
		t.line.held += t.weight
		t.line.waiting = t.line.waiting[1:]
		close(t.granted)
	}
}

func (q *Queue) next() *ticket {
	var first *line
	for _, l := range q.lines {
		if len(l.waiting) == 0 || min(l.waiting[0].weight, q.share) > q.share-l.held {
			continue
		}
		if first == nil || cmp.Or(cmp.Compare(l.held, first.held), cmp.Compare(l.since, first.since)) < 0 {
			first = l
		}
	}
	if first == nil {
		return nil
	}
	return first.waiting[0]
}
