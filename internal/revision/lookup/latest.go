// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"cmp"
	"context"
	"slices"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// IsLatest reports whether a revision is the highest of its package, among those that are not being deleted.
func (l *Locator) IsLatest(ctx context.Context, repo engine.Repository, rev store.Revision) (bool, error) {
	if rev.Number <= 0 {
		return false, nil
	}
	siblings, err := repo.Revisions(ctx, rev.Package)
	if err != nil {
		return false, err
	}
	for _, sibling := range siblings {
		// Tags 3 and v3 have one number.
		higher := cmp.Or(cmp.Compare(sibling.Number, rev.Number), cmp.Compare(sibling.Workspace, rev.Workspace)) > 0
		name := revision.Name{Repository: repo.ID.Name, Key: sibling.Key}
		if !higher || name.Check() != nil {
			continue
		}
		objects, err := l.Revisions(ctx, repo.ID.Namespace, ByName, name.String())
		if err != nil || !slices.ContainsFunc(objects, Terminating) {
			return false, err
		}
	}
	return true, nil
}

// Terminating reports whether the object is being deleted.
func Terminating(object porchv1alpha2.PackageRevision) bool {
	return !object.DeletionTimestamp.IsZero()
}
