// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciler

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision/apis"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
	"github.com/porch-operator/porch/internal/v1alpha1compat/migration"
)

// CarryOver implements lookup.V1alpha1. It reads only the mirror, and handOver adds what that had yet to hear of.
func (r *Reconciler) CarryOver(
	ctx context.Context, repo engine.Repository, rev store.Revision, object *porchv1alpha2.PackageRevision,
) error {
	found := r.Mirror.Get(client.ObjectKeyFromObject(object))
	if found != nil {
		migration.ToObject(found, object)
		if found.Task != nil {
			return nil
		}
	}
	creation, err := repo.Creation(ctx, rev)
	migration.SetSource(object, apis.Source(migration.FromNote(creation)))
	return err
}

// Sources implements lookup.V1alpha1.
func (r *Reconciler) Sources(
	ctx context.Context, repository client.ObjectKey, pkg string,
) (sources []*porchv1alpha2.PackageSource) {
	// They only help to find an upstream, whose search reports its own failure.
	records, _ := r.Mirror.PackageInAnyShard(ctx, repository, pkg)
	for _, record := range records {
		sources = append(sources, apis.Source(record.Task))
	}
	return sources
}

// handOver removes a record, at the very version that its revision's object has been given. So a write that was
// under way during the migration either comes first and is carried, or makes a new record that is carried in turn.
func (r *Reconciler) handOver(ctx context.Context, repo catalog.Repository, found *metastore.Record) error {
	before, err := r.Object(ctx, found.Key)
	if before == nil || lookup.Outlived(before, repo.Object) {
		return err
	}
	object := before.DeepCopy()
	migration.ToObject(found, object)
	objects.Own(object, repo.Object)
	if !equality.Semantic.DeepEqual(before.ObjectMeta, object.ObjectMeta) {
		err = r.Client.Patch(ctx, object, objects.LockedPatch(before))
	}
	if err == nil && found.Deleted != nil {
		err = r.Client.Delete(ctx, object, client.Preconditions{UID: &object.UID})
	}
	if err != nil {
		return client.IgnoreNotFound(fmt.Errorf("migrating the metadata of %s: %w", found.Key.Name, err))
	}
	return r.Store.Remove(ctx, found)
}

// hide takes a revision out of v1alpha1's watches while its Repository cannot finish migrating.
func (r *Reconciler) hide(ctx context.Context, found *metastore.Record) error {
	if !found.Visible() {
		return nil
	}
	hidden := found.Clone()
	hidden.Seen = nil
	_, err := r.Store.Put(ctx, hidden)
	return err
}
