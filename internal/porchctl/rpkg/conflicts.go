// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

func newConflicts(s *session.Session) *cobra.Command {
	var acknowledge bool
	cmd := &cobra.Command{
		Use:   "conflicts REVISION",
		Short: "Show or acknowledge the conflicts of an upgrade",
		Example: `  porchctl rpkg conflicts deployments.shop.v2
  porchctl rpkg conflicts deployments.shop.v2 --acknowledge`,
		Args:              needsRevision(1),
		ValidArgsFunction: session.Positions(s.Revisions(draft, proposed)),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			var rev *cluster.Revision
			err := retry.RetryOnConflict(cluster.ConflictBackoff, func() (err error) {
				if rev, err = c.GetSettled(ctx, args[0]); err != nil || !acknowledge || !rev.Merge.Blocked {
					return err
				}
				return c.AcknowledgeConflicts(ctx, rev)
			})
			switch {
			case err != nil:
				return err
			case rev.Merge.Total == 0:
				s.Printf("%s has no conflicts", rev.Name)
				return nil
			case acknowledge:
				return s.Print(conflictTable(rev.Merge) + rev.Name + " conflicts acknowledged\n")
			}
			return s.Print(conflictTable(rev.Merge))
		}),
	}
	cmd.Flags().BoolVar(&acknowledge, "acknowledge", false, "Release a draft that --conflict-policy block holds.")
	return cmd
}

func conflictTable(merge cluster.Merge) string {
	rows := append(make([][]string, 0, 1+len(merge.Conflicts)), []string{"FILE", "RESOURCE", "FIELD", "BASE", "LOCAL", "UPSTREAM"})
	for _, c := range merge.Conflicts {
		row := []string{c.File, c.Resource, c.Field, c.Base, c.Local, c.Upstream}
		for i := range row {
			row[i] = cmp.Or(row[i], "-")
		}
		rows = append(rows, row)
	}
	table := terminal.Table(rows)
	if more := merge.Total - len(merge.Conflicts); more > 0 {
		table += fmt.Sprintf("... and %d more\n", more)
	}
	return table
}

func blocked(rev *cluster.Revision) string {
	return fmt.Sprintf("%d merge conflict(s) hold the draft; review it, then run `porchctl rpkg conflicts %s --acknowledge`", rev.Merge.Total, rev.Name)
}
