// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/porch-operator/porch/internal/store"
)

const (
	// After a refusal, the wait starts at firstWait and is tripled each time. Five logins in three minutes stay well
	// below what gets an account locked or an address banned.
	firstWait   = 2 * time.Second
	longestWait = 10 * time.Minute
	// A credential that has failed for this many repositories in a row is not tried on more.
	maxFailing = 3
	// patience is the longest that a call sits out a rate limit, or waits for the verdict on a login.
	patience = 3 * time.Second
	// firstGuess is the wait after a rate limit that names no end.
	firstGuess = time.Minute
	// longestLimit keeps a wrong header from stopping a credential for good.
	longestLimit = time.Hour
)

// Gates hold back the calls of each credential that a server has refused, or has asked to wait.
// The zero value is ready to use.
type Gates struct {
	mu       sync.Mutex
	accounts map[accountKey]*account
	swept    time.Time
}

type accountKey struct{ server, account string }

type account struct {
	used time.Time
	// versions has that of each Secret with this login, which the refusals are about.
	versions map[string]string
	// shared counts the refusals since the last success anywhere, and failing has their places.
	shared  refusals
	failing map[string]bool
	places  map[string]*refusals
	// proven says that the last verdict was a success. Until then, trying counts the calls that have none yet, the
	// last of which began at tried, and verdict is closed when one ends.
	proven  bool
	trying  int
	tried   time.Time
	verdict chan struct{}
	// limited is the end of a rate limit.
	limited time.Time
	// guessed is the last wait for a limit that named no end.
	guessed time.Duration
	// created has the times of the last hour's calls that made something.
	created []time.Time
}

type refusals struct {
	wait  time.Duration
	until time.Time
	err   error
}

func (r *refusals) add(err error) {
	// Calls that were under way together count once.
	if now := time.Now(); !now.Before(r.until) {
		r.wait = min(max(3*r.wait, firstWait), longestWait)
		r.until = now.Add(r.wait)
	}
	r.err = err
}

// Gate is the part of Gates for one call.
type Gate struct {
	gates   *Gates
	account *account
	place   string
	// anonymous calls have no login to lock, so only rate limits hold them back.
	anonymous bool
	refused   func()
}

// For returns the gate of a credential on a server. A place is what the server may refuse on its own, such as
// pushing to one repository.
func (g *Gates) For(server, place string, creds store.Credentials) Gate {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	if now.Sub(g.swept) > longestLimit {
		g.swept = now
		maps.DeleteFunc(g.accounts, func(_ accountKey, a *account) bool { return now.Sub(a.used) > longestLimit })
	}
	if g.accounts == nil {
		g.accounts = map[accountKey]*account{}
	}
	key := accountKey{server, creds.Account}
	a := cmp.Or(g.accounts[key], &account{verdict: make(chan struct{}), versions: map[string]string{}})
	if version, known := a.versions[creds.Source]; a.places == nil || (known && version != creds.Version) {
		a.proven, a.shared, a.failing, a.places = false, refusals{}, map[string]bool{}, map[string]*refusals{}
	}
	g.accounts[key], a.used, a.versions[creds.Source] = a, now, creds.Version
	return Gate{g, a, creds.Source + " " + place, creds.Account == "", creds.Refused}
}

// Enter fails if the call must not be made yet. Otherwise Leave should follow.
func (g Gate) Enter(ctx context.Context) error {
	for {
		wait, verdict, err := g.admit()
		if err != nil || wait <= 0 {
			return err
		}
		select {
		case <-time.After(wait):
		case <-verdict:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// admit lets a call in, refuses it, or says how long it waits at most for the verdict on another.
func (g Gate) admit() (time.Duration, <-chan struct{}, error) {
	g.gates.mu.Lock()
	defer g.gates.mu.Unlock()
	a, now := g.account, time.Now()
	own, limit := a.places[g.place], a.limited.Sub(now)
	switch worked := own != nil && own.err == nil; {
	case own != nil && now.Before(own.until):
		return 0, nil, own.err
	case !worked && len(a.failing) >= maxFailing && now.Before(a.shared.until):
		return 0, nil, a.shared.err
	case limit > patience:
		return 0, nil, LimitedError{a.limited}
	case limit > 0:
		return limit, nil, nil
	case a.proven || g.anonymous:
		return 0, nil, nil
	}
	// A hundred Repositories that start with one wrong password must not all try it at once.
	if wait := patience - now.Sub(a.tried); a.trying >= maxFailing && wait > 0 {
		return wait, a.verdict, nil
	} else if wait <= 0 {
		a.trying = 0
	}
	a.trying, a.tried = a.trying+1, now
	return 0, nil, nil
}

// Leave takes in how the call ended, and returns the error to report.
func (g Gate) Leave(err error) error {
	if g.anonymous {
		return err
	}
	g.gates.mu.Lock()
	defer g.gates.mu.Unlock()
	a := g.account
	if a.trying > 0 {
		a.trying--
		close(a.verdict)
		a.verdict = make(chan struct{})
	}
	if err != nil && !errors.Is(err, store.ErrAuth) {
		return err
	}
	a.proven = err == nil
	if err == nil {
		a.places[g.place], a.shared = &refusals{}, refusals{}
		clear(a.failing)
		return nil
	}
	if g.refused != nil {
		g.refused()
	}
	err = fmt.Errorf("%w; tried less and less often, and at once when the Secret changes", err)
	a.places[g.place], a.failing[g.place] = cmp.Or(a.places[g.place], &refusals{}), true
	a.places[g.place].add(err)
	a.shared.add(err)
	return err
}
