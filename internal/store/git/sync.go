// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

const maxHaves = 256

// sync brings the snapshot up to the remote. Only the worker calls it.
func (r *remote) sync() error {
	began := time.Now()
	err := r.advanceOrRebuild()
	if s := r.current.Load(); s != nil && (errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)) {
		// The old store may be what fills the disk, and nothing else would ever remove it.
		s.disk.MarkDamaged()
		s.disk.Remove()
		err = r.advanceOrRebuild()
	}
	err = remoteError("fetch", r.key.url, err)
	r.cache.observe(r.key.exchange(OperationFetch, began, err))
	return err
}

func (r *remote) advanceOrRebuild() error {
	s := r.current.Load()
	if s != nil && !s.disk.Damaged() && !s.disk.Bloated(r.cache.diskSlack) {
		// Damage may also come to light while the changes are reported.
		if err := r.advance(s, true); !s.disk.Damaged() && !errors.Is(err, wire.ErrNotServed) {
			return err
		}
	}
	err := r.rebuild(true)
	if errors.Is(err, wire.ErrNotServed) {
		// The server has filters, and then does not serve what they left out.
		return r.rebuild(false)
	}
	return err
}

// rebuild leaves readers the old snapshot until the new one is whole.
func (r *remote) rebuild(mayFilter bool) error {
	empty := newSnapshot(r.cache.newStore())
	err := r.advance(empty, mayFilter)
	if err != nil {
		empty.disk.Remove()
	}
	return err
}

// advance fetches and indexes the refs that differ from those of a snapshot, and installs the result.
func (r *remote) advance(from *snapshot, mayFilter bool) error {
	session, err := r.open(wire.UploadPack)
	if err != nil {
		return err
	}
	defer session.Close()
	changed, wanted := changedRefs(from.refs, session.Refs), r.wantedScope()
	wider := wanted.widerThan(from.scope)
	if len(changed) == 0 && !wider && from == r.current.Load() {
		return nil
	}
	for name, target := range from.refs {
		if wider && target == session.Refs[name] && wanted.wants(name) && !from.scope.wants(name) {
			changed = append(changed, name)
		}
	}
	next := from.fork()
	next.scope = wanted
	step := fetchStep{remote: r, from: from, next: next, refs: session.Refs, mayFilter: mayFilter}
	step.names = slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return session.Refs[name].IsZero() || !wanted.wants(name)
	})
	if err := step.fetchRefs(session, from.haves(changed)); err != nil {
		return err
	}
	slices.SortFunc(changed, func(a, b string) int {
		return cmp.Compare(from.disk.Position(session.Refs[a]), from.disk.Position(session.Refs[b]))
	})
	for _, name := range changed {
		if err := next.set(name, session.Refs[name]); err != nil {
			return err
		}
	}
	if err := step.fetchFiles(); err != nil {
		return err
	}
	next.disk.Settle()
	r.install(next)
	return nil
}

// haves picks the tips that new commits most likely build on: where the changed refs were,
// then the ordinary branches, which hold the published tags, then the drafts.
func (s *snapshot) haves(changed []string) []hash {
	var moved, ordinary, drafts []hash
	for _, name := range changed {
		if old, ok := s.refs[name]; ok {
			moved = append(moved, old)
		}
	}
	for name, target := range s.refs {
		if parsed, ours := parseRefName(name); ours && !parsed.state.IsPublished() {
			drafts = append(drafts, target)
		} else if !ours && strings.HasPrefix(name, headsPrefix) {
			ordinary = append(ordinary, target)
		}
	}
	lacking := func(tip hash) bool { return !s.disk.Has(tip) }
	moved = slices.DeleteFunc(moved, lacking)
	haves := slices.DeleteFunc(slices.Concat(moved[:min(len(moved), maxHaves/2)], ordinary, drafts), lacking)
	return distinct(haves[:min(len(haves), maxHaves)])
}

func distinct(hashes []hash) []hash {
	set := make(map[hash]bool, len(hashes))
	for _, h := range hashes {
		set[h] = true
	}
	return slices.Collect(maps.Keys(set))
}

// download waits for a free slot, and fetches into a store.
func (c *Cache) download(
	ctx context.Context, l lane, session *wire.Session, request wire.FetchRequest, into *objects.Store,
) error {
	if len(request.Want) == 0 {
		return nil
	}
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeouts.Transfer)
	defer cancel()
	request.Want = distinct(request.Want)
	if err := into.AddPack(ctx, func(pack io.Writer) error {
		return session.Fetch(request, &limitedPack{lane: l, to: pack})
	}); err != nil {
		return err
	}
	for _, want := range request.Want {
		if !into.Has(want) {
			return fmt.Errorf("%w: it did not send %s", wire.ErrNotServed, want)
		}
	}
	return nil
}
