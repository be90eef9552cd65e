// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/subprocess/turns"
)

// errUnwanted is a conflict, so that every caller starts over from what is there now.
var errUnwanted = fmt.Errorf("%w: it was changed or deleted during the render", store.ErrConflict)

// whileWanted runs the steps that prepare a push, in the turns of the repository's namespace. It ends them when their
// result could not be stored any more. A push is never among them, since one that is cut short may land unseen.
func (w *work) whileWanted(ctx context.Context, steps ...func(context.Context) error) error {
	repo, req := w.repo, w.req
	ctx, stop := turns.Until(function.WithTenant(ctx, repo.ID.Namespace), func(ctx context.Context) error {
		if repo.Deleted.check(ctx) || req.Withdrawn.check(ctx) || moved(ctx, repo, req.Current) {
			return errUnwanted
		}
		return nil
	})
	defer stop()
	for _, step := range steps {
		err := step(ctx)
		// A step may take its interruption for a fault of the package.
		if cause := context.Cause(ctx); errors.Is(cause, errUnwanted) {
			return cause
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Probe is asked again and again during slow work, so it reads only caches. In doubt it says no, as a nil one does.
type Probe func(context.Context) bool

func (p Probe) check(ctx context.Context) bool { return p != nil && p(ctx) }

// moved reports whether the snapshot has other content for a draft, or has lost it.
func moved(ctx context.Context, repo Repository, draft *store.Revision) bool {
	if draft == nil {
		return false
	}
	now, err := repo.Find(ctx, draft.Key)
	return err == nil && (now == nil || now.Commit != draft.Commit)
}
