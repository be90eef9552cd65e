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
	"github.com/porch-operator/porch/internal/porchctl/reviewed"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

type approval struct {
	batch
	tree string
	// afterDiff says that the selection has been reviewed, so that a revision which joined it since has not.
	afterDiff bool
}

func newApprove(s *session.Session) *cobra.Command {
	a := &approval{batch: batch{Session: s, selects: inState(proposed)}}
	a.change = a.approve
	a.prepare = func(c *cluster.Client, targets []target) (err error) {
		a.afterDiff, err = followsFleetDiff(c, a.selector, targets)
		return err
	}
	cmd := a.complete(a.addMessage(&cobra.Command{
		Use:   "approve REVISION...",
		Short: "Publish proposals, or carry out proposed deletions",
		Long: `Publishes proposals. If "rpkg diff" has shown you a revision, the approval is only for the content that
it showed, and the server refuses any other. After "rpkg diff -l", a selection leaves out what that did not show.

A named revision that is proposed for deletion is deleted. To keep it, use "rpkg reject".`,
		Example: `  porchctl rpkg approve deployments.shop.v1
  porchctl rpkg approve deployments.shop.v1 --tree "$TREE"
  porchctl rpkg approve -l region=eu -m "Checked on staging"`,
	}), proposed, deletionProposed)
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		err := run(cmd, names)
		if c, noClient := s.Client(); err == nil && noClient == nil && a.afterDiff && !a.dryRun {
			selectorRecord(c, a.selector).Forget()
		}
		return err
	}
	cmd.Flags().StringVar(&a.tree, "tree", "",
		"Publish only if the revision's status.tree is this `TREE`. For scripts.")
	cmd.Args = cobra.MatchAll(cmd.Args, func(cmd *cobra.Command, names []string) error {
		switch a.tree = strings.TrimSpace(a.tree); {
		case !cmd.Flags().Changed("tree"):
		case a.tree == "":
			return errors.New("--tree is empty")
		case len(names) != 1:
			return errors.New("--tree takes one revision, by name")
		}
		return nil
	})
	return cmd
}

func reviewOf(c *cluster.Client, derivedName string) reviewed.Key {
	return reviewed.Key{Server: c.Server, Namespace: c.Namespace, Revision: derivedName}
}

func (a *approval) approve(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (report, error) {
	if rev.Wanted == deletionProposed {
		if a.tree != "" || a.message != "" {
			return report{}, fmt.Errorf("%s is proposed for deletion, and --tree and --message go with a publication",
				rev.Name)
		}
		return report{text: "approved for deletion, and deleted"}, c.Delete(ctx, rev, a.dryRun)
	}
	review, tree := reviewOf(c, rev.DerivedName()), a.tree
	if tree == "" {
		var err error
		if tree, err = review.Tree(); err != nil {
			return report{}, fmt.Errorf("cannot tell what you reviewed; run `porchctl rpkg diff` again: %w", err)
		}
	}
	if tree == "" && a.afterDiff {
		return report{}, errors.New("it was not in the diff; run `porchctl rpkg diff -l` again")
	}
	unseen := tree != "" && tree != rev.Tree
	err := a.namingGates(rev, a.request().Publish(ctx, c, rev, tree))
	switch {
	case err == nil && !a.dryRun && c.Wait:
		review.Forget()
		selectedRecord(c, rev.Name).Forget()
	case !cluster.IsRefusal(err):
	case unseen && a.tree == "":
		err = fmt.Errorf("%w. `porchctl rpkg diff %s` shows what it holds now", err, rev.Name)
	}
	return report{text: "approved"}, err
}
