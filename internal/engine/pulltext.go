// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// Six sections of this size stay below the 65,536 characters that GitHub takes, and a title below every host's limit.
const (
	maxSectionBytes = 10_000
	maxTitleBytes   = 240
)

// markerStart opens the comment in a pull request's text that says which proposal it is for. A host shows the same
// head for an old pull request as for a new one on that branch.
const markerStart = "<!-- porch-proposal: "

func marker(proposal string) string {
	return markerStart + proposal + " -->"
}

func (w *work) pullTitle() string {
	title := fmt.Sprintf("Publish %s (%s)", w.req.Package, w.req.Workspace)
	if w.req.Current.OnBranch {
		title = "Remove " + w.req.Package
	}
	return content.Clip(host.Inert(title), maxTitleBytes)
}

func (w *work) mergeMessage(who rulebook.Actor) host.Text {
	body := "Pull request: " + w.pulling.pull.URL
	if who.Rollout != "" {
		body += "\n" + host.Inert(fmt.Sprintf("Approved in Porch by the rollout %q", who.Rollout))
	} else if who.Name != "" {
		body += "\n" + host.Inert(fmt.Sprintf("Approved in Porch by %q", who.Name))
	}
	return host.Text{Title: w.pullTitle(), Body: body}
}

// pullText puts all that comes from a user or a package into code blocks.
func (w *work) pullText(ctx context.Context) (host.Text, error) {
	var body strings.Builder
	section := func(title, text string) {
		if text != "" {
			// The indentation and the breaks in words add to the length.
			literal := content.Clip(host.Literal(content.Clip(text, maxSectionBytes)), maxSectionBytes)
			fmt.Fprintf(&body, "### %s\n\n%s\n\n", title, strings.TrimRight(literal, "\n"))
		}
	}
	before, after, err := w.publication(ctx)
	if w.req.Current.OnBranch {
		before, after = after, nil
	} else {
		err = cmp.Or(err, w.readTrail(ctx))
	}
	if err != nil {
		return host.Text{}, err
	}
	_, done, err := parsing(ctx, before, after)
	if err != nil {
		return host.Text{}, err
	}
	defer done()
	section("Proposed by", w.req.Approval.ProposedBy)
	if t := w.trail; t != nil {
		section("Why", lastOf(t.decisions, store.ActionProposed).Message)
	}
	section("What changes", review.Compare(before, after, review.Options{}).Summary(review.Style{}))
	if t := w.trail; t != nil {
		section("Merge conflicts", conflictLines(t.merge))
		section("Accepted findings", acceptedLines(t.Findings))
		section("Warnings of the render", warningLines(describeFiles(after).Steps))
	}
	body.WriteString("Merging this approves it, and closing it rejects it. The status `" + readyStatus +
		"` says whether Porch will accept the merge.\n\n" + marker(w.pulling.head.Proposal) + "\n")
	return host.Text{Title: w.pullTitle(), Body: body.String()}, nil
}

// conflictLines leaves the values out, since a pull request has more readers than the cluster.
func conflictLines(report store.MergeReport) string {
	var lines strings.Builder
	for _, c := range report.Conflicts {
		lines.WriteString(strings.Join(strings.Fields(c.File+" "+c.Resource+" "+c.Field), " ") + "\n")
	}
	if more := report.Total - len(report.Conflicts); more > 0 {
		fmt.Fprintf(&lines, "and %d more\n", more)
	}
	return lines.String()
}

func acceptedLines(findings []store.Finding) string {
	var lines strings.Builder
	for _, found := range findings {
		if found.AcceptedBy != "" {
			fmt.Fprintf(&lines, "%s (accepted by %s)\n", found.String(), found.AcceptedBy)
		}
	}
	return lines.String()
}

func warningLines(steps []kptfile.Step) string {
	var lines strings.Builder
	for _, step := range steps {
		for _, result := range step.Results {
			if result.Severity == function.SeverityWarning {
				fmt.Fprintf(&lines, "%s: %s\n", cmp.Or(step.Name, step.Image), result.Message)
			}
		}
	}
	return lines.String()
}
