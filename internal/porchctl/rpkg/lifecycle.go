// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lifecycle"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

func (b *batch) request() lifecycle.Request {
	return lifecycle.Request{Message: b.message, DryRun: b.dryRun}
}

// namingGates passes an error on, and tells a person which gates it is about.
func (b *batch) namingGates(rev *cluster.Revision, err error) error {
	if errors.Is(err, lifecycle.ErrGatesUnmet) {
		b.Hintf("%s has no True condition for: %s", rev.Name, strings.Join(rev.UnmetGates, ", "))
	}
	return err
}

func newPropose(s *session.Session) *cobra.Command {
	b := &batch{Session: s, selects: inState(draft)}
	b.change = func(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (report, error) {
		done := report{text: "proposed"}
		if rev.Wanted == proposed {
			done = report{text: "is already proposed", aside: true}
		}
		return done, b.namingGates(rev, b.request().Propose(ctx, c, rev))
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
		done := report{text: "no longer proposed for approval"}
		if rev.Wanted == deletionProposed {
			done.text = "no longer proposed for deletion"
		}
		return done, b.request().Reject(ctx, c, rev)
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
		return done, b.request().ProposeDeletion(ctx, c, rev)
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
