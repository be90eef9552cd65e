// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"slices"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/store"
)

// maxConflicts bounds the list of a MergeReport. Its total is always exact.
const maxConflicts = 50

// The other side of a conflict, in the words of its finding.
const (
	upstreamSide = "upstream's"
	branchSide   = "the branch's"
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
			report.Conflicts = append(report.Conflicts, store.Conflict(conflict))
		}
		if report.Blocking {
			merged.findings = append(merged.findings, conflictFinding(store.Conflict(conflict), side))
		}
	}
	merged.Note.Merge = report
	return merged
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
