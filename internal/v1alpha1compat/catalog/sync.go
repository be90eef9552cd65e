// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
	"github.com/porch-operator/porch/internal/v1alpha1compat/migration"
)

const (
	// syncWorkers bounds the writes that one sync has in flight.
	syncWorkers = 16
	// Reservation is how long a create may take to reach Git before its record is given up.
	Reservation = 2 * time.Minute
)

// Scope is some of a Repository's revisions, with their records.
type Scope struct {
	repo    Repository
	Records []*metastore.Record
	look    func(context.Context) (map[store.Key]sighting, error)
	found   map[store.Key]sighting
}

// Whole reads all records of a Repository from the store.
func (c *Catalog) Whole(ctx context.Context, repo Repository) (*Scope, error) {
	page, err := c.Store.List(ctx, metastore.Query{Namespace: repo.ID.Namespace, Repository: repo.ID.Name})
	return &Scope{repo: repo, Records: page.Records, look: func(ctx context.Context) (map[store.Key]sighting, error) {
		listing, err := repo.List(ctx)
		return repo.sightings(listing.Revisions), err
	}}, err
}

// Package takes the records of one package from the mirror.
func (c *Catalog) Package(repo Repository, pkg string) *Scope {
	return &Scope{repo: repo, Records: c.Mirror.Package(repo.Key(), pkg), look: func(
		ctx context.Context,
	) (map[store.Key]sighting, error) {
		return repo.look(ctx, pkg)
	}}
}

// CatchUp makes the snapshot at least as new as the records. It asks the remote only if the two differ.
func (s *Scope) CatchUp(ctx context.Context) (err error) {
	if s.found, err = s.look(ctx); err != nil {
		return err
	}
	known := byKey(s.Records)
	differs := slices.ContainsFunc(s.Records, func(record *metastore.Record) bool {
		return s.stray(record) || !s.repo.agrees(record, s.found[record.Name().Key])
	})
	for key := range s.found {
		differs = differs || (known[key] == nil && !s.repo.Object.Migrated())
	}
	if !differs {
		return nil
	}
	if err := s.repo.Refresh(ctx); err != nil {
		return err
	}
	s.found, err = s.look(ctx)
	return err
}

// stray reports whether a record has no revision, and will get none.
func (s *Scope) stray(record *metastore.Record) bool {
	return s.found[record.Name().Key].rev == nil &&
		(!record.Reserved() || time.Since(record.Created.Time) > Reservation)
}

// Sync gives each revision its record, and removes the records that have no revision. Under v1alpha2 it only removes.
func (c *Catalog) Sync(ctx context.Context, s *Scope) error {
	if err := s.CatchUp(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(syncWorkers)
	for _, record := range s.Records {
		if s.stray(record) {
			group.Go(func() error { return ignoreConflict(c.forget(ctx, s.repo, record)) })
		}
	}
	known := byKey(s.Records)
	for key, seen := range s.found {
		if s.repo.Object.Migrated() || c.upToDate(ctx, s.repo, known[key], seen) {
			continue
		}
		group.Go(func() error {
			_, err := c.update(ctx, s.repo, key, known[key], seen, nil)
			if errors.Is(err, metastore.ErrInvalid) {
				log.FromContext(ctx).Error(err, "Cannot record a revision", "revision", s.repo.KeyOf(key))
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

func (c *Catalog) upToDate(ctx context.Context, repo Repository, record *metastore.Record, seen sighting) bool {
	if !repo.agrees(record, seen) {
		return false
	}
	object, err := c.Object(ctx, record.Key)
	if object == nil {
		return err == nil
	}
	next := record.Clone()
	migration.ToRecord(object, next)
	return next.Equal(record)
}

// ignoreConflict is for a write whose loss is harmless: the write that won brings the record up for a sync again.
func ignoreConflict(err error) error {
	if errors.Is(err, metastore.ErrConflict) {
		return nil
	}
	return err
}

// forget removes the record of a revision that has left Git.
func (c *Catalog) forget(ctx context.Context, repo Repository, record *metastore.Record) error {
	// A remote that has lost even its branch is more likely broken than emptied.
	if _, err := repo.EnsureBranch(ctx); err != nil {
		return err
	}
	if record.Inherited != nil && !repo.Object.Migrated() {
		if err := c.discardLeftover(ctx, record); err != nil {
			return err
		}
	}
	err := c.Store.Remove(ctx, record)
	if err == nil {
		c.reportLoss(repo, record)
	}
	return err
}

// discardLeftover keeps the object that a rollback left from passing its metadata to a new revision of that name.
func (c *Catalog) discardLeftover(ctx context.Context, record *metastore.Record) error {
	object, err := c.Object(ctx, record.Key)
	if object == nil {
		return err
	}
	// Its finalizers are copies of those that the record had.
	released := object.DeepCopy()
	released.Finalizers = nil
	if err = c.Client.Patch(ctx, released, client.MergeFrom(object)); err == nil {
		err = c.Client.Delete(ctx, released, client.Preconditions{UID: &object.UID})
	}
	return client.IgnoreNotFound(err)
}
