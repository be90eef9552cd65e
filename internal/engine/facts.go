// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

func (w *work) publishes(to store.State) bool {
	return !w.from.IsPublished() && to.IsPublished()
}

// judge walks towards a state, and returns the last one that the rulebook allows, and why it allows no more.
func (w *work) judge(ctx context.Context, who rulebook.Actor, to store.State) (store.State, *Refusal, error) {
	facts, err := w.facts(ctx, to)
	if err != nil {
		return w.from, nil, err
	}
	at := w.from
	for _, next := range rulebook.Path(at, to) {
		if refusal := rulebook.Decide(who, at, next, facts, w.policy()); refusal != nil {
			return at, refusal, nil
		}
		at = next
	}
	return at, nil, nil
}

// reachable is the state that the request gets to. The outcome says why that is not the wanted one.
func (w *work) reachable(ctx context.Context) (store.State, error) {
	switch to := w.req.To; {
	case to == store.Draft:
		return to, nil
	case w.outcome.Refusal != nil:
		// An edit is still to come.
		return w.state(), nil
	case to == w.from:
		// A proposal stays one, and says what would keep it from being made again.
		facts, err := w.proposalFacts(ctx)
		w.hold(rulebook.Decide(w.req.Approval.By, store.Draft, to, facts, w.policy()))
		return to, err
	}
	reached, refusal, err := w.judge(ctx, w.req.Approval.By, w.req.To)
	w.hold(refusal)
	return reached, err
}

func (w *work) policy() rulebook.Policy {
	policy := w.repo.Policy.Policy
	policy.AllowUnready = w.engine.options.AllowUnreadyPublish
	return policy
}

// facts reads no more than the way to that state needs.
func (w *work) facts(ctx context.Context, to store.State) (rulebook.Facts, error) {
	switch approval := w.req.Approval; {
	case to == rulebook.Absent:
		facts := rulebook.Facts{
			Tree: w.tree, ApprovedTree: cmp.Or(approval.Tree, w.tree), ProposedBy: approval.ProposedBy,
		}
		if head := w.pulling.head; head != nil && w.req.Current.OnBranch {
			w.replaces, facts.Strays, facts.Moved = w.tree, head.Strays, head.Overtaken
		}
		return facts, nil
	case w.publishes(to):
		return w.publicationFacts(ctx)
	case to == store.Proposed && w.from != to:
		return w.proposalFacts(ctx)
	}
	return rulebook.Facts{}, nil
}

func (w *work) proposalFacts(ctx context.Context) (rulebook.Facts, error) {
	if err := w.readTrail(ctx); err != nil {
		return rulebook.Facts{}, err
	}
	facts := rulebook.Facts{
		Hold:             w.req.Hold,
		Superseded:       w.req.Superseded,
		RenderFailure:    w.outcome.Verdict.Failure,
		ValidatorFailure: w.outcome.Validation.Failure,
		Moved:            w.proposalMoved(),
	}
	for _, found := range w.trail.Findings {
		if found.Open() {
			facts.Findings = append(facts.Findings, found.String())
		}
	}
	return facts, nil
}

// proposalMoved reports whether a proposal's branch was given other content with git.
func (w *work) proposalMoved() bool {
	proposed := w.req.Approval.ProposedTree
	return w.from == store.Proposed && proposed != "" && proposed != w.req.Current.Tree
}

func (w *work) publicationFacts(ctx context.Context) (rulebook.Facts, error) {
	facts, err := w.proposalFacts(ctx)
	if err != nil {
		return facts, err
	}
	facts.Tree, facts.ApprovedTree, facts.Unsettled = w.tree, w.approvedTree(), w.req.Approval.Tree == ""
	facts.ProposedBy, facts.Authors = w.req.Approval.ProposedBy, slices.Concat(w.trail.Authors, w.trail.aliases)

	if w.req.Approval.By.Rollout != "" {
		if facts.Rollout, err = w.rolloutFacts(ctx); err != nil {
			return facts, err
		}
	}
	files, err := w.files(ctx)
	if err != nil {
		return facts, err
	}
	if summary, err := kptfile.Summarize(files[krm.KptfileName].Data); err == nil {
		facts.UnmetGates = UnmetGates(summary.Gates, summary.Conditions)
	} else if facts.RenderFailure == nil {
		facts.RenderFailure = err
	}
	facts.BadPath = files.CheckCheckouts(nil)
	if w.stuck != nil {
		facts.PendingEdit = w.stuck.Error()
	}
	// After a merge it is known what the branch got.
	if w.addReviewFacts(&facts); w.pulling.landing != nil {
		return facts, nil
	}
	onBranch, err := w.repo.OnBranch(ctx, w.req.Package)
	if err != nil {
		return facts, fmt.Errorf("reading the package on the branch: %w", err)
	}
	w.replaces = onBranch.Tree
	facts.Erased, err = w.repo.erased(ctx, w.req.Package, w.trail.Base, onBranch.Tree, files)
	return facts, err
}

// approvedTree is the tree that the approval names. One that ran ahead of its edits names what they gave, as long as
// they were made on the content that the approver saw.
func (w *work) approvedTree() string {
	approval, current := w.req.Approval, w.req.Current
	switch {
	case approval.Tree != "":
		return approval.Tree
	case current == nil:
		return w.tree
	case approval.EditedTree != "" && approval.EditedTree != current.Tree:
		return approval.EditedTree
	case current.State == store.Proposed && w.reshaped && !w.outcome.Edited:
		// The proposal had not been rendered, and rendering changed it.
		return current.Tree
	}
	return w.tree
}

// UnmetGates returns the gates that have no True condition.
func UnmetGates(gates []string, conditions []kptfile.Condition) []string {
	met := map[string]bool{}
	for _, condition := range conditions {
		met[condition.Type] = condition.Status == "True"
	}
	return slices.DeleteFunc(slices.Clone(gates), func(gate string) bool { return met[gate] })
}
