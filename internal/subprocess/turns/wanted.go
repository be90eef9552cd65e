// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package turns

import (
	"context"
	"time"
)

// checkEvery is longer than most renders take, so they are never asked about.
const checkEvery = 250 * time.Millisecond

// Until returns a context that ends as soon as unwanted gives a reason, which is then its cause.
// Unwanted is called often, so it should read only caches. It does not run any more once stop has returned.
func Until(ctx context.Context, unwanted func(context.Context) error) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ticks := time.Tick(checkEvery); ctx.Err() == nil; {
			select {
			case <-ticks:
				if reason := unwanted(ctx); reason != nil {
					cancel(reason)
				}
			case <-ctx.Done():
			}
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-done
	}
}
