// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/porch-operator/porch/internal/store"
)

const (
	computingPause = 400 * time.Millisecond
	computingLimit = 8 * time.Second
)

// ComputingError is a merge that the host may allow once it has looked at the pull request.
type ComputingError struct{ HeldError }

// Insist makes a merge, and tries it again for a moment while it gives a ComputingError.
func Insist(ctx context.Context, merge func() error) error {
	for deadline := time.Now().Add(computingLimit); ; {
		err := merge()
		computing, ok := errors.AsType[*ComputingError](err)
		if !ok {
			return err
		} else if time.Now().After(deadline) {
			return &computing.HeldError
		}
		select {
		case <-time.After(computingPause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Declined reports whether an error is the host's answer about a request, and not about us or itself.
func Declined(err error) bool {
	return Refusal(err).Code/100 == http.StatusBadRequest/100
}

// OrExisting completes Open, where the host has refused with the given code because a pull request is open already.
func OrExisting(ctx context.Context, api Host, between Branches, code int, err error) (PullRequest, error) {
	if Refusal(err).Code == code {
		if last, _ := api.LastPullRequest(ctx, between.Head, between.Base); last != nil && last.State == Open {
			return *last, nil
		}
	}
	return PullRequest{}, err
}

// UnlessEnded completes Close, which hosts refuse for a pull request that has ended.
func UnlessEnded(ctx context.Context, api Host, number int64, err error) error {
	if Declined(err) {
		if pull, _ := api.PullRequest(ctx, number); pull.State == Closed || pull.State == Merged {
			return nil
		}
	}
	return err
}

// Unseen completes Check. Hosts hide a private repository from a token that may not read it.
func Unseen(err error) error {
	if Refusal(err).Code == http.StatusNotFound {
		return fmt.Errorf("%w: the API does not show the repository: %w", store.ErrAuth, err)
	}
	return err
}

// Newest keeps the first status of each name, in a list that has the newest first.
func Newest(all []Status) []Status {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(status Status) bool {
		older := seen[status.Name]
		seen[status.Name] = true
		return older
	})
}
