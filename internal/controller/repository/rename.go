// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repository

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

const reasonRenameFailed = "RenameFailed"

// renameWorkspaces carries out the Repository's annotation. An entry that cannot work is a warning, and no failure.
func (r *Reconciler) renameWorkspaces(
	ctx context.Context, repository *configv1alpha1.Repository, repo engine.Repository,
) error {
	renames, err := lookup.Renames(repository)
	if err != nil {
		r.warn(repository, reasonRenameFailed,
			fmt.Sprintf("Annotation %s: %v", configv1alpha1.RenameWorkspacesAnnotation, err))
	}
	for key, workspace := range renames {
		rev, err := repo.Find(ctx, key)
		if err == nil && rev != nil {
			err = r.Engine.Rename(ctx, repo, *rev, workspace)
		}
		switch {
		case engine.AsRefusal(err) != nil:
			r.warn(repository, reasonRenameFailed,
				fmt.Sprintf("Cannot rename %s/%s: %v", key.Package, key.Workspace, err))
		case err != nil:
			return err
		case rev != nil:
			r.Recorder.Eventf(repository, nil, corev1.EventTypeNormal, "WorkspaceRenamed", "Sync",
				"Moved %s to workspace %s", rev.Ref, workspace)
		}
	}
	return nil
}
