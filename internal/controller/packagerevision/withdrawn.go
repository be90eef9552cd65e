// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// withdrawn tells the engine when a pass's render is of no use any more, since the next pass cannot start before this
// one ends. The deletion of a namespace arrives as that of its objects.
func (r *Reconciler) withdrawn(p *pass) engine.Probe {
	key, uid := client.ObjectKeyFromObject(p.object), p.object.UID
	known, rendered := revision.PushedCommit(p.object), ""
	if p.revision != nil {
		rendered = p.revision.Commit
	}
	return func(ctx context.Context) bool {
		now := &porchv1alpha2.PackageRevision{}
		if err := r.Get(ctx, key, now, client.UnsafeDisableDeepCopy); err != nil {
			return apierrors.IsNotFound(err)
		}
		// Another replica's push shows here before it does in our snapshot.
		pushed := revision.PushedCommit(now)
		return now.UID != uid || lookup.Terminating(*now) || pushed != "" && pushed != known && pushed != rendered
	}
}
