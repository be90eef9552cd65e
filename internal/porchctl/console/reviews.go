// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/porch-operator/porch/internal/porchctl/changes"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/review"
)

const (
	// retryAge is when a change that could not be read is asked for again.
	retryAge = 5 * time.Second
	// idleAge is when a change that no page has asked for is dropped.
	idleAge = 30 * time.Minute
)

// reviews keeps the changes of revisions, so that an inbox costs a read only for what is new in it.
type reviews struct {
	life   context.Context
	client *cluster.Client

	mu     sync.Mutex
	byName map[string]*reading
	// grouped is the last answer of changes.Group, which was for ungrouped.
	ungrouped []*changes.Shown
	grouped   [][]*changes.Shown
}

// reading is one revision's change, which is on its way until done is closed.
type reading struct {
	revision *cluster.Revision
	// basis changes with the revision, and with what it is compared with.
	basis string
	asked time.Time

	done  chan struct{}
	shown *changes.Shown
	err   error
	ended time.Time
}

func (r *reading) ready() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func newReviews(life context.Context, client *cluster.Client) *reviews {
	return &reviews{life: life, client: client, byName: map[string]*reading{}}
}

func keyOf(rev *cluster.Revision) string        { return rev.Namespace + "/" + rev.Name }
func packageKeyOf(rev *cluster.Revision) string { return rev.Namespace + "/" + rev.PackageKey() }

// request starts to read the changes of the wanted revisions that it does not have. all are those around them.
func (r *reviews) request(wanted, all []*cluster.Revision) []*reading {
	published := map[string][]string{}
	for _, rev := range all {
		if rev.Number != 0 {
			published[packageKeyOf(rev)] = append(published[packageKeyOf(rev)], rev.Name, rev.Tree)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	readings, missing := make([]*reading, len(wanted)), map[string][]*reading{}
	for i, rev := range wanted {
		basis := strings.Join(append([]string{rev.ResourceVersion, rev.Tree}, published[packageKeyOf(rev)]...), " ")
		known := r.byName[keyOf(rev)]
		if known == nil || known.basis != basis ||
			(known.ready() && known.err != nil && time.Since(known.ended) > retryAge) {
			known = &reading{revision: rev, basis: basis, done: make(chan struct{})}
			r.byName[keyOf(rev)], missing[rev.Namespace] = known, append(missing[rev.Namespace], known)
		}
		readings[i], known.asked = known, time.Now()
	}
	maps.DeleteFunc(r.byName, func(_ string, known *reading) bool { return time.Since(known.asked) > idleAge })
	if len(missing) > 0 {
		go r.load(missing)
	}
	return readings
}

func (r *reviews) load(byNamespace map[string][]*reading) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for namespace, readings := range byNamespace {
		c := r.client.In(namespace)
		if len(readings) > atOnce {
			c.LearnRepositories(r.life)
		}
		for _, one := range readings {
			group.Go(func() error {
				defer close(one.done)
				ctx, cancel := context.WithTimeout(r.life, pageTime)
				defer cancel()
				one.shown, one.err = changes.Load(ctx, c, one.revision, review.Options{})
				one.ended = time.Now()
				return nil
			})
		}
	}
	_ = group.Wait()
}

// await returns how many of the readings are still on their way after a while.
func await(ctx context.Context, readings []*reading, patience time.Duration) (pending int) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, one := range readings {
		select {
		case <-one.done:
		case <-ctx.Done():
		}
		if !one.ready() {
			pending++
		}
	}
	return pending
}

func (r *reviews) group(all []*changes.Shown) [][]*changes.Shown {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(all, r.ungrouped) {
		r.ungrouped, r.grouped = all, changes.Group(all)
	}
	return r.grouped
}
