// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"slices"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

// A push holds at most this much, unless one change alone is larger.
const (
	maxBatchChanges = 200
	maxBatchBytes   = 32 << 20
)

// request is a caller's change, from the queue to its answer.
type request struct {
	ctx  context.Context
	view view
	size int64
	plan func(*planner) error

	// Only the worker uses these.
	races, refusals, faults int
	// unconfirmed are the pushes of this change that got no report, and may still land.
	unconfirmed []*plannedChange

	done   chan struct{}
	result store.Revision
	err    error
}

func (r *request) abandoned() bool {
	return r.ctx.Err() != nil
}

func (r *request) answer(result store.Revision, err error) {
	r.result, r.err = result, err
	close(r.done)
}

func failAll(requests []*request, err error) {
	for _, req := range requests {
		req.answer(store.Revision{}, err)
	}
}

// plannedChange is a request as one push carries it.
type plannedChange struct {
	request *request
	updates []update
	// result is nil unless the change leaves a revision.
	result *revision
	// tidying says that the change only removes leftovers.
	tidying bool
	// witness is a commit that was made for this push, so that finding it on the remote proves the push.
	witness hash
	// err is why the change cannot be made.
	err error
}

func (c *plannedChange) answer() {
	if c.result == nil {
		c.request.answer(store.Revision{}, c.err)
	} else {
		c.request.answer(c.result.Revision, nil)
	}
}

// batch is the changes of one push, each planned on top of those before it.
type batch struct {
	remote *remote
	atomic bool
	limit  store.PushLimit
	// full says that a change has met the limit, so that the later ones wait behind it.
	full bool
	// before is the remote as it is, and after as the push will leave it.
	before, after *snapshot
	made          *objects.Overlay

	changes []*plannedChange
	// verdicts push nothing, but rest on earlier changes, and so hold only if those land.
	verdicts []*plannedChange
	// postponed are requests that must wait for the next push.
	postponed []*request
	// touched has the refs that the changes move, and whether the move was one of a view's branch.
	touched map[string]bool
}

// newBatch plans the requests. It fails only if the cache is damaged.
func (r *remote) newBatch(requests []*request, atomic bool) (*batch, error) {
	b := &batch{remote: r, atomic: atomic, before: r.current.Load(), touched: map[string]bool{}}
	b.made = objects.NewOverlay(b.before.disk)
	b.after = b.before.fork()
	b.after.objects = b.made
	for _, req := range requests {
		b.limit = tighter(b.limit, req.view.pushLimit)
	}
	for _, req := range requests {
		if b.full || !b.before.scope.covers(req.view.place) {
			b.postponed = append(b.postponed, req)
		} else if err := b.add(req); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *batch) add(req *request) error {
	p := &planner{view: req.view, remote: b.remote, state: b.after, atomic: b.atomic, made: objects.NewOverlay(b.made)}
	c := &plannedChange{request: req}
	if _, c.err = intact(b.after, func(*snapshot) (bool, error) { return true, req.plan(p) }); isDamage(c.err) {
		return c.err
	}
	if c.err != nil {
		b.verdicts = append(b.verdicts, c)
		return nil
	}
	if b.full = b.overflows(p.updates); b.full || slices.ContainsFunc(p.updates, b.overlaps) {
		b.postponed = append(b.postponed, req)
		return nil
	}
	if b.atomic && b.limit.Refs > 0 && !fits(b.limit, &plannedChange{updates: p.updates}) {
		// It is the batch's first change, and has to go in stages, for which it is planned with more care.
		b.atomic = false
		return b.add(req)
	}
	if err := b.accept(c, p); err != nil {
		return err
	}
	if len(c.updates) == 0 {
		b.verdicts = append(b.verdicts, c)
	} else {
		b.changes = append(b.changes, c)
	}
	return nil
}

// overlaps holds for a second update of one ref. Commits on a branch chain, but a tag that is deleted
// and made again would be a forced update.
func (b *batch) overlaps(u update) bool {
	chained, touched := b.touched[u.Name]
	return touched && (!chained || u.stage != moveBranch)
}

// accept makes a plan part of the state that later plans see.
func (b *batch) accept(c *plannedChange, p *planner) (err error) {
	var was *revision
	if p.key != nil {
		if was, err = p.find(b.after, *p.key); err != nil {
			return err
		}
	}
	c.updates = p.updates
	if b.atomic && !b.before.disk.Has(p.lastCommit) {
		c.witness = p.lastCommit
	}
	b.made.Merge(p.made)
	for _, u := range c.updates {
		b.touched[u.Name] = u.stage == moveBranch
		if err := b.after.set(u.Name, u.New); err != nil {
			return err
		}
	}
	if p.key != nil {
		c.result, err = p.find(b.after, *p.key)
		c.tidying = was != nil && c.result != nil && same(was.Revision, c.result.Revision)
	}
	return err
}

// commands returns the updates of some changes in the given stages, with the moves of a branch joined into one.
func commands(changes []*plannedChange, stages ...stage) []wire.Update {
	var all []wire.Update
	at := map[string]int{}
	for _, c := range changes {
		for _, u := range c.updates {
			if i, seen := at[u.Name]; seen {
				all[i].New = u.New
			} else if slices.Contains(stages, u.stage) {
				at[u.Name] = len(all)
				all = append(all, u.Update)
			}
		}
	}
	return all
}

func requestsOf(changes []*plannedChange) []*request {
	requests := make([]*request, len(changes))
	for i, c := range changes {
		requests[i] = c.request
	}
	return requests
}
