// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/store"
)

// maxConflicts bounds the list of a MergeReport. Its total is always exact.
const maxConflicts = 50

// The other side of a conflict, in the words of its finding.
const (
	upstreamSide = "upstream"
	branchSide   = "the branch"
)

// contested returns the side that takes an upgrade's conflicts for now, or "" if they were settled beforehand.
func (u Upgrade) contested() string {
	if u.Winner == UpstreamWins || u.Winner == LocalWins {
		return ""
	}
	return upstreamSide
}

// mergeChange puts the conflicts into the commit, so that no crash and no lost object makes one silent.
// They are findings too, unless side is empty.
func mergeChange(subject string, files content.Files, conflicts []merge.Conflict, side string) change {
	merged := newChange(subject, files)
	if len(conflicts) == 0 {
		return merged
	}
	report := &store.MergeReport{Total: len(conflicts), Blocking: side != ""}
	for _, conflict := range conflicts {
		if len(report.Conflicts) < maxConflicts {
			report.Conflicts = append(report.Conflicts, store.Conflict{
				File: conflict.File, Resource: conflict.Resource, Field: conflict.Field,
				Base: conflict.Base, Local: conflict.Local, Upstream: conflict.Upstream,
			})
		}
		if report.Blocking {
			merged.findings = append(merged.findings, conflict.Finding(side))
		}
	}
	merged.Note.Merge = report
	return merged
}

// closeSettled drops the open conflicts that an edit has seen to. The others follow their place if it has moved.
func (t *trail) closeSettled(edit merge.Edit) {
	var remaining []store.Finding
	for _, f := range t.Findings {
		settled := false
		if f.Open() {
			f.Finding, settled = edit.Settles(f.Finding)
		}
		if !settled {
			remaining = append(remaining, f)
		}
	}
	t.Findings = remaining
}

// reportFindings reads the conflicts of a commit in format 1, which lists only the first of them.
func reportFindings(report store.MergeReport) []finding.Finding {
	found := make([]finding.Finding, 0, len(report.Conflicts)+1)
	for _, c := range report.Conflicts {
		f := merge.Conflict{
			File: c.File, Resource: c.Resource, Field: c.Field, Base: c.Base, Local: c.Local, Upstream: c.Upstream,
		}.Finding(upstreamSide)
		if c.Field == "" {
			// Which side of a whole file or resource was kept depended on the strategy, which the report lacks.
			f.Message = "merge conflict: you and upstream differ here, and the draft has only one side; " +
				"put back what should stay, or accept this"
		}
		found = append(found, f)
	}
	if more := report.Total - len(found); more > 0 {
		message := fmt.Sprintf("%d more merge conflicts are not listed; review the diff for them", more)
		found = append(found, finding.Finding{Kind: finding.MergeConflict, Message: message})
	}
	return found
}

// mergeReport adds up the merges of a draft.
func mergeReport(history []store.LogEntry) (sum store.MergeReport) {
	for _, entry := range history {
		if entry.Note != nil && entry.Note.Merge != nil {
			sum = addReports(sum, *entry.Note.Merge)
		}
	}
	return sum
}

// newMerges adds up the merges that are about to be pushed.
func (w *work) newMerges() (sum store.MergeReport) {
	for _, commit := range slices.Backward(w.commits) {
		if commit.Note.Merge != nil {
			sum = addReports(sum, *commit.Note.Merge)
		}
	}
	return sum
}

func addReports(newer, older store.MergeReport) store.MergeReport {
	conflicts := slices.Concat(newer.Conflicts, older.Conflicts)
	return store.MergeReport{Total: newer.Total + older.Total, Conflicts: conflicts[:min(len(conflicts), maxConflicts)]}
}
