// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/porch-operator/porch/internal/store/git/wire"
)

const (
	// maxFaults bounds the attempts of a change that end without a verdict.
	maxFaults = 3
	// A writer that has moved a branch this many times in a row, with more to do, stands back for a moment.
	maxStreak = 4

	firstBackoff = 10 * time.Millisecond
	maxBackoff   = time.Second
)

// writer is the worker's state between pushes.
type writer struct {
	*remote
	// suspects are the halves of refused batches. The last goes first, in a push of its own.
	suspects [][]*request
	streak   int
}

// round makes one attempt at the next group of requests.
func (w *writer) round() {
	w.mu.Lock()
	waiting := slices.Clone(w.queue)
	w.mu.Unlock()
	session, err := w.connect()
	if err != nil {
		// Requests that came since may have brought better credentials.
		w.mu.Lock()
		w.queue = w.queue[len(waiting):]
		w.mu.Unlock()
		failAll(append(slices.Concat(w.suspects...), waiting...), err)
		w.suspects = nil
		return
	}
	defer session.Close()
	b, pack := w.plan(w.take(), session.Atomic())
	if b == nil {
		return
	}
	w.requeue(b.postponed)
	if len(b.changes) == 0 {
		answerAll(b.verdicts)
		return
	}
	began := time.Now()
	if o := b.push(session, pack); o.err != nil {
		w.requeue(requestsOf(b.verdicts))
		w.salvage(b, o)
		return
	}
	took := time.Since(began)
	w.record(b, pack)
	answerAll(b.changes)
	answerAll(b.verdicts)
	w.giveWay(b, took)
}

func answerAll(changes []*plannedChange) {
	for _, c := range changes {
		c.answer()
	}
}

// connect opens a session for pushing, and makes sure that the snapshot is no older than its listing.
func (w *writer) connect() (*wire.Session, error) {
	if s := w.current.Load(); s == nil || s.disk.Damaged() {
		if err := w.sync(); err != nil {
			return nil, err
		}
	}
	session, err := w.open(wire.ReceivePack)
	if err != nil {
		return nil, remoteError("push to", w.key.url, err)
	}
	if !maps.Equal(session.Refs, w.current.Load().refs) {
		if err := w.sync(); err != nil {
			session.Close()
			return nil, err
		}
	}
	return session, nil
}

func (w *writer) take() []*request {
	if last := len(w.suspects) - 1; last >= 0 {
		group := w.suspects[last]
		w.suspects = w.suspects[:last]
		return group
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var size int64
	for i, req := range w.queue {
		if size += req.size; i == maxBatchChanges || i > 0 && size > maxBatchBytes {
			group := slices.Clone(w.queue[:i])
			w.queue = slices.Delete(w.queue, 0, i)
			return group
		}
	}
	group := w.queue
	w.queue = nil
	return group
}

// requeue puts requests back at the front.
func (w *writer) requeue(requests []*request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = slices.Insert(w.queue, 0, requests...)
}

// plan returns a batch whose callers all still wait, or nil if the cache must be rebuilt first.
func (w *writer) plan(group []*request, atomic bool) (*batch, []byte) {
	group = slices.DeleteFunc(group, w.confirm)
	for {
		group = slices.DeleteFunc(group, (*request).abandoned)
		b, err := w.newBatch(group, atomic)
		if err != nil {
			w.requeue(charge(group, err, faults, maxFaults))
			return nil, nil
		}
		pack := b.made.Pack()
		if !slices.ContainsFunc(group, (*request).abandoned) {
			return b, pack
		}
	}
}

// confirm answers a request if an earlier push of it, which got no report, has landed since.
func (w *writer) confirm(req *request) bool {
	for _, c := range req.unconfirmed {
		if result, ok := c.landed(w.current.Load(), &outcome{}); ok {
			req.answer(result, nil)
			return true
		}
	}
	return false
}

// record makes an accepted push part of the cache.
func (w *writer) record(b *batch, pack []byte) {
	err := b.after.disk.AddPack(w.ctx, func(file io.Writer) error {
		_, err := file.Write(pack)
		return err
	})
	if err == nil {
		b.after.objects = b.after.disk
	} else {
		// The remote has the change, so it stands. The overlay serves until the cache is rebuilt.
		b.after.disk.MarkDamaged()
	}
	w.install(b.after)
}

// giveWay leaves a gap in a long run of pushes. Another writer of the branch has to fetch before each
// attempt, so it could never win against one that does not stop.
func (w *writer) giveWay(b *batch, pushTime time.Duration) {
	w.mu.Lock()
	busy := len(w.queue) > 0
	w.mu.Unlock()
	if !busy || len(commands(b.changes, moveBranch)) == 0 {
		w.streak = 0
	} else if w.streak++; w.streak%maxStreak == 0 {
		w.pause(min(3*pushTime, maxBackoff))
	}
}

func (w *writer) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-w.ctx.Done():
	}
}

func (w *writer) backOff(failures int) {
	w.pause(rand.N(min(firstBackoff<<min(failures, 10), maxBackoff)))
}
