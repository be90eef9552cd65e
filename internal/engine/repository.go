// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// Repository is a store that only the engine can write to, with what the lifecycle needs to know about it.
type Repository struct {
	store.Reader
	Settings
	writer store.Writer
	// host is nil without a provider.
	host *host.Tracker
}

// Settings are what the lifecycle needs to know about a Repository.
type Settings struct {
	ID store.ID
	// URL goes into locks, so it holds no credentials.
	URL        string
	Deployment bool
	// Deleted ends the renders of a repository that is no longer registered.
	Deleted Probe
	Policy  Policy
	// MergeMethod is as in host.Merge.
	MergeMethod string
	// Operator is the user name of the manager itself.
	Operator string
}

// NewRepository takes a store over, and its host, which is nil without a provider.
func NewRepository(stored store.Repository, api *host.Tracker, settings Settings) Repository {
	return Repository{Reader: stored, Settings: settings, writer: stored, host: api}
}

// CheckHost fails if the Repository publishes by pull request, and cannot use its host.
func (r Repository) CheckHost(ctx context.Context) error {
	switch {
	case !r.Policy.ByPullRequest:
		return nil
	case r.host == nil:
		return errNoHost
	}
	return hostError("show the repository", r.host.Check(ctx))
}

// CommitStatuses returns the newest status of each name that the Git host has for a commit.
func (r Repository) CommitStatuses(ctx context.Context, commit string) ([]host.Status, error) {
	if err := r.CheckCommitStatuses(); err != nil {
		return nil, err
	}
	return r.host.Statuses(ctx, commit)
}

// CheckCommitStatuses fails if there is no host to ask for them.
func (r Repository) CheckCommitStatuses() error {
	if r.host == nil {
		return refuse(Invalid, "commit statuses need spec.git.provider")
	}
	return nil
}

// Find returns nil if the snapshot has no such revision.
func (r Repository) Find(ctx context.Context, key store.Key) (*store.Revision, error) {
	revisions, err := r.Revisions(ctx, key.Package)
	for i := range revisions {
		if revisions[i].Key == key {
			return new(revisions[i]), nil
		}
	}
	return nil, err
}

// Lock returns the place of a revision.
func (r Repository) Lock(rev store.Revision) kptfile.Lock {
	return kptfile.Lock{Repo: r.URL, Directory: rev.Package, Ref: rev.Ref, Commit: rev.Commit}
}
