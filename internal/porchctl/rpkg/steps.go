// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

// shownLines is how much of a function's stderr --truncate-output leaves.
const shownLines = 10

// outcome tells how the server's work on a revision ended. Of steps that all passed, it shows only the warnings and
// the errors. A draft that a validator refuses was still made as asked, so that is only a warning here.
func outcome(s *session.Session, rev *cluster.Revision) error {
	defer showFindings(s, rev)
	switch {
	case rev.RenderFailed():
		showSteps(s, rev.Steps)
		return rev.Failure
	case rev.ValidationFailed():
		showSteps(s, rev.Steps)
		s.Notef("Warning: %s cannot be proposed as it is: %v", rev.Name, rev.Failure)
		return nil
	}
	for _, step := range rev.Steps {
		for _, result := range step.Results {
			if result.Severity == function.SeverityWarning || result.Severity == function.SeverityError {
				s.Notef("%s", describeResult(result))
			}
		}
	}
	return rev.Err()
}

func verdict(step kptfile.Step) string {
	word := "PASS"
	if step.Skipped {
		word = "SKIP"
	} else if step.ExitCode != 0 {
		word = "FAIL"
	}
	return fmt.Sprintf("[%s] %q", word, step.Image)
}

// showSteps prints each function with all that it said.
func showSteps(s *session.Session, steps []kptfile.Step) {
	for _, step := range steps {
		s.Notef("%s", verdict(step))
		printed := strings.TrimSpace(step.Stderr)
		for _, result := range step.Results {
			s.Notef("  %s", describeResult(result))
			printed = strings.TrimSpace(strings.TrimSuffix(printed, result.Message))
		}
		if printed == "" {
			continue
		}
		lines := strings.Split(printed, "\n")
		if more := len(lines) - shownLines; more > 0 && s.TruncateOutput {
			lines = append(lines[:shownLines],
				fmt.Sprintf("... and %d more lines; --truncate-output=false shows them", more))
		}
		s.Notef("  %s", strings.Join(lines, "\n  "))
	}
}

// showRenderStatus prints the steps of a v1alpha1 push as scripts know them, with no line end after the results.
func showRenderStatus(s *session.Session, steps []kptfile.Step) {
	for _, step := range steps {
		s.Notef("[RUNNING] %q \n%s", step.Image, verdict(step))
		if len(step.Results) == 0 {
			continue
		}
		results := make([]string, len(step.Results))
		for i, result := range step.Results {
			results[i] = describeResult(result)
		}
		s.Note("[Results]: " + strings.Join(results, ", "))
		s.Hintf("")
	}
}

func describeResult(result function.Result) string {
	parts := []string{"[" + cmp.Or(result.Severity, function.SeverityInfo) + "]"}
	if ref := result.ResourceRef; ref != nil {
		parts = append(parts, joinPresent("/", ref.APIVersion, ref.Kind, ref.Namespace, ref.Name))
	}
	if result.Field != nil {
		parts = append(parts, result.Field.Path)
	}
	return joinPresent(" ", parts...) + ": " + result.Message
}

func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
