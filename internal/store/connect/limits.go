// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package connect

import (
	"net/http"
	"strconv"
	"time"
)

// LimitedError is a call that waits for a rate limit to end.
type LimitedError struct{ Until time.Time }

func (e LimitedError) Error() string {
	return "the Git host's rate limit lasts until " + e.Until.UTC().Format(time.RFC3339)
}

// Heed takes in the rate limit that a reply's headers announce. It returns a LimitedError if that is why it failed.
func (g Gate) Heed(response *http.Response) error {
	header, until := response.Header, time.Time{}
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} {
		reset, err := strconv.ParseInt(header.Get(prefix+"Reset"), 10, 64)
		if err == nil && header.Get(prefix+"Remaining") == "0" {
			until = time.Unix(reset, 0)
		}
	}
	failed := response.StatusCode >= http.StatusBadRequest
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil && failed {
		until = time.Now().Add(time.Duration(seconds) * time.Second)
	} else if date, err := http.ParseTime(header.Get("Retry-After")); err == nil && failed {
		until = date
	}
	if until.IsZero() {
		return nil
	}
	limit := g.limitUntil(until)
	if code := response.StatusCode; code != http.StatusForbidden && code != http.StatusTooManyRequests {
		return nil
	}
	return limit
}

// Limit is for a rate limit that names no end. The wait doubles each time that the limit outlasts it.
func (g Gate) Limit() error {
	g.gates.mu.Lock()
	defer g.gates.mu.Unlock()
	a, now := g.account, time.Now()
	switch {
	case now.Before(a.limited):
		return LimitedError{a.limited}
	case now.Sub(a.limited) > a.guessed:
		a.guessed = firstGuess
	default:
		a.guessed = min(2*a.guessed, longestLimit)
	}
	a.limited = now.Add(a.guessed)
	return LimitedError{a.limited}
}

// limitUntil holds every call of the credential back.
func (g Gate) limitUntil(until time.Time) error {
	g.gates.mu.Lock()
	defer g.gates.mu.Unlock()
	if latest := time.Now().Add(longestLimit); until.After(latest) {
		until = latest
	}
	if until.After(g.account.limited) {
		g.account.limited = until
	}
	return LimitedError{until}
}

// Quota is how many things a credential may create in some time, of at most an hour.
type Quota struct {
	Count int
	Per   time.Duration
}

// Create counts a call that makes something, unless that would exceed a quota.
func (g Gate) Create(quotas ...Quota) error {
	g.gates.mu.Lock()
	defer g.gates.mu.Unlock()
	a, now := g.account, time.Now()
	for len(a.created) > 0 && now.Sub(a.created[0]) > time.Hour {
		a.created = a.created[1:]
	}
	for _, quota := range quotas {
		if first := len(a.created) - quota.Count; first >= 0 && now.Sub(a.created[first]) < quota.Per {
			return LimitedError{a.created[first].Add(quota.Per)}
		}
	}
	a.created = append(a.created, now)
	return nil
}
