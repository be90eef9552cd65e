// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

// scope is the flags of a command that prints a table or JSON, about one namespace or all.
type scope struct {
	all    bool
	output string
}

func newScope(cmd *cobra.Command) *scope {
	f := &scope{}
	cmd.Flags().BoolVarP(&f.all, "all-namespaces", "A", false, "Cover all namespaces.")
	addOutput(cmd, &f.output)
	return f
}

func addOutput(cmd *cobra.Command, output *string) {
	outputs := []string{outputText, outputJSON}
	cmd.Flags().StringVarP(output, "output", "o", outputText, "`FORMAT` of the output: text or json.")
	session.CompleteFlag(cmd, "output", session.Choices(outputs...))
	cmd.PreRunE = func(*cobra.Command, []string) error { return checkChoice("output", *output, outputs) }
}

func (f *scope) client(c *cluster.Client) *cluster.Client {
	if f.all {
		return c.In("")
	}
	return c
}

// row puts the namespace first, if there may be several.
func (f *scope) row(namespace string, cells ...string) []string {
	if f.all {
		return slices.Insert(cells, 0, namespace)
	}
	return cells
}

func newTree(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tree [REVISION]",
		Short: "Show which packages come from which, and which are behind",
		Long: `Shows each package of the namespace below its upstream, by its latest published revision or else its
newest draft. With REVISION, it shows only that package and those that come from it.`,
		Example: `  porchctl rpkg tree
  porchctl rpkg tree blueprints.web.first -o json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: session.Positions(s.Revisions()),
	}
	flags := newScope(cmd)
	cmd.RunE = s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
		if flags.all && len(args) > 0 {
			return errors.New("give a revision or --all-namespaces, not both")
		}
		roots, err := forest(ctx, flags.client(c), args)
		switch {
		case err != nil:
			return err
		case flags.output == outputJSON:
			return printJSON(s, nodesJSON(roots))
		case len(roots) == 0:
			s.Notef("No resources found.")
			return nil
		}
		rows := [][]string{flags.row("NAMESPACE", "PACKAGE", "REVISION", "UPSTREAM", "STATUS")}
		for _, root := range roots {
			for _, row := range treeRows(root, "", "") {
				rows = append(rows, flags.row(root.Revision.Namespace, row...))
			}
		}
		return s.Print(terminal.Table(rows))
	})
	return cmd
}

func forest(ctx context.Context, c *cluster.Client, names []string) (roots []*lineage.Node, _ error) {
	indexes, err := lineage.LoadEach(ctx, c)
	for _, index := range indexes {
		roots = append(roots, index.Forest()...)
	}
	if err != nil || len(names) == 0 {
		return roots, err
	}
	if len(indexes) == 0 || indexes[0].Named(names[0]) == nil {
		return nil, unknownRevision(names[0])
	}
	return []*lineage.Node{lineage.Find(roots, indexes[0].Named(names[0]))}, nil
}

type nodeJSON struct {
	Namespace  string     `json:"namespace"`
	Repository string     `json:"repository"`
	Package    string     `json:"package"`
	Revision   string     `json:"revision"`
	Version    string     `json:"version"`
	Upstream   string     `json:"upstream,omitempty"`
	Status     string     `json:"status,omitempty"`
	Behind     bool       `json:"behind"`
	Children   []nodeJSON `json:"children"`
}

func nodesJSON(nodes []*lineage.Node) []nodeJSON {
	encoded := make([]nodeJSON, len(nodes))
	for i, node := range nodes {
		rev := node.Revision
		encoded[i] = nodeJSON{
			Namespace: rev.Namespace, Repository: rev.Repository, Package: rev.Package, Revision: rev.Name,
			Version: rev.Version(), Behind: node.Newer != nil, Children: nodesJSON(node.Children),
		}
		encoded[i].Upstream, encoded[i].Status = node.Standing()
	}
	return encoded
}

// treeRows puts branch before the node's name, and indent before the branches of its children.
func treeRows(node *lineage.Node, branch, indent string) [][]string {
	upstream, status := node.Standing()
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
