// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repository

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// checkWritable asks the server only after a write was refused, since many a repository is only meant to be read.
func (r *Reconciler) checkWritable(
	ctx context.Context, repository *configv1alpha1.Repository, repo engine.Repository,
) error {
	if _, refused := repository.Annotations[configv1alpha1.WriteRefusedAnnotation]; !refused {
		return nil
	}
	if lookup.WriteRefusedLately(repository) {
		if err := repo.CheckWrite(ctx); err != nil {
			return &reconciling.Trouble{
				Cure: reconciling.Retry, Reason: configv1alpha1.ReasonNotWritable,
				Err: fmt.Errorf("the repository can be read, and cannot be written: %w", err),
			}
		}
	}
	cleared := repository.DeepCopy()
	delete(cleared.Annotations, configv1alpha1.WriteRefusedAnnotation)
	// After a conflict, the next check sees to it.
	if err := r.own.Patch(ctx, cleared, repository); err != nil && !apierrors.IsConflict(err) {
		return fmt.Errorf("removing the annotation %s: %w", configv1alpha1.WriteRefusedAnnotation, err)
	}
	return nil
}
