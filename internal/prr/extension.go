// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/registry/rest"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// Extension is the rest of v1alpha1. It serves the repositories that have no migration annotation.
type Extension interface {
	// Resources are served beside ours, by path.
	Resources(busy *Busy) map[string]rest.Storage
	// Metadata returns that of a Repository's PackageRevisions, once the snapshot has every acknowledged write.
	Metadata(ctx context.Context, repository *configv1alpha1.Repository) (map[store.Key]metav1.ObjectMeta, error)
	// Render replaces a draft's files and renders them. It fails with store.ErrConflict if the draft has moved.
	Render(ctx context.Context, found lookup.Found, push engine.Push, dryRun bool) (Rendered, error)
}

// Rendered is a draft after an update that rendered it.
type Rendered struct {
	Metadata metav1.ObjectMeta
	Files    content.Files
	Tree     string
	Status   porchv1alpha1.RenderStatus
}
