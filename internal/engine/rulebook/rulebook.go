// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package rulebook decides every transition and deletion of a revision. It is pure: the engine asks it about the very
// commit that it pushes, and admission asks it earlier, with the facts that it has by then.
package rulebook

import (
	"cmp"
	"slices"

	"github.com/porch-operator/porch/internal/store"
)

// Absent is the state of a revision before it is created, and after it is deleted.
const Absent store.State = ""

// Actor is who asks. The zero value is a controller, which never approves.
type Actor struct {
	Name string
	// MayApprove says that the user may update packagerevisions/approval.
	MayApprove bool
	// OnlyReviews says that the user may approve, and may not write files.
	OnlyReviews bool
	// OnHost marks a user of the Git host, who approves a pull request's head by merging it.
	OnHost bool
	// Rollout names the set whose automatic wave approves. Only the operator's own user asks for one.
	Rollout string
}

// Policy is what the Repository, and the manager's flags, ask for.
type Policy struct {
	RequirePermission  bool
	ForbidSelfApproval bool
	// AutomaticFrom are the Repositories whose blueprints a rollout may publish in spite of those two.
	AutomaticFrom []string
	// AllowUnready lets a revision go on after a failed render, or with an unmet gate.
	AllowUnready bool
	// AllowDirect lets a draft be proposed and published in one step.
	AllowDirect bool
	// ByPullRequest says that the Git host moves the branch.
	ByPullRequest bool
}

// NeedsApprover reports whether a change to the branch or the tags needs someone's approval.
func (p Policy) NeedsApprover() bool {
	return p.RequirePermission || p.ForbidSelfApproval
}

// Facts are what is known about a revision, as the change would leave it. What is not known is left empty.
type Facts struct {
	// Hold names who is still preparing the revision, and Superseded says why its variant no longer wants it.
	Hold, Superseded string

	RenderFailure    error
	ValidatorFailure error
	// BadPath names a file that would keep the repository from being checked out.
	BadPath error
	// Findings describe the open ones.
	Findings   []string
	UnmetGates []string

	// Tree is the content, and ApprovedTree the content that the approval names.
	Tree, ApprovedTree string
	// Unsettled says that the approval was given while edits were on their way, and so was for their result.
	Unsettled bool
	// PendingEdit describes an edit whose result the approver cannot foresee.
	PendingEdit string
	// Moved says that the proposal's branch was moved with git, or that a package has changed since its removal was
	// put into a pull request.
	Moved bool
	// Strays says that the pull request changes files outside the package.
	Strays bool
	// MergedOther says that the host's merge gave the package other content than Tree.
	MergedOther bool
	// Erased are the files whose newer content on the branch the draft never saw.
	Erased []string

	// Authors caused the content. ProposedBy proposed the revision, or its deletion.
	Authors    []string
	ProposedBy string
	// Dependents name this revision as their upstream.
	Dependents []string
	Rollout    RolloutFacts
}

// Decide returns why a revision may not go from one state to another, or nil.
func Decide(who Actor, from, to store.State, facts Facts, policy Policy) *Refusal {
	type step struct{ from, to store.State }
	if from == to {
		return nil
	}
	if who.OnHost {
		facts.ApprovedTree, facts.Unsettled = facts.Tree, false
	}
	switch (step{from, to}) {
	case step{Absent, store.Draft}, step{store.Proposed, store.Draft}, step{store.DeletionProposed, store.Published}:
		return nil
	case step{Absent, store.Proposed}, step{store.Draft, store.Proposed}:
		return ready(facts, policy)
	case step{store.Draft, store.Published}:
		if policy.AllowDirect {
			facts.ProposedBy = who.Name
			return publish(who, facts, policy)
		}
	case step{store.Proposed, store.Published}:
		return publish(who, facts, policy)
	case step{store.Published, store.DeletionProposed}:
		return unused(facts)
	case step{store.Draft, Absent}, step{store.Proposed, Absent}:
		return cmp.Or(writer(who, "delete a draft or a proposal"), unused(facts))
	case step{store.Published, Absent}:
		return cmp.Or(unused(facts), Refuse(DeletionNotProposed, "a published revision must first be DeletionProposed"))
	case step{store.DeletionProposed, Absent}:
		return cmp.Or(unused(facts), approver(who, Facts{ProposedBy: facts.ProposedBy}, policy), named(facts),
			confined(facts), stillThere(who, facts))
	}
	return Refuse(InvalidTransition, "invalid transition %s → %s", cmp.Or(from, "nothing"), to)
}

// DecideEdit returns why someone may not change a revision's content, or accept its findings, or nil.
func DecideEdit(who Actor, state store.State) *Refusal {
	if state != store.Draft {
		return Refuse(Invalid, "cannot update a package revision with lifecycle value %q; package must be Draft", state)
	}
	return writer(who, "edit a draft, or accept its findings")
}

// DecideRebase returns why a revision that is to end in a state may not be rebased, or nil.
func DecideRebase(to store.State) *Refusal {
	if to == store.Draft {
		return nil
	}
	return Refuse(Invalid, "only a Draft can be rebased; set spec.lifecycle to Draft with the annotation")
}

// DecideMovedTag returns why someone may not accept the content that a tag was moved to, or nil. It is an approval.
func DecideMovedTag(who Actor, policy Policy) *Refusal {
	return approver(who, Facts{}, policy)
}

var order = []store.State{store.Draft, store.Proposed, store.Published, store.DeletionProposed}

// Rank says how far a state is from a draft.
func Rank(state store.State) int { return slices.Index(order, state) }

// Path returns the states that a revision passes on its way to another, the last included.
func Path(from, to store.State) []store.State {
	if first, last := Rank(from)+1, Rank(to); first < last {
		return slices.Clone(order[first : last+1])
	}
	return []store.State{to}
}

// ready holds for a proposal, and again for its publication.
func ready(facts Facts, policy Policy) *Refusal {
	switch {
	case facts.Superseded != "":
		return Refuse(Superseded, "the revision is Superseded: %s", facts.Superseded)
	case facts.Hold != "":
		return Refuse(Held, "the draft is held by %s, which removes the annotation porch.kpt.dev/hold "+
			"when it has finished", facts.Hold)
	case facts.RenderFailure != nil && !policy.AllowUnready:
		return &Refusal{Cause: RenderFailed, Err: facts.RenderFailure}
	case facts.ValidatorFailure != nil:
		return &Refusal{Cause: ValidationFailed, Err: facts.ValidatorFailure}
	case facts.Moved && (policy.NeedsApprover() || policy.ByPullRequest):
		// Git does not say who moved a branch, so it may have been the approver.
		return Refuse(ContentChanged, "the content changed after it was proposed; "+
			"set spec.lifecycle to Draft, and propose it again")
	case len(facts.Findings) > 0:
		return Refuse(OpenFindings, "the revision has %d open finding(s): %s. Mend the cause, or accept them with "+
			"`porchctl rpkg accept` or the annotation porch.kpt.dev/acknowledge-conflicts=true",
			len(facts.Findings), list(facts.Findings, "; "))
	}
	return nil
}

func publish(who Actor, facts Facts, policy Policy) *Refusal {
	permitted := approver(who, facts, policy)
	if who.Rollout != "" {
		permitted = automatic(facts, policy)
	}
	refusal := cmp.Or(merged(facts), permitted, settled(facts, policy), ready(facts, policy), named(facts),
		confined(facts))
	switch {
	case refusal != nil:
		return refusal
	case facts.BadPath != nil:
		return &Refusal{Cause: Invalid, Err: facts.BadPath}
	case len(facts.Erased) > 0:
		return Refuse(Outdated, "the revision is Outdated: publishing it would erase newer work on the branch, in %s. "+
			"Merge that work in with `porchctl rpkg rebase`, or drop it with `rebase --discard`; with kubectl, "+
			"set spec.lifecycle to Draft and the annotation porch.kpt.dev/rebase to merge or discard",
			list(facts.Erased, ", "))
	case len(facts.UnmetGates) > 0 && !policy.AllowUnready:
		return Refuse(GateNotMet, "readiness conditions not met: each readiness gate needs a True condition "+
			"in the Kptfile's status, and these have none: %s", list(facts.UnmetGates, ", "))
	}
	return nil
}

func approver(who Actor, facts Facts, policy Policy) *Refusal {
	switch {
	case who.Name == "" && policy.NeedsApprover():
		return Refuse(NotPermitted, "the Repository's spec.approval demands a person's approval, and a controller asks")
	case policy.RequirePermission && !who.MayApprove:
		return Refuse(NotPermitted, "user %q may not update packagerevisions/approval, "+
			"which the Repository's spec.approval.requirePermission demands", who.Name)
	case policy.ForbidSelfApproval && (who.Name == facts.ProposedBy || slices.Contains(facts.Authors, who.Name)):
		return Refuse(SelfApproval, "self-approval is forbidden: %q wrote or proposed this change, "+
			"and the Repository sets spec.approval.forbidSelfApproval", who.Name)
	}
	return nil
}

// settled lets an approval run ahead of the edits only where the approver could as well have made them.
func settled(facts Facts, policy Policy) *Refusal {
	if facts.PendingEdit == "" && (!facts.Unsettled || !policy.NeedsApprover()) {
		return nil
	}
	return Refuse(ContentChanged, "an edit is pending: %s. An approval names the content, so wait until the revision "+
		"is Ready, review it, and approve it again", cmp.Or(facts.PendingEdit, "the content has not settled"))
}

func named(facts Facts) *Refusal {
	if facts.ApprovedTree == facts.Tree {
		return nil
	}
	return Refuse(ContentChanged, "the content changed after it was reviewed (ContentChanged): the approval names "+
		"tree %q, and the revision has %s; review the proposal, and approve it again", facts.ApprovedTree, facts.Tree)
}

func unused(facts Facts) *Refusal {
	if len(facts.Dependents) == 0 {
		return nil
	}
	return Refuse(InUse, "PackageRevision referenced by %d downstream package(s): %s",
		len(facts.Dependents), list(facts.Dependents, ", "))
}

func writer(who Actor, action string) *Refusal {
	if !who.OnlyReviews {
		return nil
	}
	return Refuse(NotPermitted, "user %q only reviews, and may not %s: that needs update on packagerevisionresources",
		who.Name, action)
}
