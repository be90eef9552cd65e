// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/content/finding"
)

// withoutUnpublished drops the findings about a changed secret if the package is not on the branch: nothing can be
// using a secret that was only ever in drafts.
func (w *work) withoutUnpublished(ctx context.Context, found []finding.Finding) ([]finding.Finding, error) {
	isSecret := func(f finding.Finding) bool { return f.Kind == finding.SecretChanged }
	if !slices.ContainsFunc(found, isSecret) {
		return found, nil
	}
	onBranch, err := w.repo.OnBranch(ctx, w.req.Package)
	if err != nil {
		return nil, fmt.Errorf("reading the package on the branch: %w", err)
	}
	if onBranch.Tree != "" {
		return found, nil
	}
	return slices.DeleteFunc(found, isSecret), nil
}

// recordLosses keeps what a failed render overwrote in the output that it stored. No later render could tell.
func (w *work) recordLosses(ctx context.Context, found []finding.Finding) error {
	lost := slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Kind.Recurs() })
	if len(lost) == 0 {
		return nil
	}
	if err := w.readTrail(ctx); err != nil {
		return err
	}
	w.trail.addFindings(lost)
	return nil
}
