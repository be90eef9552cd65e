// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package check

import (
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/review"
)

const (
	manual = "https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md"

	// maxAlike bounds the lines of one part that have one verdict and one cure.
	maxAlike  = 10
	maxDetail = 400
)

type verdict string

const (
	fine    verdict = "ok"
	warning verdict = "warning"
	fault   verdict = "FAULT"
	// unseen is what the user may not look at.
	unseen verdict = "unseen"
)

// A line is one thing that was looked at.
type line struct {
	verdict
	part, text, cure string
	// private may quote a package, and so stays out of a bundle.
	private string
}

type report []line

func (r *report) add(v verdict, part, cure, format string, args ...any) {
	*r = append(*r, line{verdict: v, part: part, cure: cure, text: fmt.Sprintf(format, args...)})
}

func (r *report) ok(part, format string, args ...any) { r.add(fine, part, "", format, args...) }

// failed records a read that failed, and reports whether it did. What completes "you may not".
func (r *report) failed(part, what string, err error) bool {
	switch {
	case apierrors.IsForbidden(err):
		r.add(unseen, part, "", "you may not %s", what)
	case err != nil:
		r.add(fault, part, "Mend the faults above this one, and check again.", "cannot %s: %v", what, err)
	}
	return err != nil
}

func (r report) count(v verdict) (n int) {
	for _, l := range r {
		if l.verdict == v {
			n++
		}
	}
	return n
}

// text puts lines that are alike together, with their cure once.
func (r report) text(forBundle bool) string {
	var out strings.Builder
	write := func(v verdict, part, text string) {
		fmt.Fprintf(&out, "%-8s %-13s %s\n", v, part, terminal.OneLine(text))
	}
	for rest := slices.Clone(r); len(rest) > 0; {
		first, n := rest[0], 0
		rest = slices.DeleteFunc(rest, func(l line) bool {
			if l.verdict != first.verdict || l.part != first.part || l.cure != first.cure {
				return false
			}
			if l.private != "" && !forBundle {
				l.text += ": " + content.Clip(l.private, maxDetail)
			}
			if n++; n <= maxAlike || forBundle {
				write(l.verdict, l.part, l.text)
			}
			return true
		})
		if n > maxAlike && !forBundle {
			write(first.verdict, first.part, fmt.Sprintf("and %d more like these", n-maxAlike))
		}
		if first.cure != "" {
			write("", "", "Cure: "+first.cure)
		}
	}
	return out.String() + "\n" + r.totals() + "\n"
}

func (r report) totals() string {
	parts := []string{"No faults"}
	if n := r.count(fault); n > 0 {
		parts[0] = review.Count(n, "fault")
	}
	if n := r.count(warning); n > 0 {
		parts = append(parts, review.Count(n, "warning"))
	}
	if n := r.count(unseen); n > 0 {
		parts = append(parts, review.Count(n, "check")+" that you may not make")
	}
	more := ""
	if r.count(fault)+r.count(warning) > 0 {
		more = " See " + manual
	}
	return strings.Join(parts, ", ") + "." + more
}
