// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

// The lifecycle's commands ask the server, which alone decides. Where upstream's porchctl has words of its own for a
// refusal, they are used in place of the server's, since scripts compare them.

// move asks for a state, unless that has been asked for already.
func (b *batch) move(ctx context.Context, c *cluster.Client, rev *cluster.Revision, move cluster.Move) error {
	switch move.DryRun, move.Message = b.dryRun, b.message; {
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

func gatesUnmet(s *session.Session, rev *cluster.Revision) error {
	s.Hintf("%s has no True condition for: %s", rev.Name, strings.Join(rev.UnmetGates, ", "))
	return errors.New("readiness conditions not met")
}

func newPropose(s *session.Session) *cobra.Command {
	b := &batch{Session: s, selects: inState(draft)}
	b.change = func(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (report, error) {
		// This is upstream's porchctl's own rule. The server lets such a revision be proposed.
		if len(rev.UnmetGates) > 0 {
			return report{}, gatesUnmet(s, rev)
		}
		done := report{text: "proposed"}
		if rev.Wanted == proposed {
			done = report{text: "is already proposed", aside: true}
		}
		err := b.move(ctx, c, rev, cluster.Move{To: proposed})
		return done, worded(err, rev.Wanted.IsPublished(), "cannot propose %s package", rev.Wanted)
	}
	return b.complete(b.addMessage(&cobra.Command{
		Use:   "propose REVISION...",
		Short: "Put drafts up for approval",
		Example: `  porchctl rpkg propose deployments.shop.v1
  porchctl rpkg propose -l region=eu -m "Raises the memory limit"`,
	}), draft)
}

func newReject(s *session.Session) *cobra.Command {
	b := &batch{Session: s, selects: inState(proposed)}
	b.change = func(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (report, error) {
		const nothingProposed = "cannot reject %s with lifecycle '%s'"
		switch rev.Wanted {
		case draft:
			return report{}, fmt.Errorf(nothingProposed, rev.Name, rev.Wanted)
		case deletionProposed:
			if b.message != "" {
				return report{}, errors.New("it is proposed for deletion, and --message goes with a proposal to publish")
			}
			err := b.move(ctx, c, rev, cluster.Move{To: published})
			return report{text: "no longer proposed for deletion"}, err
		}
		err := b.move(ctx, c, rev, cluster.Move{To: draft, Verdict: true})
		err = worded(err, rev.State == published, nothingProposed, rev.Name, rev.Wanted)
		return report{text: "no longer proposed for approval"}, err
	}
	return b.complete(b.addMessage(&cobra.Command{
		Use:   "reject REVISION...",
		Short: "Turn proposals down",
		Long:  "Makes proposals drafts again. A named revision that is proposed for deletion goes back to Published.",
		Example: `  porchctl rpkg reject deployments.shop.v1
  porchctl rpkg reject -l region=eu -m "Not before the freeze ends"`,
	}), proposed, deletionProposed)
}

func newProposeDelete(s *session.Session) *cobra.Command {
	b := &batch{Session: s}
	b.change = func(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (report, error) {
		done := report{text: "proposed for deletion"}
		if rev.Wanted == deletionProposed {
			done = report{text: "is already proposed for deletion", aside: true}
		}
		err := b.move(ctx, c, rev, cluster.Move{To: deletionProposed})
		return done, worded(err, !rev.Wanted.IsPublished(),
			"can only propose published packages for deletion; package %s is not published", rev.Name)
	}
	return b.complete(&cobra.Command{
		Use:     "propose-delete REVISION...",
		Aliases: []string{"propose-del"},
		Short:   "Propose that published revisions be deleted",
		Example: "  porchctl rpkg propose-delete deployments.shop.v1",
	}, published)
}

func newDelete(s *session.Session) *cobra.Command {
	deletable := func(rev *cluster.Revision) bool { return rev.Wanted != published }
	b := &batch{Session: s, selects: &selection{"draft, proposal or revision proposed for deletion", deletable}}
	b.unsettled = true
	b.change = func(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (report, error) {
		return report{text: "deleted"}, c.Delete(ctx, rev, b.dryRun)
	}
	return b.complete(&cobra.Command{
		Use:     "del REVISION...",
		Aliases: []string{"delete"},
		Short:   "Delete revisions from Git",
		Long: "Deletes revisions from Git, in the order given. A published one must first be " +
			"proposed for deletion.",
		Example: `  porchctl rpkg del deployments.shop.v1
  porchctl rpkg del -l region=eu --dry-run`,
	}, draft, proposed, deletionProposed)
}
