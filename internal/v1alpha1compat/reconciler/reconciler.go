// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package reconciler looks after the records of v1alpha1 revisions between requests: it follows Git, acts on owners
// that have gone, and hands records over to v1alpha2 objects.
package reconciler

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// workers bounds both the packages that are reconciled at once, and the writes of one sync.
const workers = 16

// Reconciler implements lookup.V1alpha1.
type Reconciler struct {
	*catalog.Catalog

	// retries takes the v1alpha2 Repositories whose sync went on without the store.
	retries chan event.TypedGenericEvent[target]
}

var _ lookup.V1alpha1 = &Reconciler{}

// Current implements lookup.V1alpha1.
func (r *Reconciler) Current(ctx context.Context, found *lookup.Found, key store.Key) (*store.Revision, error) {
	repo := catalog.Repository{Repository: found.Store, Object: found.Repository}
	entry, err := r.Catalog.Current(ctx, repo, key, nil)
	if err != nil || entry.Revision == nil {
		return nil, err
	}
	found.Metadata, found.Decisions = catalog.PackageRevision(entry.Record).ObjectMeta, entry.Record.Decisions
	rev := *entry.Revision
	rev.MovedFrom = entry.Record.Seen.MovedFrom
	return &rev, nil
}

// Recorded implements lookup.V1alpha1. A v1alpha2 Repository does not wait for a store that is down.
func (r *Reconciler) Recorded(ctx context.Context, object *configv1alpha1.Repository) ([]store.Revision, error) {
	page, err := r.Store.List(ctx, metastore.Query{Namespace: object.Namespace, Repository: object.Name})
	if err != nil && !object.Migrated() {
		return nil, err
	}
	var revisions []store.Revision
	for _, record := range page.Records {
		if !record.Visible() || record.Seen.Status.SelfLock == nil || record.Seen.Status.SelfLock.Git == nil {
			continue
		}
		seen, lock := record.Seen, record.Seen.Status.SelfLock.Git
		revisions = append(revisions, store.Revision{
			Key: record.Name().Key, State: seen.State, OnBranch: seen.OnBranch, Ref: lock.Ref, Commit: lock.Commit,
			Tree: seen.Tree,
		})
	}
	return revisions, nil
}

// Sync implements lookup.V1alpha1. A v1alpha2 Repository does not wait for a store that is down.
func (r *Reconciler) Sync(ctx context.Context, object *configv1alpha1.Repository) error {
	repo, err := r.Open(object)
	if err != nil {
		return err
	}
	err = metastore.ErrUnavailable
	if !object.Migrated() || r.Mirror.Following() {
		err = r.syncAll(ctx, repo)
	}
	if !object.Migrated() || !errors.Is(err, metastore.ErrUnavailable) {
		return err
	}
	select {
	case r.retries <- event.TypedGenericEvent[target]{Object: target{repository: repo.Key(), whole: true}}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *Reconciler) syncAll(ctx context.Context, repo catalog.Repository) error {
	if err := r.importOnce(ctx, repo); err != nil {
		return err
	}
	scope, err := r.Whole(ctx, repo)
	if err != nil {
		return err
	}
	if !repo.Object.Migrated() {
		return r.settle(ctx, repo, scope)
	}
	if len(scope.Records) == 0 {
		return nil
	}
	// Discovery comes next, and reads the mirror.
	r.Mirror.Recheck(repo.Key())
	var newest metastore.Version
	for _, record := range scope.Records {
		newest = max(newest, record.Version)
	}
	return errors.Join(r.settle(ctx, repo, scope), r.Mirror.Await(ctx, newest))
}

// settle brings the records of a scope in step with Git, and then does what each of them is waiting for.
func (r *Reconciler) settle(ctx context.Context, repo catalog.Repository, scope *catalog.Scope) error {
	if err := r.Catalog.Sync(ctx, scope); err != nil {
		return err
	}
	if repo.Object.Migrated() {
		return each(ctx, scope.Records, func(ctx context.Context, record *metastore.Record) error {
			return r.handOver(ctx, repo, record)
		})
	}
	return each(ctx, scope.Records, func(ctx context.Context, record *metastore.Record) error {
		return r.collect(ctx, repo, record)
	})
}

// each passes over a write that loses a race: the one that won brings its package up again.
func each(ctx context.Context, records []*metastore.Record, do func(context.Context, *metastore.Record) error) error {
	var group errgroup.Group
	group.SetLimit(workers)
	for _, record := range records {
		group.Go(func() error {
			if err := do(ctx, record); !errors.Is(err, metastore.ErrConflict) && !errors.Is(err, store.ErrConflict) &&
				!apierrors.IsConflict(err) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

// repository returns nil for one that is missing or being deleted.
func repository(ctx context.Context, reader client.Reader, key metastore.Key) (*configv1alpha1.Repository, error) {
	object := &configv1alpha1.Repository{}
	if err := reader.Get(ctx, key, object); err != nil || !object.DeletionTimestamp.IsZero() {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}
