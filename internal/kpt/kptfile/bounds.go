// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kptfile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Bounds on what a render records, which ends up in a Git commit and in a Kubernetes object.
const (
	maxSteps   = 200
	MaxResults = 100
	maxTags    = 16
	maxName    = 256
	MaxText    = 2048
	// maxDetail is shared by the results and the stderr of all steps.
	maxDetail = 64 << 10
)

// BoundSteps favours the last steps, since only the very last can have failed.
func BoundSteps(steps []Step) []Step {
	steps = slices.Clone(steps[max(len(steps)-maxSteps, 0):])
	budget := maxDetail
	for i, s := range slices.Backward(steps) {
		s.Name, s.Image, s.When = content.Clip(s.Name, maxName), content.Clip(s.Image, maxName),
			content.Clip(s.When, maxName)
		s.ExecutionError = content.ClipMiddle(s.ExecutionError, MaxText)
		s.Stderr = content.ClipMiddle(s.Stderr, min(MaxText, max(budget, 0)))
		budget -= len(s.Stderr)
		s.Results = boundResults(s.Results, &budget)
		steps[i] = s
	}
	return steps
}

func boundResults(results []function.Result, budget *int) []function.Result {
	total := len(results)
	if total > MaxResults {
		results = append(ErrorResults(results), slices.DeleteFunc(slices.Clone(results), isError)...)
	}
	var kept []function.Result
	for i, result := range results {
		if *budget <= 0 || i == MaxResults-1 && total > MaxResults {
			note := fmt.Sprintf("%d more results are not shown", total-i)
			return append(kept, function.Result{Message: note, Severity: function.SeverityInfo})
		}
		result = boundResult(result)
		*budget -= int(yamldoc.Size(resultNode(result)))
		kept = append(kept, result)
	}
	return kept
}

func boundResult(r function.Result) function.Result {
	name := func(text string) string { return content.Clip(text, maxName) }
	bounded := function.Result{Message: content.Clip(r.Message, MaxText), Severity: name(r.Severity)}
	if ref := r.ResourceRef; ref != nil {
		bounded.ResourceRef = &function.ResourceRef{APIVersion: name(ref.APIVersion), Kind: name(ref.Kind),
			Name: name(ref.Name), Namespace: name(ref.Namespace)}
	}
	if f := r.Field; f != nil {
		bounded.Field = &function.Field{
			Path: name(f.Path), CurrentValue: name(f.CurrentValue), ProposedValue: name(f.ProposedValue),
		}
	}
	if r.File != nil {
		bounded.File = &function.File{Path: name(r.File.Path), Index: r.File.Index}
	}
	if len(r.Tags) > 0 {
		bounded.Tags = map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(r.Tags))[:min(len(r.Tags), maxTags)] {
			bounded.Tags[name(key)] = name(r.Tags[key])
		}
	}
	return bounded
}
