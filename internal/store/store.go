// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package store is the adapter interface between the engine and the place where packages are kept.
// Package git implements it.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/porch-operator/porch/internal/content"
)

var (
	// ErrNotFound means that the requested ref or package does not exist.
	ErrNotFound = errors.New("not found")
	// ErrNoRepository means that the server has no such repository, or shows it to no such login.
	ErrNoRepository = errors.New("repository not found")
	// ErrConflict means that a revision is no longer as the caller saw it. Look again, and decide again.
	ErrConflict = errors.New("the revision changed in Git")
	// ErrNoBranch means that the repository's branch is missing and may not be created.
	ErrNoBranch = errors.New("the branch is missing")
	// ErrInvalid means that the request can never succeed as it is.
	ErrInvalid = errors.New("invalid request")
	// ErrAuth means that the server did not accept the credentials.
	ErrAuth = errors.New("authentication failed")
	// ErrRefused means that the server took the push and declined it. The error carries the server's words.
	ErrRefused = errors.New("the Git server refused the push")
)

// IsMissingOrDenied reports whether a server has answered that it lacks a source, or refuses the login. Unlike an
// outage, that lasts until someone acts.
func IsMissingOrDenied(err error) bool {
	return errors.Is(err, ErrNotFound) || errors.Is(err, ErrNoRepository) || errors.Is(err, ErrAuth)
}

// Repository is one branch and directory of a remote. Only the engine keeps its Writer.
type Repository interface {
	Reader
	Writer
}

// Reader reads from a snapshot. It waits for the network only if there is none yet, or for older content.
type Reader interface {
	HeadReader
	// Refresh brings the snapshot up to the remote's state at some time after the call began.
	// A failed refresh leaves the snapshot as it was.
	Refresh(ctx context.Context) error
	// List returns every revision.
	List(ctx context.Context) (Listing, error)
	// Revisions returns the revisions of one package, one for each workspace, at a cost that follows their number.
	// The slice is shared, and must not be changed.
	Revisions(ctx context.Context, pkg string) ([]Revision, error)
	// OnBranch returns what the branch has in a package's directory.
	OnBranch(ctx context.Context, pkg string) (BranchPackage, error)
	// Files returns the content of a revision. Past the limits, it fails with content.ErrTooLarge.
	// Given only a Package and a Commit, it reads any commit of the snapshot's refs, and else fails with ErrNotFound.
	// It waits for room in the context's memory budget.
	Files(ctx context.Context, rev Revision) (content.Files, error)
	// Outline is Files without their bytes, and needs no room.
	Outline(ctx context.Context, rev Revision) (Outline, error)
	// History returns the commits of a draft or proposal that the branch does not have, newest first.
	// If the branch has them all, it goes back to the last that has an annotation.
	History(ctx context.Context, rev Revision) ([]LogEntry, error)
	// Log returns what was done to a revision that has a ref of its own, oldest first.
	Log(ctx context.Context, rev Revision) ([]Event, error)
	// Creation returns the Task, Parameters and Origin of a revision. They are empty if no commit records them.
	Creation(ctx context.Context, rev Revision) (Note, error)
	// Includes reports whether a commit is in the history of the branch, or of tip, which may be empty.
	Includes(ctx context.Context, tip, commit string) (bool, error)
	// CheckWrite fails if the server would not let a push in. It changes nothing.
	CheckWrite(ctx context.Context) error
	// TreeAt returns the Revision.Tree of a package at a commit, or at the one commit of the branch that starts so.
	// It fails with ErrNotFound if the snapshot has no such commit.
	TreeAt(ctx context.Context, pkg, commit string) (string, error)
	// LatestCommits returns at most limit commits from the head of the branch, back to where a package got a tree.
	LatestCommits(ctx context.Context, pkg, tree string, limit int) ([]Dated, error)
	// TreeID returns the Revision.Tree that these files would have.
	TreeID(files content.Files) (string, error)
}

// Writer changes the remote.
type Writer interface {
	// EnsureBranch returns the head of the branch in the snapshot. It creates a missing branch if the
	// configuration allows that, and else fails with ErrNoBranch.
	EnsureBranch(ctx context.Context) (string, error)
	// Apply makes the change atomically, and returns once the remote has it.
	Apply(ctx context.Context, change Change) (Revision, error)
	// Delete removes a revision, if it is still as given. One that is already gone counts as deleted.
	Delete(ctx context.Context, rev Revision, approval Approval) error
	// DropMarks removes the branches that propose to take a package off the branch, where it has left.
	DropMarks(ctx context.Context) error
}

// Outline is what can be said of a package without loading it.
type Outline struct {
	Paths   []string
	Size    int64
	Kptfile []byte
}

// BranchPackage is a package's directory on the branch.
type BranchPackage struct {
	// Tree is empty if the branch has no such package.
	Tree string
	// PublishedNumber and PublishedTree are those of its last publish commit, whose tag may be gone.
	PublishedNumber int
	PublishedTree   string
}

// Dated is a commit, and when it was made.
type Dated struct {
	Commit string
	At     time.Time
}

// Listing is the content of a repository.
type Listing struct {
	Revisions []Revision
	// Skipped are refs that look like revisions and cannot be used.
	Skipped []Skipped
}

// Skipped is a ref that gives no revision.
type Skipped struct {
	Ref    string
	Reason string
}

// Change creates a revision, adds commits to it, moves it to another state, or does several of these at once.
type Change struct {
	Key
	// From is the revision as the caller saw it, or nil to create one. If it differs in state or commit
	// by the time of the push (for the branch's own revision: in state or tree), Apply fails with ErrConflict.
	From *Revision
	// Commits go on top of a draft or proposal, in order.
	Commits []Commit
	// To is the state to end in. States between are passed over without a ref.
	To State
	// Approval goes into the publish commit.
	Approval Approval
	// Replaces, if it is set, is the BranchPackage.Tree that the publication, or Level, was judged against.
	// If the branch has other content by the time of the push, Apply fails with ErrConflict.
	Replaces *string
	// Level makes the head of the branch a parent of a pull request's head: by the last of Commits, or for a removal,
	// by a commit of its own.
	Level bool
	// Merged is the commit by which a Git host has put the content on the branch. Publishing only tags it.
	Merged string
}

// Commit is a new version of a package's content.
type Commit struct {
	Files   content.Files
	Subject string
	Author  Identity
	Note    Note
}

// Approval is who let a revision be published, or a package be removed from the branch.
type Approval struct {
	Author     Identity
	ProposedBy string
	ApprovedBy string
	// Rollout, in place of ApprovedBy, names the set whose automatic wave approved.
	Rollout string
	// MergedBy is the user of the Git host who merged the PullRequest at that URL. Without ApprovedBy, that is the
	// approver.
	MergedBy, PullRequest string
	// Authors caused the content, and Accepted are the findings that it goes out with.
	Authors  []string
	Accepted []Finding
	// Message is the approver's, and Summary says what changes. Decisions are those that no commit has.
	Message, Summary string
	Decisions        []Event
}

// Identity is the author of a commit, unless the repository's configuration names one.
type Identity struct {
	Name  string
	Email string
}
