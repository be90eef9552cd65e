// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// reapplyTimeout bounds the render that tells whether an apply is a repeat. After it, the apply counts as a change.
const reapplyTimeout = 15 * time.Second

// isApply reports whether an object was sent by kubectl apply, or by a server-side apply.
func isApply(sent *porchv1alpha1.PackageRevisionResources) bool {
	return sent.Annotations[corev1.LastAppliedConfigAnnotation] != "" ||
		slices.ContainsFunc(sent.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Operation == metav1.ManagedFieldsOperationApply
		})
}

// isRepeat reports whether an apply would leave a revision as it is. A manifest has its files as they were before the
// render, so where they differ from the stored ones, it takes a render to tell.
func (s *storage) isRepeat(ctx context.Context, found lookup.Found, stored, files content.Files) bool {
	rev := found.Revision
	if rev.State == store.Draft && !rev.Rendered {
		// The write also asks for the render that is due, where it can.
		return stored.Equal(files) && s.checkWritable(found) != nil
	}
	if kptfile.SameButStatus(stored, files) {
		return true
	}
	if rev.State == store.Draft && !slices.Equal(stored.Paths(), files.Paths()) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, reapplyTimeout)
	defer cancel()
	return s.engine.RendersTo(ctx, found.Store, files, stored)
}
