// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

func newDeps(s *session.Session) *cobra.Command {
	var dependents, canDelete bool
	cmd := &cobra.Command{
		Use:   "deps REVISION",
		Short: "Show what a revision depends on, or what keeps it from being deleted",
		Example: `  porchctl rpkg deps deployments.shop.v1
  porchctl rpkg deps blueprints.web.first --can-delete`,
		Args:              needsRevision(1),
		ValidArgsFunction: session.Positions(s.Revisions()),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			rev, err := c.Get(ctx, args[0])
			if err != nil {
				return err
			}
			if !dependents && !canDelete {
				showNames(s, rev, lineage.Dependencies(rev), "depends on:", "has no upstream dependencies")
				return nil
			}
			index, err := lineage.Load(ctx, c)
			if err != nil {
				return err
			}
			switch names := index.Dependents(rev); {
			case !canDelete:
				showNames(s, rev, names, fmt.Sprintf("is depended on by %d package(s):", len(names)),
					"has no dependents")
			case len(names) == 0:
				s.Printf("%s can be deleted (no dependents)", rev.Name)
			default:
				return fmt.Errorf("%s cannot be deleted: referenced by %d downstream package(s): %s", rev.Name,
					len(names), strings.Join(names, ", "))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&dependents, "dependents", false, "List the revisions that depend on it.")
	cmd.Flags().BoolVar(&canDelete, "can-delete", false, "Fail if any revision depends on it.")
	return cmd
}

func showNames(s *session.Session, rev *cluster.Revision, names []string, some, none string) {
	if len(names) == 0 {
		some = none
	}
	s.Printf("%s %s", rev.Name, strings.Join(slices.Insert(names, 0, some), "\n  "))
}
