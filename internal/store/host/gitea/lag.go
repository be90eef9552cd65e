// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package gitea

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/porch-operator/porch/internal/store/host"
)

// queueLag covers the queue in which Gitea handles a deleted branch. It then closes every pull request from a branch of
// that name, also one that was opened meanwhile.
const queueLag = 6 * time.Second

// endings remembers when a branch's pull request was last seen to have ended, since the branch is deleted next.
type endings struct {
	mu sync.Mutex
	at map[string]time.Time
}

func (e *endings) note(pull host.PullRequest) {
	if pull.State == host.Open {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.at, func(_ string, at time.Time) bool { return time.Since(at) > queueLag })
	e.at[pull.Head] = time.Now()
}

// await returns once a new pull request from a branch is safe from that queue.
func (e *endings) await(ctx context.Context, head string) error {
	e.mu.Lock()
	safe := e.at[head].Add(queueLag)
	e.mu.Unlock()
	select {
	case <-time.After(time.Until(safe)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
