// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package lifecycle proposes, approves and rejects revisions, for the commands and the console.
//
// It asks the server, which alone decides. Where upstream's porchctl has words of its own for a refusal, they are used
// in place of the server's, since scripts compare them.
package lifecycle

import (
	"context"
	"errors"
	"fmt"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
)

const (
	draft            = porchv1alpha2.LifecycleDraft
	proposed         = porchv1alpha2.LifecycleProposed
	published        = porchv1alpha2.LifecyclePublished
	deletionProposed = porchv1alpha2.LifecycleDeletionProposed
)

// ErrGatesUnmet is about the revision's UnmetGates.
var ErrGatesUnmet = errors.New("readiness conditions not met")

// Request is how a change is asked for.
type Request struct {
	// Message says why.
	Message string
	DryRun  bool
}

// move asks for a state, unless that has been asked for already.
func (r Request) move(ctx context.Context, c *cluster.Client, rev *cluster.Revision, move cluster.Move) error {
	switch move.DryRun, move.Message = r.DryRun, r.Message; {
	case rev.Wanted != move.To:
		return c.Move(ctx, rev, move)
	case rev.State != rev.Wanted:
		// The earlier request may have been refused.
		return rev.Err()
	}
	return nil
}

// worded returns a refusal in upstream's words if they apply, and else in the server's.
func worded(err error, apply bool, format string, args ...any) error {
	if apply && cluster.IsRefusal(err) {
		return fmt.Errorf(format, args...)
	}
	return err
}

// Propose puts a draft up for approval.
func (r Request) Propose(ctx context.Context, c *cluster.Client, rev *cluster.Revision) error {
	// This is upstream's porchctl's own rule. The server lets such a revision be proposed.
	if len(rev.UnmetGates) > 0 {
		return ErrGatesUnmet
	}
	err := r.move(ctx, c, rev, cluster.Move{To: proposed})
	return worded(err, rev.Wanted.IsPublished(), "cannot propose %s package", rev.Wanted)
}

// Publish approves a proposal. A tree that is not empty is the only content that it may publish.
func (r Request) Publish(ctx context.Context, c *cluster.Client, rev *cluster.Revision, tree string) error {
	if tree != "" && tree != rev.Tree && rev.State.IsPublished() {
		return fmt.Errorf("%s is published already, as tree %s and not the reviewed %s", rev.Name, rev.Tree, tree)
	}
	err := r.move(ctx, c, rev, cluster.Move{To: published, Verdict: true, ReviewedTree: tree})
	switch {
	case !cluster.IsRefusal(err):
	case len(rev.UnmetGates) > 0:
		return ErrGatesUnmet
	case rev.Wanted == draft:
		return fmt.Errorf("cannot change approval from %s to %s; propose it first, with `porchctl rpkg propose %s`",
			draft, published, rev.Name)
	}
	return err
}

// Reject makes a proposal a draft again, and keeps a revision that is proposed for deletion.
func (r Request) Reject(ctx context.Context, c *cluster.Client, rev *cluster.Revision) error {
	const nothingProposed = "cannot reject %s with lifecycle '%s'"
	switch rev.Wanted {
	case draft:
		return fmt.Errorf(nothingProposed, rev.Name, rev.Wanted)
	case deletionProposed:
		if r.Message != "" {
			return errors.New("it is proposed for deletion, and --message goes with a proposal to publish")
		}
		return r.move(ctx, c, rev, cluster.Move{To: published})
	}
	err := r.move(ctx, c, rev, cluster.Move{To: draft, Verdict: true})
	return worded(err, rev.State == published, nothingProposed, rev.Name, rev.Wanted)
}

// ProposeDeletion asks for a published revision to be deleted.
func (r Request) ProposeDeletion(ctx context.Context, c *cluster.Client, rev *cluster.Revision) error {
	return worded(r.move(ctx, c, rev, cluster.Move{To: deletionProposed}), !rev.Wanted.IsPublished(),
		"can only propose published packages for deletion; package %s is not published", rev.Name)
}
