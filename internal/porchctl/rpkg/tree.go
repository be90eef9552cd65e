// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

func newTree(s *session.Session) *cobra.Command {
	return &cobra.Command{
		Use:   "tree [REVISION]",
		Short: "Show which packages come from which, and which are behind",
		Long: `Shows each package of the namespace below its upstream, by its latest published revision or else its
newest draft. With REVISION, it shows only that package and those that come from it.`,
		Example: `  porchctl rpkg tree
  porchctl rpkg tree blueprints.web.first`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: session.Positions(s.Revisions()),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			index, err := lineage.Load(ctx, c)
			if err != nil {
				return err
			}
			roots := index.Forest()
			if len(args) == 1 {
				rev := index.Named(args[0])
				if rev == nil {
					return unknownRevision(args[0])
				}
				roots = []*lineage.Node{lineage.Find(roots, rev)}
			}
			if len(roots) == 0 {
				s.Hintf("No resources found.")
				return nil
			}
			rows := [][]string{{"PACKAGE", "REVISION", "UPSTREAM", "STATUS"}}
			for _, root := range roots {
				rows = append(rows, treeRows(root, "", "")...)
			}
			return s.Print(terminal.Table(rows))
		}),
	}
}

// treeRows puts branch before the node's name, and indent before the branches of its children.
func treeRows(node *lineage.Node, branch, indent string) [][]string {
	upstream, status := standing(node)
	rows := [][]string{{branch + node.Revision.PackageKey(), node.Revision.Version(), upstream, status}}
	for i, child := range node.Children {
		if i < len(node.Children)-1 {
			rows = append(rows, treeRows(child, indent+"├── ", indent+"│   ")...)
		} else {
			rows = append(rows, treeRows(child, indent+"└── ", indent+"    ")...)
		}
	}
	return rows
}

func standing(node *lineage.Node) (upstream, status string) {
	switch lock := node.Revision.UpstreamLock; {
	case node.Origin == nil && lock.Repo == "":
		return "", ""
	case node.Origin == nil:
		return lock.Ref, "from " + lock.Repo + "/" + strings.TrimPrefix(lock.Directory, "/")
	case node.Upgrade != nil:
		status = fmt.Sprintf("behind %s; %s has it", node.Newer.Version(), node.Upgrade.Name)
	case node.Newer != nil:
		status = "behind " + node.Newer.Version()
	case node.Origin.Taken == "":
		status = "not from a numbered revision"
	default:
		status = "up to date"
	}
	return node.Origin.Version, status
}
