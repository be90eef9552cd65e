// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/render"
)

// Policy is a Repository's spec.approval.
type Policy struct {
	rulebook.Policy
	Validators []render.Validator
}

// ValidatorsID changes whenever the list of validators does, and is empty if there are none.
func (p Policy) ValidatorsID() string {
	if len(p.Validators) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(p.Validators) // strings and valid JSON always encode
	return fmt.Sprintf("%.8x", sha256.Sum256(encoded))
}

// Validation is what a list of validators said about a tree.
type Validation struct {
	Verdict
	ValidatorsID string
}

// validate runs the Repository's validators after each render, so that an author hears of them early, and before
// every step forward that they have not passed as they are now.
func (w *work) validate(ctx context.Context) error {
	id, known, rendered := w.repo.Policy.ValidatorsID(), w.req.Validated, w.outcome.Verdict
	forward := rulebook.Rank(w.req.To) > rulebook.Rank(w.state()) &&
		(rendered.Failure == nil || w.policy().AllowUnready)
	switch {
	case id == "":
		return nil
	case known.Tree == w.tree && known.ValidatorsID == id && !w.outcome.Rendered:
		w.outcome.Validation = known
		return nil
	case !forward && (rendered.Tree == "" || rendered.Failure != nil):
		return nil
	}
	files, err := w.files(ctx)
	if err != nil {
		return err
	}
	ctx, release, err := w.engine.rendering(ctx, files)
	if err != nil {
		return err
	}
	defer release()
	result, err := w.engine.renderer(w.repo.Deployment).Validate(ctx, files, w.repo.Policy.Validators)
	if err != nil {
		return err
	}
	if function.IsUnavailable(result.Failure) {
		return result.Failure
	}
	w.outcome.Validation = Validation{Verdict: Verdict{Tree: w.tree}, ValidatorsID: id}
	w.outcome.ValidatorSteps = result.Steps
	if result.Failure != nil {
		w.outcome.Validation.Failure = fmt.Errorf("the Repository's validators refuse the content: %w", result.Failure)
	}
	return nil
}
