// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

func newConflicts(s *session.Session) *cobra.Command {
	var acknowledge bool
	cmd := &cobra.Command{
		Use:   "conflicts REVISION",
		Short: "Show or acknowledge the conflicts of an upgrade or a rebase",
		Example: `  porchctl rpkg conflicts deployments.shop.v2
  porchctl rpkg conflicts deployments.shop.v2 --acknowledge`,
		Args:              needsRevision(1),
		ValidArgsFunction: session.Positions(s.Revisions(draft, proposed)),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			var rev *cluster.Revision
			err := retry.RetryOnConflict(cluster.ConflictBackoff, func() (err error) {
				if rev, err = c.GetSettled(ctx, args[0]); err != nil || !acknowledge {
					return err
				}
				conflicts := slices.DeleteFunc(openFindings(rev), func(f porchv1alpha2.Finding) bool {
					return f.Kind != string(finding.MergeConflict)
				})
				if len(conflicts) > 0 {
					_, err = c.Accept(ctx, rev, conflicts, false)
				}
				return err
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
	cmd.Flags().BoolVar(&acknowledge, "acknowledge", false,
		`Accept the findings that are merge conflicts. "rpkg accept" accepts every kind.`)
	return cmd
}

// maxTableWidth is a screen's. A wider table gives each conflict several lines.
const maxTableWidth = 120

func conflictTable(merge cluster.Merge) string {
	rows := append(make([][]string, 0, 1+len(merge.Conflicts)), []string{
		"FILE", "RESOURCE", "FIELD", "BASE", "LOCAL", "UPSTREAM",
	})
	for _, c := range merge.Conflicts {
		row := []string{c.File, c.Resource, c.Field, c.Base, c.Local, c.Upstream}
		for i := range row {
			row[i] = cmp.Or(row[i], "-")
		}
		rows = append(rows, row)
	}
	table := terminal.Fitted(rows, maxTableWidth)
	if more := merge.Total - len(merge.Conflicts); more > 0 {
		table += fmt.Sprintf("... and %d more\n", more)
	}
	return table
}

// mergeOutcome is outcome after a merge. It adds the values of the conflicts, which a finding does not have.
func mergeOutcome(s *session.Session, rev *cluster.Revision) error {
	if rev.Merge.Total > 0 {
		s.Note(conflictTable(rev.Merge))
	}
	return outcome(s, rev)
}
