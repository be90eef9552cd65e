// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"slices"
	"strings"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
)

// withValidators puts the Repository's validators after the pipeline's steps, in place of those of an earlier run.
func withValidators(steps []porchv1alpha2.RenderStep, validators []kptfile.Step) []porchv1alpha2.RenderStep {
	steps = slices.DeleteFunc(steps, func(step porchv1alpha2.RenderStep) bool { return step.FromRepository })
	for _, step := range newSteps(validators) {
		step.FromRepository = true
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return nil
	}
	return steps[max(len(steps)-maxSteps, 0):]
}

// newSteps favours the end of the pipeline, since that is where a failure is.
func newSteps(steps []kptfile.Step) []porchv1alpha2.RenderStep {
	var converted []porchv1alpha2.RenderStep
	allowance := maxResults
	for _, step := range slices.Backward(steps[max(len(steps)-maxSteps, 0):]) {
		results := newResults(step.Results, min(allowance, maxStepResults))
		allowance -= len(results)
		converted = append(converted, porchv1alpha2.RenderStep{
			Name:           content.Clip(step.Name, maxShortText),
			Image:          content.Clip(step.Image, maxText),
			ExitCode:       step.ExitCode,
			Stderr:         content.Clip(step.Stderr, maxFunctionText),
			ExecutionError: content.Clip(step.ExecutionError, maxFunctionText),
			Results:        results,
			ResultCount:    len(step.Results),
		})
	}
	slices.Reverse(converted)
	return converted
}

func newResults(results []function.Result, limit int) []porchv1alpha2.RenderResult {
	urgency := func(result function.Result) int {
		return slices.Index([]string{function.SeverityWarning, function.SeverityError}, result.Severity)
	}
	results = slices.SortedStableFunc(slices.Values(results), func(a, b function.Result) int {
		return urgency(b) - urgency(a)
	})

	results = results[:min(len(results), limit)]
	// It stays nil when empty, as it reads back from the API server.
	converted := slices.Grow([]porchv1alpha2.RenderResult(nil), len(results))
	for _, result := range results {
		entry := porchv1alpha2.RenderResult{
			Message: content.Clip(result.Message, maxText), Severity: content.Clip(result.Severity, 16),
		}
		if result.File != nil {
			entry.File = content.Clip(result.File.Path, maxShortText)
		}
		if ref := result.ResourceRef; ref != nil {
			entry.Resource = content.Clip(strings.Trim(ref.Kind+"/"+ref.Name, "/"), maxShortText)
		}
		if result.Field != nil {
			entry.Field = content.Clip(result.Field.Path, maxShortText)
		}
		converted = append(converted, entry)
	}
	return converted
}
