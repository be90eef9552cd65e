// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Bounds on what a render records, which ends up in a Git commit and in a Kubernetes object.
const (
	maxSteps   = 200
	maxResults = 100
	maxTags    = 16
	maxName    = 256
	maxText    = 2048
	maxFailure = 4096
	// maxDetail is shared by the results and the stderr of all steps.
	maxDetail = 64 << 10
)

// boundSteps favours the last steps, since only the very last can have failed.
func boundSteps(steps []Step) []Step {
	steps = slices.Clone(steps[max(len(steps)-maxSteps, 0):])
	budget := maxDetail
	for i, s := range slices.Backward(steps) {
		s.Name, s.Image, s.When = clip(s.Name, maxName), clip(s.Image, maxName), clip(s.When, maxName)
		s.ExecutionError = clipMiddle(s.ExecutionError, maxText)
		s.Stderr = clipMiddle(s.Stderr, min(maxText, max(budget, 0)))
		budget -= len(s.Stderr)
		s.Results = boundResults(s.Results, &budget)
		steps[i] = s
	}
	return steps
}

func boundResults(results []function.Result, budget *int) []function.Result {
	total := len(results)
	if total > maxResults {
		results = append(errorResults(results), slices.DeleteFunc(slices.Clone(results), isError)...)
	}
	var kept []function.Result
	for i, result := range results {
		if *budget <= 0 || i == maxResults-1 && total > maxResults {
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
	name := func(text string) string { return clip(text, maxName) }
	bounded := function.Result{Message: clip(r.Message, maxText), Severity: name(r.Severity)}
	if ref := r.ResourceRef; ref != nil {
		bounded.ResourceRef = &function.ResourceRef{APIVersion: name(ref.APIVersion), Kind: name(ref.Kind), Name: name(ref.Name), Namespace: name(ref.Namespace)}
	}
	if f := r.Field; f != nil {
		bounded.Field = &function.Field{Path: name(f.Path), CurrentValue: name(f.CurrentValue), ProposedValue: name(f.ProposedValue)}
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

const ellipsis = "..."

// clip cuts text to at most limit bytes of valid UTF-8.
func clip(text string, limit int) string {
	if text = strings.ToValidUTF8(text, "?"); len(text) <= limit {
		return text
	}
	if limit < len(ellipsis) {
		return ""
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

// clipMiddle is clip for a log, whose last words tend to be the cause.
func clipMiddle(text string, limit int) string {
	if text = strings.ToValidUTF8(text, "?"); len(text) <= limit {
		return text
	}
	return clip(text, limit/2) + strings.ToValidUTF8(text[len(text)-limit/2:], "")
}

// boundedError has a short message, and still unwraps to its cause.
type boundedError struct{ error }

func (e boundedError) Error() string { return clipMiddle(e.error.Error(), maxFailure) }
func (e boundedError) Unwrap() error { return e.error }
