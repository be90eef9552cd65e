// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/store"
)

// Request is everything that is wanted of one revision.
type Request struct {
	store.Key
	// Current is the revision as it is in Git, or nil to create it from Source.
	Current *store.Revision
	Source  *Source
	Creator string

	// These are edits. They were asked of a draft, and a published revision ignores them.
	Acceptances []finding.Acceptance
	Rebase      Rebase
	Operation   *Operation
	Metadata    *kptfile.Metadata
	// Editor asked for the last edit, and EarlierEditors for others, which may still be pending.
	Editor         string
	EarlierEditors []string
	// OnBehalfOf are further authors of what the operator's own user asks for.
	OnBehalfOf []string

	// Origins finds the packages that Source and Operation name.
	Origins Origins
	// Withdrawn ends a render that its caller no longer needs.
	Withdrawn Probe

	Render RenderMode
	// Checked is an earlier render that left no trace in Git.
	Checked Verdict
	// Validated is an earlier run of the Repository's validators.
	Validated Validation
	// StoreFailedRender commits the files of a render that fails.
	StoreFailedRender bool

	To store.State
	// Hold and Superseded are as in rulebook.Facts.
	Hold, Superseded string
	Approval         Approval
	// Decisions are the latest that the cluster knows of, oldest first. Git may have some already.
	Decisions []store.Event
	// PullRequest is the number of the one that the caller knows for this proposal, if any.
	PullRequest int64
}

// RenderMode says how eager a request is to render. An edit, or a move towards Published, always needs a verdict.
type RenderMode int

const (
	// RenderLater leaves content alone that nobody has asked to change.
	RenderLater RenderMode = iota
	// RenderIfNew renders content that has no verdict.
	RenderIfNew
	// RenderUnlessPassed also gives a failed render another try.
	RenderUnlessPassed
	// RenderAlways runs the pipeline whatever is known.
	RenderAlways
)

// Verdict is how the render of a tree ended.
type Verdict struct {
	Tree    string
	Failure error
}

// Approval is who let a revision be published, and what they saw.
type Approval struct {
	By         rulebook.Actor
	ProposedBy string
	// Tree is the only content that may be published. It is empty if the approval ran ahead of edits, and then
	// EditedTree, if it is known, is the content that they are to be made on.
	Tree, EditedTree string
	// ProposedTree, if it is known, is the content that was put up for approval.
	ProposedTree string
	// Upstream names the revision that a rollout takes the package to.
	Upstream string
}

// Outcome is where a Request got to.
type Outcome struct {
	Revision store.Revision
	// Verdict is about the revision's tree. It is empty if that was never rendered.
	Verdict Verdict
	// Rendered says that the pipeline ran, with these Steps.
	Rendered bool
	Steps    []kptfile.Step
	// Validation is empty if the validators have said nothing about the tree. If they ran, it was with ValidatorSteps.
	Validation     Validation
	ValidatorSteps []kptfile.Step
	// Edited says that one of the request's edits changed the content.
	Edited bool
	// These say that the revision holds that edit.
	MetadataDone, OperationDone, RebaseDone bool
	// ApprovedTree is the tree that the request's approval names.
	ApprovedTree string
	// Merge covers the upgrades that this request carried out.
	Merge store.MergeReport
	// Refusal is why the request was not carried out in full.
	Refusal *Refusal

	// PullRequest is that of a proposal, or of the publication that this request recorded.
	PullRequest *PullRequest
	// ByHost says that the state follows from the end of the pull request, whatever was asked.
	ByHost bool
	// Stranded says that the pull request was merged, and that the Refusal keeps it from being published.
	Stranded bool
	// Unfinished is why the host's part is still to do, though Git has the Revision. It is worth retrying.
	Unfinished error
}

// Source gives a draft its first content. One field is set.
type Source struct {
	Init    *kpt.InitOptions
	Clone   *Upstream
	Copy    *string
	Upgrade *Upgrade
	// NewChart goes with Copy, and moves a chart of the copy to another version. It has no Repo, and may have no Name.
	NewChart *Chart
}

// Upstream is a revision by name, or else a package at a Git URL, or else a chart.
type Upstream struct {
	Name  string
	Git   *GitPackage
	Chart *Chart
}

// GitPackage is a package in a remote that need not be registered.
type GitPackage struct {
	URL, Directory, Ref, Secret string
	// Copy, if it is set, is another place with the same history, for when this one fails.
	Copy *GitPackage
}

// Upgrade is a three-way merge of revisions, by name.
type Upgrade struct {
	// Old is optional: the current package's lock is the default.
	Old, New, Current string
	// GitRef is in place of New, for a package that was cloned by URL.
	GitRef   string
	Strategy merge.Strategy
	Winner   Winner
}

// Winner is the side that takes an upgrade's conflicts with no more ado. With none, each conflict is a finding.
type Winner string

const (
	UpstreamWins Winner = "upstream"
	LocalWins    Winner = "local"
)

// Operation clones or upgrades a subpackage.
type Operation struct {
	// ID is recorded in the commit, so that the operation runs once.
	ID      string
	Dir     string
	Clone   *Upstream
	Upgrade *Upgrade
}

// Origins finds packages within the namespace of a request.
type Origins interface {
	// Revision fails with a Refusal if there is none of that name.
	Revision(ctx context.Context, name string) (Repository, store.Revision, error)
	// Git returns a directory as a package, also if it has no Kptfile.
	Git(ctx context.Context, pkg GitPackage) (files content.Files, commit string, err error)
	// Locked returns the files that an upstreamLock points to.
	Locked(ctx context.Context, lock kptfile.Lock) (content.Files, error)
	// ClonedFrom returns the place that an upstreamLock names, with the Secret that the package was cloned with.
	ClonedFrom(ctx context.Context, lock kptfile.Lock) GitPackage
}
