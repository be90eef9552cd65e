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
	// After maxStreak rounds in a row, a writer rests for the time of gapRounds:
	// enough for another to end a lost attempt, and make a whole one.
	maxStreak = 24
	gapRounds = 5

	// A busy writer waits until no change has come for gatherQuiet, but no longer than gatherLimit.
	gatherQuiet = 60 * time.Millisecond
	gatherLimit = 400 * time.Millisecond

	// retryDelay scales the wait after a fault or a refusal.
	retryDelay = 100 * time.Millisecond
	maxPause   = 10 * time.Second
)

// writer is the state that only the worker uses.
type writer struct {
	*remote
	// suspects are the halves of refused batches. The last goes first, in a push of its own.
	suspects [][]*request
	streak   streak
}

// round makes one attempt at the next group of requests.
func (w *writer) round() {
	began := time.Now()
	w.mu.Lock()
	waiting := slices.Clone(w.queue)
	w.mu.Unlock()
	session, err := w.connect()
	if err != nil {
		// Requests that came since may have brought better credentials.
		w.mu.Lock()
		w.queue = w.queue[len(waiting):]
		w.mu.Unlock()
		waiting = append(slices.Concat(w.suspects...), waiting...)
		w.cache.observe(w.key.exchange(OperationPush, began, err).servingAll(waiting))
		failAll(waiting, err)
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
	pushed := time.Now()
	o := b.push(session, pack)
	exchange := w.key.exchange(OperationPush, pushed, remoteError("push to", w.key.url, o.err)).
		servingAll(requestsOf(b.changes))
	if o.err != nil {
		w.requeue(requestsOf(b.verdicts))
		w.salvage(b, o, exchange)
		return
	}
	w.cache.observe(exchange)
	w.record(b, pack)
	answerAll(b.changes)
	answerAll(b.verdicts)
	if len(commands(b.changes, moveBranch)) > 0 {
		w.giveWay(began)
	}
	w.gather()
}

// gather lets a stream of changes fill the next push, since the server's cost is for each push and hardly for each ref.
// A change that has no company is not kept waiting.
func (w *writer) gather() {
	waiting := func() int {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.wanted != nil || len(w.suspects) > 0 {
			return 0
		}
		return len(w.queue)
	}
	deadline := time.Now().Add(gatherLimit)
	for before, now := 1, waiting(); now > before && now < maxBatchChanges &&
		time.Now().Before(deadline); before, now = now, waiting() {
		w.pause(gatherQuiet)
	}
}

func answerAll(changes []*plannedChange) {
	for _, c := range changes {
		c.answer()
	}
}

// connect opens a session for pushing, and makes sure that the snapshot is no older than its listing.
func (w *writer) connect() (*wire.Session, error) {
	if s := w.current.Load(); s == nil || s.disk.Damaged() || w.wantedScope().widerThan(s.scope) {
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

// streak is a run of rounds that each moved a branch, with little time between them.
type streak struct {
	began, ended time.Time
	rounds       int
}

// giveWay leaves a gap in a long streak. Another writer of the branch has to fetch before each attempt,
// so it could never win against one that does not stop.
func (w *writer) giveWay(began time.Time) {
	s := &w.streak
	if began.Sub(s.ended) > 2*time.Since(began) {
		*s = streak{began: began}
	}
	s.ended = time.Now()
	if s.rounds++; s.rounds == maxStreak {
		w.pause(gapRounds * time.Since(s.began) / maxStreak)
		*s = streak{}
	}
}

func (w *writer) pause(d time.Duration) {
	select {
	case <-time.After(min(d, maxPause)):
	case <-w.ctx.Done():
	}
}

// jitter waits for a random time up to limit.
func (w *writer) jitter(limit time.Duration) {
	w.pause(rand.N(limit + 1))
}
