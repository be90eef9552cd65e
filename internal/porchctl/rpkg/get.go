// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/duration"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/listing"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

const (
	anyRevision = -2
	// maxMessage is the most of a message that a table has, unless it is wide.
	maxMessage = 100
)

var lifecycles = []string{string(draft), string(proposed), string(published), string(deletionProposed)}

type get struct {
	*session.Session
	listing *listing.Flags

	filter      cluster.Filter
	number      int
	showKptfile bool
}

func newGet(s *session.Session) *cobra.Command {
	g := &get{Session: s}
	cmd := &cobra.Command{
		Use:     "get [REVISION...]",
		Aliases: []string{"list"},
		Short:   "List package revisions",
		Example: `  porchctl rpkg get --repository blueprints --name web
  porchctl rpkg get --lifecycle Proposed -o wide
  porchctl rpkg get blueprints.web.first --show-kptfile`,
		Args:              g.check,
		ValidArgsFunction: s.Revisions(),
		RunE:              s.Run(g.run),
	}
	g.listing = listing.NewFlags(cmd)
	g.listing.AddColumns = func(table *metav1.Table, wide bool) {
		showHealth(table)
		showTrouble(table, wide)
		if addFindings(table, wide); wide {
			addProposal(table)
		}
	}
	flags := cmd.Flags()
	flags.StringVar(&g.filter.Repository, repositoryFlag, "", "Only revisions in this repository.")
	flags.StringVar(&g.filter.NamePart, "name", "", "Only revisions of the packages with this in their name.")
	flags.StringVar(&g.filter.Package, "package", "", "Only revisions of the package with exactly this name.")
	flags.StringVar((*string)(&g.filter.Lifecycle), "lifecycle", "",
		"Only revisions in this `STATE`: "+strings.Join(lifecycles, ", ")+".")
	session.CompleteFlag(cmd, "lifecycle", session.Choices(lifecycles...))
	flags.StringVar(&g.filter.Workspace, workspaceFlag, "", "Only revisions with this workspace.")
	flags.IntVar(&g.number, "revision", anyRevision,
		"Only revisions with this number: 0 is unpublished, -1 follows the branch, and -2 is any.")
	flags.BoolVar(&g.showKptfile, "show-kptfile", false, "Print the root Kptfile of one revision.")
	session.CompleteFlag(cmd, repositoryFlag, s.Repositories())
	return cmd
}

// showHealth leaves that column to the wide table, unless it has something to say.
func showHealth(table *metav1.Table) {
	if at := cluster.Column(table, porchv1alpha2.ConditionHealthy); at >= 0 {
		table.ColumnDefinitions[at].Priority = 1
		if slices.ContainsFunc(table.Rows, func(row metav1.TableRow) bool {
			return row.Cells[at] != nil && row.Cells[at] != ""
		}) {
			table.ColumnDefinitions[at].Priority = 0
		}
	}
}

// showTrouble has the status and its message in the table if a revision has failed, and else only in a wide one.
func showTrouble(table *metav1.Table, wide bool) {
	at, messageAt := cluster.Column(table, cluster.StatusColumn), cluster.Column(table, "Message")
	if at < 0 || messageAt < 0 {
		return
	}
	var priority int32 = 1
	for _, row := range table.Rows {
		status, _ := row.Cells[at].(string)
		message, _ := row.Cells[messageAt].(string)
		switch status {
		case "", porchv1alpha2.ReasonReady:
			message = ""
		case porchv1alpha2.ReasonPending:
		default:
			priority = 0
		}
		if message = terminal.OneLine(message); !wide {
			message = content.ClipMiddle(message, maxMessage)
		}
		row.Cells[messageAt] = message
	}
	table.ColumnDefinitions[at].Priority, table.ColumnDefinitions[messageAt].Priority = priority, priority
}

// addFindings appends the count of open findings, if there is one to see. Scripts compare upstream's table.
func addFindings(table *metav1.Table, wide bool) {
	open := func(row metav1.TableRow) int64 {
		count, _, _ := unstructured.NestedInt64(cluster.RowObject(row).Object, "status", "openFindings")
		return count
	}
	if !wide && !slices.ContainsFunc(table.Rows, func(row metav1.TableRow) bool { return open(row) > 0 }) {
		return
	}
	column := metav1.TableColumnDefinition{Name: "Findings", Type: "integer"}
	table.ColumnDefinitions = append(table.ColumnDefinitions, column)
	for i, row := range table.Rows {
		table.Rows[i].Cells = append(row.Cells, open(row))
	}
}

// addProposal appends who proposed each proposal, and how long it has waited.
func addProposal(table *metav1.Table) {
	// Both APIs have the fields that this reads.
	listing.AddColumns(table, []string{"Proposer", "Waiting"}, func(object *porchv1alpha2.PackageRevision) []string {
		last := object.Status.LastDecision
		if last == nil || last.Action != porchv1alpha2.ActionProposed || object.Spec.Lifecycle != proposed {
			return []string{"", ""}
		}
		return []string{last.User, duration.HumanDuration(time.Since(last.Time.Time))}
	})
}

func (g *get) check(_ *cobra.Command, names []string) error {
	if g.number != anyRevision {
		g.filter.Number = &g.number
	}
	if state := string(g.filter.Lifecycle); state != "" {
		at := slices.IndexFunc(lifecycles, func(known string) bool { return strings.EqualFold(known, state) })
		if at < 0 {
			return checkChoice("lifecycle", state, lifecycles)
		}
		g.filter.Lifecycle = porchv1alpha2.Lifecycle(lifecycles[at])
	}
	switch {
	case !g.showKptfile:
		return nil
	case len(names) != 1:
		return terminal.KubectlErrorf("--show-kptfile requires exactly one package revision name as an argument")
	case g.filter.Package+g.filter.NamePart != "" || g.filter.Workspace != "" || g.filter.Number != nil:
		return terminal.KubectlErrorf("--show-kptfile cannot be combined with --name, --revision, or --workspace")
	case g.listing.AllNamespaces:
		return terminal.KubectlErrorf("--show-kptfile cannot be combined with --all-namespaces")
	}
	return nil
}

func (g *get) run(ctx context.Context, c *cluster.Client, names []string) error {
	if !g.showKptfile {
		return g.listing.Show(g.Console, names, func(query cluster.Query) (*metav1.Table, error) {
			return c.RevisionTable(ctx, query, g.filter)
		})
	}
	stored, err := c.ReadSettled(ctx, names[0])
	if err != nil {
		return err
	}
	kptfile, ok := stored.Files[krm.KptfileName]
	if !ok {
		return fmt.Errorf("%s has no root Kptfile", names[0])
	}
	return g.Print(string(kptfile.Data))
}
