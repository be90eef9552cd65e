// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package host is what a Git host offers beyond Git: pull requests and commit statuses.
package host

import (
	"context"
	"errors"
	"time"
)

var (
	// ErrHeadMoved means that a pull request's head is no longer the commit that the caller named.
	ErrHeadMoved = errors.New("the pull request's head has moved")
	// ErrBehind means that the host merges only a head that is level with the base.
	ErrBehind = errors.New("the pull request's head is behind its base")
)

// Host is the API of one repository on a Git host. Refused credentials give store.ErrAuth.
type Host interface {
	// Provider is github, gitlab or gitea.
	Provider() string
	// Check fails unless the credentials open the repository's API.
	Check(ctx context.Context) error

	// OpenPullRequests lists the open ones whose head is in this repository, whatever their base.
	OpenPullRequests(ctx context.Context) ([]PullRequest, error)
	// LastPullRequest returns the newest between two branches, in any state, also if the head is gone, or nil.
	LastPullRequest(ctx context.Context, head, base string) (*PullRequest, error)
	// PullRequest reads one, with all its fields.
	PullRequest(ctx context.Context, number int64) (PullRequest, error)
	// Open opens a pull request, or returns the one that is open between those branches.
	Open(ctx context.Context, head, base string, text Text) (PullRequest, error)
	// Edit replaces a pull request's text.
	Edit(ctx context.Context, number int64, text Text) error
	// Close closes a pull request. One that is closed or merged already stays so, without an error.
	Close(ctx context.Context, number int64) error
	// Merge returns nil once the pull request is merged, also if it was already. Otherwise it fails with
	// ErrHeadMoved, ErrBehind or a HeldError, if the host gave an answer.
	Merge(ctx context.Context, merge Merge) error
	// QueuePrefix starts the names of the branches on which a merge queue tries a pull request. It is empty for a host
	// that has none.
	QueuePrefix(base string, number int64) string

	// SetStatus posts a commit status. The branch is one whose head the commit is.
	SetStatus(ctx context.Context, branch, commit string, status Status) error
	// Statuses returns the newest status of each name on a commit.
	Statuses(ctx context.Context, commit string) ([]Status, error)

	// DeleteTag removes a tag that a push may not.
	DeleteTag(ctx context.Context, name string) error
}

// State is where a pull request stands.
type State string

const (
	Open   State = "open"
	Closed State = "closed"
	Merged State = "merged"
)

// PullRequest is a pull request, or GitLab's merge request.
type PullRequest struct {
	Number int64
	// URL is its page.
	URL   string
	State State
	// Head and Base are the short names of branches.
	Head, Base string
	HeadCommit string
	Text
	UpdatedAt time.Time

	// MergeCommit is the commit that the merge put at the head of the base, by whichever method.
	MergeCommit string
	// EndedBy merged it, or closed it. Not every host says who closed one.
	EndedBy User
}

// User is an account on the host. Its Email may be unknown.
type User struct {
	Login, Email string
}

// Text is the title and the Markdown body of a pull request, or the subject and the rest of a commit message.
type Text struct {
	Title, Body string
}

// Merge asks for a pull request to be merged.
type Merge struct {
	Number int64
	// Commit is the only head that may be merged.
	Commit string
	// Method is merge, squash or rebase, or empty for the first that the host allows.
	Method string
	// Message is for the commit that the host makes, if it makes one.
	Message Text
}

// HeldError is a merge that the host's rules do not allow yet.
type HeldError struct {
	// Words are the host's own.
	Words string
	// Queued says that the host took the request, and will merge by itself.
	Queued bool
}

func (e *HeldError) Error() string { return e.Words }

// Verdict is the state of a commit status.
type Verdict string

const (
	Pending Verdict = "pending"
	Success Verdict = "success"
	Failure Verdict = "failure"
)

// VerdictOf reads any host's word for the state of a status.
func VerdictOf(state string) Verdict {
	switch state {
	case string(Success):
		return Success
	case string(Failure), "failed", "error":
		return Failure
	}
	return Pending
}

// Status is a commit status. A host cuts the description to its own limit.
type Status struct {
	Name        string
	Verdict     Verdict
	Description string
	// PostedAt is set by the host.
	PostedAt time.Time
}
