// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"errors"
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

// salvage finds out from the refs what became of a push that failed, and decides what each change does next.
func (w *writer) salvage(b *batch, o *outcome, push Exchange) {
	cause := push.Err
	if errors.Is(o.err, store.ErrAuth) && len(o.Accepted) == 0 {
		w.cache.observe(push)
		failAll(requestsOf(b.changes), cause)
		return
	}
	if err := w.sync(); err != nil {
		w.cache.observe(push)
		w.retryBlind(b, o, cause)
		return
	}
	declined := o.refused() || errors.Is(o.err, errOvertaken)
	raced := declined && b.raced(w.current.Load(), o)
	if raced {
		push.Outcome = OutcomeConflict
	}
	w.cache.observe(push)
	failed := w.settle(b, o, cause)
	switch {
	case len(failed) == 0:
	case !declined:
		w.requeue(charge(failed, cause, faults, maxFaults))
		w.jitter(retryDelay << failed[0].faults)
	case raced:
		// This is no ErrRefused: the same change may well pass later.
		lost := fmt.Errorf("other writers came first in each of %d attempts: %s", w.cache.attempts, cause.Error())
		w.requeue(charge(failed, lost, races, w.cache.attempts))
		// One writer wins each race, so there is no need to back off further. That would only add to the next fetch.
		w.jitter(push.Duration)
	case len(b.changes) > 1:
		w.bisect(failed)
	default:
		// A ref that another writer has locked, and not yet moved, looks just like a refusal. So ask twice.
		if again := charge(failed, cause, refusals, 2); len(again) > 0 {
			w.suspects = append(w.suspects, again)
			w.jitter(retryDelay)
		}
	}
}

// retryBlind handles a failed push whose refs could not be read again. The next round reads them.
func (w *writer) retryBlind(b *batch, o *outcome, cause error) {
	if len(o.Accepted) > 0 {
		// The report is all there is to go by, and a deleted ref must not wait for the listing to work.
		w.settleByReport(b, o)
	}
	for _, c := range b.changes {
		c.request.unconfirmed = append(c.request.unconfirmed, c)
	}
	w.requeue(charge(requestsOf(b.changes), cause, faults, maxFaults))
	w.jitter(retryDelay << b.changes[0].request.faults)
}

// settleByReport restores the refs that were deleted by a change whose other updates were refused.
func (w *writer) settleByReport(b *batch, o *outcome) {
	var undo []wire.Update
	for _, c := range b.changes {
		if slices.ContainsFunc(c.updates, func(u update) bool { return u.stage != deleteRefs && o.Refused[u.Name] }) {
			undo = append(undo, c.undo(b.after, o)...)
		}
	}
	// The caller gets the first failure, which is the cause of this one.
	_ = w.restore(undo)
}

// settle answers the changes that landed, takes back the parts of the others, and returns those.
func (w *writer) settle(b *batch, o *outcome, cause error) (failed []*request) {
	s := w.current.Load()
	var undo []wire.Update
	var partial []*request
	for _, c := range b.changes {
		if result, ok := c.landed(s, o); ok {
			c.request.answer(result, nil)
			continue
		}
		if !o.refused() {
			c.request.unconfirmed = append(c.request.unconfirmed, c)
		}
		if updates := c.undo(s, o); len(updates) > 0 {
			undo, partial = append(undo, updates...), append(partial, c.request)
		} else {
			failed = append(failed, c.request)
		}
	}
	if err := w.restore(undo); err != nil {
		failAll(partial, fmt.Errorf("%w; %w", cause, err))
		return failed
	}
	return append(failed, partial...)
}

// restore pushes the updates that undo part of a push.
func (w *writer) restore(updates []wire.Update) error {
	if len(updates) == 0 {
		return nil
	}
	session, err := w.open(wire.ReceivePack)
	if err == nil {
		_, err = session.Push(updates, objects.NewOverlay(nil).Pack())
		session.Close()
	}
	if err != nil {
		return fmt.Errorf("the server made part of the change, and %s could not be set back to %s: %w",
			updates[0].Name, updates[0].New, err)
	}
	return w.sync()
}

func (w *writer) bisect(group []*request) {
	for _, req := range group {
		req.refusals++
	}
	half := len(group) / 2
	w.suspects = append(w.suspects, slices.Clone(group[half:]))
	if half > 0 {
		w.suspects = append(w.suspects, slices.Clone(group[:half]))
	}
}

func races(r *request) *int    { return &r.races }
func refusals(r *request) *int { return &r.refusals }
func faults(r *request) *int   { return &r.faults }

// charge counts a failure against each request, fails those that reach the limit, and returns the rest.
func charge(group []*request, err error, counter func(*request) *int, limit int) (rest []*request) {
	for _, req := range group {
		count := counter(req)
		if *count++; *count < limit {
			rest = append(rest, req)
		} else {
			req.answer(store.Revision{}, err)
		}
	}
	return rest
}
