// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

type credentialSource = func(context.Context) (store.Credentials, error)

// remote is the state that the Repositories of one remoteKey share.
type remote struct {
	cache   *Cache
	key     remoteKey
	client  *wire.Client
	current atomic.Pointer[snapshot]
	// asked is when the worker asked for the listing that it still waits for, or nil.
	asked atomic.Pointer[time.Time]

	ctx    context.Context
	cancel context.CancelCauseFunc
	worker sync.WaitGroup
	writer writer
	// unreported is the snapshot whose successors damage kept from being compared with it. Only the worker uses it.
	unreported *snapshot

	mu          sync.Mutex
	credentials credentialSource
	views       map[store.ID]view
	scope       scope
	logs        map[string]*branchLog
	working     bool
	// wanted is the refresh that has not begun, and refreshing the one that has.
	wanted, refreshing *refresh
	queue              []*request
}

// refresh is one listing and fetch, for all who asked before it began.
type refresh struct {
	done chan struct{}
	err  error
}

func newRemote(c *Cache, key remoteKey) (*remote, error) {
	client, err := wire.NewClient(key.url, c.root, c.timeouts, &c.gates)
	if err != nil {
		return nil, err
	}
	r := &remote{cache: c, key: key, client: client, views: map[store.ID]view{}, logs: map[string]*branchLog{}}
	r.writer.remote = r
	r.ctx, r.cancel = context.WithCancelCause(c.ctx)
	return r, nil
}

func (r *remote) attach(id store.ID, v view, credentials credentialSource) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.views[id], r.credentials, r.scope = v, credentials, r.scope.with(v.place)
}

// detach closes the remote if that was its last user.
func (r *remote) detach(id store.ID) (closed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.views, id)
	if len(r.views) == 0 {
		r.cancel(errClosed)
	}
	return len(r.views) == 0
}

func (r *remote) dispose() {
	r.worker.Wait()
	r.client.Close()
	if s := r.current.Load(); s != nil {
		s.disk.Remove()
	}
}

func (r *remote) login() credentialSource {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.credentials
}

func (r *remote) wantedScope() scope {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.scope
}

// open is only for the worker.
func (r *remote) open(service wire.Service) (*wire.Session, error) {
	r.asked.Store(new(time.Now()))
	defer r.asked.Store(nil)
	return r.client.Open(r.ctx, service, r.login())
}

func remoteError(action, url string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s: %w", action, store.RedactURL(url), err)
}

func (r *remote) hasLoaded(p place) bool {
	s := r.current.Load()
	return s != nil && s.scope.covers(p)
}

// snapshot waits only for the first load of a place.
func (r *remote) snapshot(ctx context.Context, of place) (*snapshot, error) {
	if r.hasLoaded(of) {
		return r.current.Load(), context.Cause(r.ctx)
	}
	r.mu.Lock()
	load := r.refreshing
	r.mu.Unlock()
	if !r.hasLoaded(of) && load != nil {
		if err := r.await(ctx, load); err != nil {
			return nil, err
		}
	}
	if !r.hasLoaded(of) {
		if err := r.refresh(ctx); err != nil {
			return nil, err
		}
	}
	return r.current.Load(), context.Cause(r.ctx)
}

func (r *remote) refresh(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r.mu.Lock()
	if r.wanted == nil {
		r.wanted = &refresh{done: make(chan struct{})}
	}
	next := r.wanted
	r.wake()
	r.mu.Unlock()
	return r.await(ctx, next)
}

func (r *remote) await(ctx context.Context, f *refresh) error {
	patience := r.cache.timeouts.Answer
	var look <-chan time.Time
	if store.IsImpatient(ctx) {
		look = time.Tick(patience / 10)
	}
	for {
		select {
		case <-f.done:
			return f.err
		case <-look:
			if asked := r.asked.Load(); asked != nil && time.Since(*asked) > patience {
				return remoteError("fetch", r.key.url, fmt.Errorf("the Git server has not answered for %s", patience))
			}
		case <-ctx.Done():
			return remoteError("fetch", r.key.url, ctx.Err())
		case <-r.ctx.Done():
			return errClosed
		}
	}
}

// submit queues a change, and waits for its outcome. size is about the bytes that it will push.
func (r *remote) submit(ctx context.Context, v view, size int64, plan func(*planner) error) (store.Revision, error) {
	req := &request{ctx: ctx, view: v, size: size, plan: plan, done: make(chan struct{})}
	r.mu.Lock()
	r.queue = append(r.queue, req)
	r.wake()
	r.mu.Unlock()
	select {
	case <-req.done:
		return req.result, req.err
	case <-ctx.Done():
		return store.Revision{}, remoteError("push to", r.key.url, ctx.Err())
	case <-r.ctx.Done():
		return store.Revision{}, errClosed
	}
}

// wake starts the worker if there is none. The caller holds mu.
func (r *remote) wake() {
	if !r.working && r.ctx.Err() == nil {
		r.working = true
		r.worker.Go(r.work)
	}
}

// work takes turns between refreshing and pushing, so that neither starves the other, and ends when idle.
func (r *remote) work() {
	w := &r.writer
	for {
		r.mu.Lock()
		r.queue = slices.DeleteFunc(r.queue, (*request).abandoned)
		writing := len(r.queue)+len(w.suspects) > 0
		next := r.wanted
		if next == nil && !writing || r.ctx.Err() != nil {
			r.working = false
			r.mu.Unlock()
			return
		}
		r.wanted, r.refreshing = nil, next
		r.mu.Unlock()

		if next != nil {
			next.err = r.sync()
			r.mu.Lock()
			r.refreshing = nil
			r.mu.Unlock()
			close(next.done)
		}
		if writing {
			w.round()
			if r.unreported != nil {
				// If this fails, the next refresh tries again and has a caller to tell.
				_ = r.sync()
			}
		}
	}
}

// install makes a snapshot current, and tells the subscribers what it changed.
func (r *remote) install(after *snapshot) {
	before := r.current.Swap(after)
	if before == nil {
		return
	}
	if before.disk != after.disk {
		defer before.disk.Remove()
	}
	if len(r.cache.listeners()) == 0 {
		return
	}
	before, r.unreported = cmp.Or(r.unreported, before), nil
	refs := changedRefs(before.refs, after.refs)
	r.mu.Lock()
	views := maps.Clone(r.views)
	r.mu.Unlock()
	for id, v := range views {
		if before.scope.covers(v.place) {
			r.cache.Announce(id, v.changedKeys(before, after, refs))
		}
	}
	if after.disk.Damaged() {
		r.unreported = before
	}
}
