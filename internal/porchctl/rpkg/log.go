// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

func newLog(s *session.Session) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "log REVISION",
		Short: "Show who did what to a revision, when, and why",
		Long: `Shows who created, edited, proposed, rejected and published a revision, oldest first. For the
revision that follows the branch, it shows that for each published revision of the package.`,
		Example: `  porchctl rpkg log deployments.shop.v2
  porchctl rpkg log deployments.shop.main -o json`,
		Args:              needsRevision(1),
		ValidArgsFunction: session.Positions(s.Revisions()),
	}
	addOutput(cmd, &output)
	cmd.RunE = s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
		entries, err := c.Log(ctx, args[0])
		if err != nil {
			return err
		} else if output == outputJSON {
			return printJSON(s, entries)
		}
		rows := append(make([][]string, 0, 1+len(entries)), []string{"TIME", "WORKSPACE", "ACTION", "USER", "MESSAGE"})
		for _, entry := range entries {
			rows = append(rows, []string{
				entry.Time.Format(time.RFC3339), entry.Workspace, entry.Action, cmp.Or(entry.User, "-"),
				strings.Join(strings.Fields(entry.Message), " "),
			})
		}
		return s.Print(terminal.Table(rows))
	})
	return cmd
}
