// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// lookAtOtherShards is how often a named shard looks for an upstream, since it does not watch the others' objects.
const lookAtOtherShards = 10 * time.Second

// sendToShard is the default shard's job, since only that sees every object.
func (r *Reconciler) sendToShard(ctx context.Context, object revisionObject) error {
	if r.Locator.Shard != "" {
		return nil
	}
	repository := &configv1alpha1.Repository{}
	key := client.ObjectKey{Namespace: object.Namespace, Name: object.Spec.RepositoryName}
	if err := r.Get(ctx, key, repository, client.UnsafeDisableDeepCopy); err != nil {
		// The Repository's arrival wakes the object again.
		return client.IgnoreNotFound(err)
	}
	return objects.SendToShard(ctx, r.Client, object.ObjectMeta, repository)
}

// lacksUpstream reports whether the pass needs a revision that is yet to be published.
func (p *pass) lacksUpstream(err error) bool {
	if err == nil && p.outcome != nil && p.outcome.Refusal != nil {
		err = p.outcome.Refusal
	}
	return errors.Is(err, lookup.ErrNotFound) || errors.Is(err, engine.ErrUnapproved)
}
