// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

// Repository is a store, with what the lifecycle needs to know about it.
type Repository struct {
	store.Repository
	ID store.ID
	// URL goes into locks, so it holds no credentials.
	URL        string
	Deployment bool
	// Deleted ends the renders of a repository that is no longer registered.
	Deleted Probe
}

// Find returns nil if the snapshot has no such revision.
func (r Repository) Find(ctx context.Context, key store.Key) (*store.Revision, error) {
	revisions, err := r.Revisions(ctx, key.Package)
	for i := range revisions {
		if revisions[i].Key == key {
			return &revisions[i], nil
		}
	}
	return nil, err
}

// Lock returns the place of a revision.
func (r Repository) Lock(rev store.Revision) kptfile.Lock {
	return kptfile.Lock{Repo: r.URL, Directory: rev.Package, Ref: rev.Ref, Commit: rev.Commit}
}
