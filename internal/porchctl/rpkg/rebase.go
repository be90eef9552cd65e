// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

func newRebase(s *session.Session) *cobra.Command {
	var discard bool
	cmd := &cobra.Command{
		Use:   "rebase REVISION",
		Short: "Bring a draft level with newer work on the branch",
		Long: `Merges into a draft what has reached its package on the branch since the draft was made, so that
publishing it erases nothing. Where both changed one thing, the branch wins, and the conflict is a finding.

A proposal goes back to Draft first, and must be proposed again.`,
		Example: `  porchctl rpkg rebase deployments.shop.v2
  porchctl rpkg rebase deployments.shop.v2 --discard`,
		Args:              needsRevision(1),
		ValidArgsFunction: session.Positions(s.Revisions(draft, proposed)),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			how, done := porchv1alpha2.RebaseMerge, "rebased"
			if discard {
				how, done = porchv1alpha2.RebaseDiscard, "rebased; publishing it will drop the newer work on the branch"
			}
			var before, after *cluster.Revision
			err := retry.RetryOnConflict(cluster.ConflictBackoff, func() (err error) {
				if before, err = c.GetSettled(ctx, args[0]); err == nil {
					after, err = c.Rebase(ctx, before, how)
				}
				return err
			})
			if err != nil {
				return err
			}
			if before.Wanted != draft {
				s.Printf("%s no longer proposed for approval", after.Name)
			}
			s.Printf("%s %s", after.Name, done)
			return mergeOutcome(s, after)
		}),
	}
	cmd.Flags().BoolVar(&discard, "discard", false, "Leave the draft as it is, and let its publication drop that work.")
	return cmd
}
