// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store

import (
	"time"

	"github.com/porch-operator/porch/internal/content/finding"
)

// State is the lifecycle state that a revision's refs record.
type State string

const (
	Draft            State = "Draft"
	Proposed         State = "Proposed"
	Published        State = "Published"
	DeletionProposed State = "DeletionProposed"
)

// IsPublished reports whether the content is final.
func (s State) IsPublished() bool {
	return s == Published || s == DeletionProposed
}

// Unnumbered is the Number of the branch's own revision of a package, and of a tag that is not a number.
const Unnumbered = -1

// Key identifies a revision within a Repository.
type Key struct {
	// Package is the path below the Repository's directory.
	Package   string
	Workspace string
}

// Revision is one revision as a snapshot has it.
type Revision struct {
	Key
	State State
	// Number is 0 until the revision is published.
	Number int
	// OnBranch marks the pseudo-revision that follows the head of the branch.
	OnBranch bool
	// Ref is the short name of the branch or tag.
	Ref    string
	Commit string
	// Tree identifies the package's content, whatever commit holds it.
	Tree string
	// Rendered says that Commit's annotation records Tree as the output of a successful render.
	Rendered bool
	// Unfinished says that a transition left a branch behind. Any Apply or Delete removes it.
	Unfinished bool
	// MovedFrom is the tree that was published under this number, if Git shows that the tag now has another.
	MovedFrom string
	// PublishedBy is the recorded approver, or else the email of the publish commit's author.
	PublishedBy string
	PublishedAt time.Time
	// Message is the approver's.
	Message string
}

// Task is the kind of a content commit.
type Task string

const (
	TaskEdit   Task = "edit"
	TaskRender Task = "render"
)

// Note is what a content commit's annotation records beyond the revision's identity.
type Note struct {
	Task Task
	// Parameters is a JSON object, for a Task that created the revision: init, clone, edit or upgrade.
	Parameters string
	// User is the Kubernetes user who asked for the change. It is empty for the output of a render.
	User string
	// Rendered says that the commit's package tree is the output of a successful render.
	Rendered bool
	// Operation identifies the subpackage operation that the commit carried out.
	Operation string
	// Merge is the report of an upgrade.
	Merge *MergeReport
	// Origin is on the commit that created the revision.
	Origin Origin
	// Decisions were made since the commit before.
	Decisions []Event
	// Trail is nil in a commit that the engine did not make, or made in format 1.
	Trail *Trail
}

// Origin is what Git keeps of where a revision came from, for when the cluster or the upstream has lost that.
type Origin struct {
	// Maker is the hold under which the operator created the revision, which names the variant.
	Maker string `json:"maker,omitempty"`
	// Directory and Commit are those of the upstreamLock of a clone or an upgrade, and Tree is what they pointed to.
	Directory string `json:"directory,omitempty"`
	Commit    string `json:"commit,omitempty"`
	Tree      string `json:"tree,omitempty"`
}

// Trail is what a draft's commits add up to. Each commit has all of it so far, so the last one is enough.
type Trail struct {
	// Authors caused the content. Editors are those of them who wrote to the draft themselves.
	Authors, Editors []string
	// Base is the package's tree on the branch that the draft has seen, or empty if it has seen none.
	Base     string
	Findings []Finding
}

// Finding is a finding as a draft keeps it.
type Finding struct {
	Key string `json:"id"`
	finding.Finding
	AcceptedBy string `json:"acceptedBy,omitempty"`
	// Inherited says that the revision's source was published with it.
	Inherited bool `json:"inherited,omitempty"`
}

// Open reports whether the finding keeps the revision from being proposed.
func (f Finding) Open() bool {
	return f.AcceptedBy == "" && !f.Inherited
}

// MergeReport lists the edits of an upgrade that met each other.
type MergeReport struct {
	// Conflicts holds the first few of Total.
	Conflicts []Conflict `json:"conflicts,omitempty"`
	Total     int        `json:"total,omitempty"`
	// Blocking says that the conflicts are findings. In format 1 it is their only record.
	Blocking bool `json:"blocking,omitempty"`
}

// Conflict is one place that both sides of an upgrade changed.
type Conflict struct {
	File     string `json:"file"`
	Resource string `json:"resource,omitempty"`
	Field    string `json:"field,omitempty"`
	Base     string `json:"base,omitempty"`
	Local    string `json:"local,omitempty"`
	Upstream string `json:"upstream,omitempty"`
}

// LogEntry is one commit of a revision's History.
type LogEntry struct {
	// Author is empty if it is the operator's default.
	Author Identity
	// Tree is the package's tree in this commit.
	Tree string
	// Joins says that a parent of the commit is on the branch, where the package had BranchTree.
	Joins      bool
	BranchTree string
	// Note is nil unless the commit is annotated for this package and workspace.
	Note *Note
}
