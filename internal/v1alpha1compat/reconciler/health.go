// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciler

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

func isPublished(record *metastore.Record) bool {
	return record.Visible() && record.Seen.State.IsPublished()
}

// Published implements lookup.V1alpha1.
func (r *Reconciler) Published(repository client.ObjectKey, pkg string) (published []lookup.Published) {
	for _, record := range r.Mirror.Package(repository, pkg) {
		if !isPublished(record) || record.Leaving {
			continue
		}
		seen := record.Seen
		rev := lookup.Published{Latest: seen.Latest, Tree: seen.Tree, Healthy: record.Healthy()}
		if lock := seen.Status.SelfLock; lock != nil && lock.Git != nil {
			rev.Dated = store.Dated{Commit: lock.Git.Commit, At: seen.Status.PublishedAt.Time}
		}
		rev.SetHealthy = func(ctx context.Context, condition *metav1.Condition) error {
			next := record.Clone()
			if next.Health = nil; condition != nil {
				next.Health = &metastore.Health{Tree: seen.Tree, Condition: *condition}
			}
			_, err := r.Store.Put(ctx, next)
			if errors.Is(err, metastore.ErrConflict) {
				return store.ErrConflict
			}
			return err
		}
		published = append(published, rev)
	}
	return published
}

// WatchPublished implements lookup.V1alpha1.
func (r *Reconciler) WatchPublished(changed func(repository client.ObjectKey, pkg string, judged bool)) {
	r.Mirror.Subscribe(func(record *metastore.Record) {
		if isPublished(record) {
			changed(record.RepositoryKey(), record.Name().Package, record.Healthy() != nil)
		}
	})
}
