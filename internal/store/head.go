// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store

import "context"

// HeadReader reads the branches that pull requests merge.
type HeadReader interface {
	// Heads returns those of every proposal, and of every proposal to take a package off the branch.
	Heads(ctx context.Context) ([]HeadRef, error)
	// Head looks into that of one such revision.
	Head(ctx context.Context, rev Revision) (Head, error)
	// Landing returns what a commit of the branch holds. It fails with ErrNotFound if the branch has no such commit.
	Landing(ctx context.Context, pkg, commit string) (Landing, error)
	// Trials returns the branches whose names start with a prefix, with the package's tree on each.
	Trials(ctx context.Context, pkg, prefix string) ([]Trial, error)
}

// HasHead reports whether the revision is a proposal to change the branch.
func (r Revision) HasHead() bool {
	return r.State == Proposed || (r.State == DeletionProposed && r.OnBranch)
}

// HeadRef names the branches of a revision's pull request.
type HeadRef struct {
	Key
	Branch, Base string
}

// Head is the branch that a pull request would merge.
type Head struct {
	HeadRef
	Commit string
	// Proposal tells this proposal from earlier ones on the same branch, and Tree is what it proposed. They are
	// empty for one that was not made for a pull request, until the next Apply.
	Proposal, Tree string
	// Gone says that the branch has been deleted, perhaps after its merge. Commit is then the one that was proposed.
	Gone bool
	// Merged says that the base has Commit, and Level that Commit has all of the base.
	Merged, Level bool
	// Overtaken says that the package has changed on the base since the two parted, so that a merge of their text
	// could give content that nobody has seen.
	Overtaken bool
	// Strays says that a merge would change something outside the package.
	Strays bool
}

// Landing is the result of a merge.
type Landing struct {
	// Tree is empty if the package is not there.
	Tree string
	// Strays says that a merge commit differs from its first parent outside the package.
	Strays bool
}

// Trial is a branch on which a merge queue tries a pull request.
type Trial struct {
	Branch, Commit, Tree string
}
