// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/porch-operator/porch/internal/store/connect"
)

// A quiet remote is asked less and less often: after a quarter of the time that it has been quiet.
const (
	shortestPause = 3 * time.Second
	longestPause  = 5 * time.Minute
)

// Pause is how long to wait before asking a host again about something that has stood still since then.
func Pause(since time.Time) time.Duration {
	return min(max(time.Since(since)/4, shortestPause), longestPause)
}

// Tracker is a Host, with what has been learnt of its pull requests. All who use one remote with one credential
// share it, so that one listing serves them all.
type Tracker struct {
	Host
	listing, merging *semaphore.Weighted

	mu sync.Mutex
	// listed is when the last listing began, changed when there last was news, and due when the next listing is.
	listed, changed, due time.Time
	open                 map[Branches]PullRequest
	// seen has what News was last told by each Repository.
	seen map[string]map[Branches]string
	// posted has the last status of ours on each commit of a head.
	posted map[Branches]map[string]Status
	// paced has those whose pull request waits for a rate limit, and so has not been opened.
	paced map[Branches]bool
}

// Branches are the two ends of a pull request.
type Branches struct {
	Head, Base string
}

// Track returns a Tracker that knows nothing yet.
func Track(api Host) *Tracker {
	return &Tracker{
		Host: api, listing: semaphore.NewWeighted(1), merging: semaphore.NewWeighted(1),
		open: map[Branches]PullRequest{}, seen: map[string]map[Branches]string{},
		posted: map[Branches]map[string]Status{}, paced: map[Branches]bool{},
	}
}

// List makes sure of a listing that began after a given time.
func (t *Tracker) List(ctx context.Context, after time.Time) error {
	if err := t.listing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.listing.Release(1)
	t.mu.Lock()
	fresh := t.listed.After(after)
	t.mu.Unlock()
	if fresh {
		return nil
	}
	began := time.Now()
	all, err := t.OpenPullRequests(ctx)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	ended := t.open
	t.listed, t.due, t.open = began, time.Time{}, make(map[Branches]PullRequest, len(all))
	for _, pull := range all {
		t.open[Branches{pull.Head, pull.Base}] = pull
		delete(ended, Branches{pull.Head, pull.Base})
	}
	// One that was opened and closed between two listings leaves them the same, and is news nevertheless.
	for between := range ended {
		for _, seen := range t.seen {
			if _, known := seen[between]; known {
				seen[between] = ""
			}
		}
	}
	return nil
}

// Listed returns the pull request between two branches that is open as far as is known, or nil.
func (t *Tracker) Listed(between Branches) *PullRequest {
	t.mu.Lock()
	defer t.mu.Unlock()
	if pull, ok := t.open[between]; ok {
		return &pull
	}
	return nil
}

// Find returns the newest pull request between two branches, or nil. Unless it must be fresh, the listing will do.
func (t *Tracker) Find(ctx context.Context, between Branches, fresh bool) (*PullRequest, error) {
	if !fresh {
		if err := t.List(ctx, time.Time{}); err != nil {
			return nil, err
		}
		// Hundreds may be waiting their turn, and to ask about each again would use the rate limit up.
		if pull := t.Listed(between); pull != nil || t.isPaced(between) {
			return pull, nil
		}
	}
	if listed := t.Listed(between); listed != nil {
		// A search by branch costs more on some hosts.
		pull, err := t.PullRequest(ctx, listed.Number)
		if err != nil {
			return nil, err
		} else if pull.State == Open {
			return &pull, nil
		}
	}
	pull, err := t.LastPullRequest(ctx, between.Head, between.Base)
	if pull != nil {
		t.Learn(between, *pull)
	}
	return pull, err
}

// Open is that of the Host, and notes whether a rate limit held it back.
func (t *Tracker) Open(ctx context.Context, head, base string, text Text) (PullRequest, error) {
	pull, err := t.Host.Open(ctx, head, base, text)
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, limited := errors.AsType[connect.LimitedError](err); limited {
		t.paced[Branches{head, base}] = true
	} else {
		delete(t.paced, Branches{head, base})
	}
	return pull, err
}

func (t *Tracker) isPaced(between Branches) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.paced[between]
}

// Learn takes in what the host has just said of a pull request.
func (t *Tracker) Learn(between Branches, pull PullRequest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if pull.State == Open {
		t.open[between] = pull
		delete(t.paced, between)
	} else {
		delete(t.open, between)
		delete(t.posted, between)
	}
}

// News takes a description of each head that a Repository has, and returns those whose description is a new one.
// It forgets the heads that the Repository had before.
func (t *Tracker) News(repository string, now map[Branches]string) (news []Branches) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.seen[repository]
	t.seen[repository] = now
	for between := range before {
		if _, stays := now[between]; !stays {
			delete(t.posted, between)
			delete(t.paced, between)
		}
	}
	for between, description := range now {
		if before[between] != description {
			t.changed, t.due, news = time.Now(), time.Time{}, append(news, between)
		}
	}
	return news
}

// Due is when to list again. It is the same for all who share the Tracker.
func (t *Tracker) Due() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.due.Before(time.Now()) {
		t.due = time.Now().Add(Pause(t.changed))
	}
	return t.due
}

// Post sets a status on a commit of a pull request, which is the head of a branch, unless it has that already.
func (t *Tracker) Post(ctx context.Context, between Branches, branch, commit string, status Status) error {
	t.mu.Lock()
	known := t.posted[between][commit] == status
	if !known {
		// A call that fails may have landed.
		delete(t.posted[between], commit)
	}
	t.mu.Unlock()
	if known {
		return nil
	}
	if err := t.SetStatus(ctx, branch, commit, status); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.posted[between] == nil {
		t.posted[between] = map[string]Status{}
	}
	t.posted[between][commit] = status
	return nil
}

// TakeTurn waits until no other merge of ours is under way, since each moves the base of the next.
func (t *Tracker) TakeTurn(ctx context.Context) (done func(), err error) {
	return func() { t.merging.Release(1) }, t.merging.Acquire(ctx, 1)
}
