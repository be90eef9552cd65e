// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

var errOvertaken = errors.New("another writer changed a ref between the steps of the push")

// outcome is what the server reported on a batch. err is nil only if it accepted every update.
type outcome struct {
	wire.Report
	err error
}

func (o *outcome) add(report wire.Report, err error) {
	maps.Copy(o.Accepted, report.Accepted)
	maps.Copy(o.Refused, report.Refused)
	if o.err == nil {
		o.err = err
	}
}

func (o *outcome) refused() bool {
	return errors.Is(o.err, store.ErrRefused)
}

// push sends a batch on the session that it was planned for, and closes that.
func (b *batch) push(session *wire.Session, pack []byte) *outcome {
	if !b.atomic {
		return b.pushInStages(session, pack)
	}
	defer session.Close()
	report, err := session.Push(countedFirst(commands(b.changes, moveBranch, writeRefs, deleteRefs)), pack)
	return &outcome{report, err}
}

// pushInStages lets each change go on only as far as the server accepts it.
func (b *batch) pushInStages(session *wire.Session, pack []byte) *outcome {
	o := &outcome{Report: wire.Report{Accepted: map[string]bool{}, Refused: map[string]bool{}}}
	going := slices.Clone(b.changes)
	for _, step := range []stage{moveBranch, writeRefs, deleteRefs} {
		for part := range slices.Chunk(commands(going, step), cmp.Or(b.limit.Refs, math.MaxInt)) {
			if session == nil {
				var err error
				if session, err = b.remote.open(wire.ReceivePack); err != nil {
					o.add(wire.Report{}, err)
					return o
				}
				going = o.stillStanding(going, session.Refs)
				wanted := commands(going, step)
				part = slices.DeleteFunc(part, func(u wire.Update) bool { return !slices.Contains(wanted, u) })
			}
			if len(part) > 0 {
				o.add(session.Push(part, pack))
			}
			session.Close()
			session = nil
		}
		if step == moveBranch && o.err != nil {
			// New drafts may descend from the commits that the branch did not take.
			break
		}
		going = slices.DeleteFunc(going, func(c *plannedChange) bool {
			return slices.ContainsFunc(c.updates, func(u update) bool { return u.stage == step && !o.Accepted[u.Name] })
		})
	}
	return o
}

// stillStanding drops the changes whose new ref someone has since moved, or taken for a leftover and removed.
// To delete their old ref as well could lose the revision.
func (o *outcome) stillStanding(changes []*plannedChange, refs map[string]hash) []*plannedChange {
	return slices.DeleteFunc(changes, func(c *plannedChange) bool {
		overtaken := slices.ContainsFunc(c.updates, func(u update) bool {
			return u.stage == writeRefs && o.Accepted[u.Name] && refs[u.Name] != u.New
		})
		if overtaken {
			o.add(wire.Report{}, errOvertaken)
		}
		return overtaken
	})
}

// landed reports whether a snapshot from after the push shows the change as made, and gives its revision.
func (c *plannedChange) landed(s *snapshot, o *outcome) (store.Revision, bool) {
	if slices.ContainsFunc(c.updates, func(u update) bool { return u.stage == moveBranch && o.Refused[u.Name] }) {
		return store.Revision{}, false
	}
	witnessed := !o.refused() && s.disk.Has(c.witness) &&
		!slices.ContainsFunc(c.updates, func(u update) bool { return s.refs[u.Name] == u.Old })
	if c.result == nil {
		return store.Revision{}, witnessed || !slices.ContainsFunc(c.updates, func(u update) bool {
			return !o.Accepted[u.Name] && s.refs[u.Name] != u.New
		})
	}
	// If this cannot be read, the next plan meets the same error and reports it.
	current, _ := c.request.view.find(s, c.result.Key)
	if current != nil && same(current.Revision, c.result.Revision) {
		return current.Revision, !c.tidying || !current.Unfinished
	}
	return c.result.Revision, witnessed
}

// undo returns the updates that take back what the server accepted of a change that failed as a whole.
// The branch stays, since only force could move it back.
func (c *plannedChange) undo(s *snapshot, o *outcome) (updates []wire.Update) {
	for _, u := range c.updates {
		if u.stage != moveBranch && o.Accepted[u.Name] && s.refs[u.Name] == u.New &&
			(u.Old.IsZero() || u.New.IsZero()) {
			updates = append(updates, wire.Update{Name: u.Name, Old: u.New, New: u.Old})
		}
	}
	return updates
}

// raced reports whether another writer moved a ref of the batch.
func (b *batch) raced(s *snapshot, o *outcome) bool {
	return errors.Is(o.err, errOvertaken) ||
		slices.ContainsFunc(commands(b.changes, moveBranch, writeRefs, deleteRefs), func(u wire.Update) bool {
			return !o.Accepted[u.Name] && s.refs[u.Name] != u.Old
		})
}
