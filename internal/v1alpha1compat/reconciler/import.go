// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/upstreamdb"
)

// importOnce takes in what upstream Porch left in the store's own database.
func (r *Reconciler) importOnce(ctx context.Context, repo catalog.Repository) error {
	importer := upstreamdb.Automatic(r.Catalog)
	if importer == nil {
		return nil
	}
	var imported int
	var skipped []string
	err := importer.ImportOnce(ctx, repo, func(result upstreamdb.Result) {
		if result.Earlier {
			return
		}
		log.FromContext(ctx).Info("Importing from upstream's database", "revision", result.Name, "skipped",
			result.Left != "", "note", result.Note)
		if result.Left == "" {
			imported++
		} else {
			skipped = append(skipped, fmt.Sprintf("%s (%s)", result.Name, result.Note))
		}
	})
	if imported > 0 {
		r.Recorder.Eventf(repo.Object, nil, corev1.EventTypeNormal, "Imported", "Sync",
			"Imported %d revision(s) from upstream Porch's database", imported)
	}
	if slices.Sort(skipped); len(skipped) > 0 {
		r.warn(repo, "ImportSkipped", fmt.Sprintf("Skipped %d revision(s) of upstream Porch's database: %s",
			len(skipped), strings.Join(skipped, "; ")))
	}
	return err
}
