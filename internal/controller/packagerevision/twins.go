// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"context"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// checkUnique catches two objects for one revision: both were admitted at the same moment, or discovery was quicker
// than a manifest that names the object otherwise.
func (r *Reconciler) checkUnique(ctx context.Context, object *porchv1alpha2.PackageRevision) error {
	if revision.Commit(object) != "" {
		return nil
	}
	twins, err := r.Locator.Revisions(ctx, object.Namespace, lookup.ByName, revision.NameOf(object).String())
	for i := range twins {
		switch twin := &twins[i]; {
		case twin.Name == object.Name:
		case revision.GivesWay(twin, object):
			if err := objects.Discard(ctx, r.Client, twin); err != nil {
				return err
			}
		case twin.Name < object.Name || revision.Commit(twin) != "":
			return stall(porchv1alpha2.ReasonFailed, "workspace %s already exists for package %s, as %s",
				object.Spec.WorkspaceName, object.Spec.PackageName, twin.Name)
		}
	}
	return err
}
