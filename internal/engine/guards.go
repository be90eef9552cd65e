// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

// rank orders the states by how far they are from a draft.
func rank(state store.State) int {
	return slices.Index([]store.State{store.Draft, store.Proposed, store.Published, store.DeletionProposed}, state)
}

// reachable walks from the revision's state towards the wanted one, and stops at the first guard that refuses.
func (w *work) reachable(ctx context.Context) (store.State, error) {
	if w.req.To == store.Draft {
		return store.Draft, nil
	}
	if err := w.guardProposal(ctx); err != nil || w.outcome.Refusal != nil {
		return w.state(), err
	}
	if w.req.To == store.Proposed {
		return store.Proposed, nil
	}
	if err := w.guardPublication(ctx); err != nil || w.outcome.Refusal != nil {
		return store.Proposed, err
	}
	return w.req.To, nil
}

func (w *work) guardProposal(ctx context.Context) error {
	if failure := w.outcome.Verdict.Failure; failure != nil && !w.engine.options.AllowUnreadyPublish {
		w.hold(&Refusal{Cause: RenderFailed, Err: failure})
	}
	if w.state() == store.Proposed {
		if tree := w.req.Approval.ProposedTree; tree != "" && tree != w.req.Current.Tree {
			w.hold(refuse(ContentChanged, "the content changed after it was proposed; "+
				"set spec.lifecycle to Draft, and propose it again"))
		}
		return nil
	}
	if w.req.ConflictsAcknowledged {
		return nil
	}
	history, err := w.history(ctx)
	if report := mergeReport(history); report.Blocking {
		w.hold(&Refusal{Cause: MergeConflicts, Err: UnacknowledgedConflicts(report.Total)})
	}
	return err
}

func (w *work) guardPublication(ctx context.Context) error {
	approval, current := w.req.Approval, w.req.Current
	const again = "set spec.lifecycle to Proposed, review the content, and approve it again"
	switch {
	case current != nil && approval.Tree != "" && approval.Tree != current.Tree:
		w.hold(refuse(ContentChanged, "branch %s moved after the approval; %s", current.Ref, again))
	case w.state() == store.Proposed && w.reshaped && !w.outcome.Edited:
		w.hold(refuse(ContentChanged, "the proposal had not been rendered, and rendering changed it; %s", again))
	}
	if approval.ForbidSelfApproval {
		history, err := w.history(ctx)
		if err != nil {
			return err
		}
		if approval.ApprovedBy == approval.ProposedBy || wrote(approval.ApprovedBy, history) {
			w.hold(&Refusal{Cause: SelfApproval, Err: SelfApproved(approval.ApprovedBy)})
		}
	}
	if w.engine.options.AllowUnreadyPublish {
		return nil
	}
	files, err := w.files(ctx)
	if err != nil {
		return err
	}
	summary, err := kptfile.Summarize(files[krm.KptfileName].Data)
	if err != nil {
		w.hold(&Refusal{Cause: RenderFailed, Err: err})
	} else if err := CheckGates(summary.Gates, summary.Conditions); err != nil {
		w.hold(&Refusal{Cause: GateNotMet, Err: err})
	}
	return nil
}

// history covers the commits that are about to be pushed too.
func (w *work) history(ctx context.Context) ([]store.LogEntry, error) {
	if w.req.Current == nil {
		return w.newHistory(), nil
	}
	stored, err := w.repo.History(ctx, *w.req.Current)
	return append(w.newHistory(), stored...), err
}

func (w *work) newHistory() []store.LogEntry {
	history := make([]store.LogEntry, 0, len(w.commits))
	for _, commit := range slices.Backward(w.commits) {
		history = append(history, store.LogEntry{Author: commit.Author, Note: &commit.Note})
	}
	return history
}

// wrote trusts a commit's author as well as our annotation, since plain git and upstream Porch record only that.
func wrote(user string, history []store.LogEntry) bool {
	return slices.ContainsFunc(history, func(entry store.LogEntry) bool {
		if entry.Note != nil && entry.Note.User != "" {
			return entry.Note.User == user
		}
		return entry.Author.Email == user || entry.Author.Name == user
	})
}

// UnmetGates returns the gates that have no True condition.
func UnmetGates(gates []string, conditions []kptfile.Condition) []string {
	met := map[string]bool{}
	for _, condition := range conditions {
		met[condition.Type] = condition.Status == "True"
	}
	return slices.DeleteFunc(slices.Clone(gates), func(gate string) bool { return met[gate] })
}

// CheckGates names the gates that stand in the way of publishing.
func CheckGates(gates []string, conditions []kptfile.Condition) error {
	if unmet := UnmetGates(gates, conditions); len(unmet) > 0 {
		return refuse(GateNotMet, "readiness conditions not met: each readiness gate needs a True condition "+
			"in the Kptfile's status, and these have none: %s", strings.Join(unmet, ", "))
	}
	return nil
}

// SelfApproved refuses an approver who had a hand in the draft.
func SelfApproved(user string) error {
	return refuse(SelfApproval, "self-approval is forbidden: %q wrote or proposed this revision, "+
		"and the Repository sets spec.approval.forbidSelfApproval", user)
}

// UnacknowledgedConflicts refuses to propose a draft that a blocking upgrade holds.
func UnacknowledgedConflicts(count int) error {
	return refuse(MergeConflicts, "the upgrade has %d merge conflict(s); review status.mergeConflicts, "+
		"then set the annotation porch.kpt.dev/acknowledge-conflicts=true", count)
}
