// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repository

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

const maxFormerURLs = 20

// move accepts a new URL whose remote has every revision. Every replica goes by the status, so that is the one step
// that cannot be half done.
func (r *Reconciler) move(ctx context.Context, repository *configv1alpha1.Repository) error {
	if lookup.Moving(repository) == nil {
		return nil
	}
	from, to := repository.Status.GitRepo, store.RedactURL(repository.Spec.Git.Repo)
	if err := r.announce(ctx, repository); err != nil {
		return err
	}
	if err := r.Locator.CheckMove(ctx, repository); err != nil {
		return fmt.Errorf("cannot move to %s: %w. Nothing has changed; to stay, set spec.git.repo back to %s",
			to, err, from)
	}
	before := repository.DeepCopy()
	delete(repository.Annotations, configv1alpha1.AbandonDraftsAnnotation)
	if repository.Status.GitCommitHash != "" {
		former := append(slices.DeleteFunc(revision.FormerURLs(repository), func(url string) bool {
			return url == from || url == to
		}), from)
		metav1.SetMetaDataAnnotation(&repository.ObjectMeta, configv1alpha1.FormerURLsAnnotation,
			strings.Join(former[max(len(former)-maxFormerURLs, 0):], " "))
	}
	if err := r.own.Patch(ctx, repository, before); err != nil {
		return fmt.Errorf("recording the former URL: %w", err)
	}
	status := repository.Status
	status.GitRepo = to
	if err := r.report(ctx, repository, status, configv1alpha1.ReasonReconciling, inProgress); err != nil {
		return err
	}
	r.Recorder.Eventf(repository, nil, corev1.EventTypeNormal, "Moved", "Sync", "The repository has moved")
	return nil
}
