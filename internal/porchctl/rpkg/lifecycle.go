// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

var errGates = errors.New("readiness conditions not met")

// decision is what a lifecycle command makes of a revision as it is.
type decision struct {
	// move is zero if the revision is already as it should be.
	move cluster.Move
	report
}

// transition is a command that changes the lifecycle of revisions.
type transition struct {
	*session.Session
	decide func(*cluster.Revision) (decision, error)
	// gated makes the readiness gates come first.
	gated bool
	// selects is the state of the revisions that a selector picks. Without it, the command takes only names.
	selects porchv1alpha2.Lifecycle

	selector string
	dryRun   bool
}

func newPropose(s *session.Session) *cobra.Command {
	t := &transition{Session: s, gated: true, selects: draft, decide: func(rev *cluster.Revision) (decision, error) {
		switch rev.Wanted {
		case draft:
			if rev.Merge.Blocked {
				return decision{}, errors.New(blocked(rev))
			}
			return decision{cluster.Move{To: proposed}, report{text: "proposed"}}, nil
		case proposed:
			return decision{report: report{text: "is already proposed", aside: true}}, nil
		}
		return decision{}, fmt.Errorf("cannot propose %s package", rev.Wanted)
	}}
	return t.complete(&cobra.Command{
		Use:   "propose REVISION...",
		Short: "Put drafts up for approval",
		Example: `  porchctl rpkg propose deployments.shop.v1
  porchctl rpkg propose -l region=eu`,
	}, draft)
}

func newApprove(s *session.Session) *cobra.Command {
	t := &transition{Session: s, gated: true, selects: proposed, decide: func(rev *cluster.Revision) (decision, error) {
		approved := report{text: "approved"}
		switch rev.Wanted {
		case draft:
			return decision{}, fmt.Errorf("cannot change approval from %s to %s", draft, published)
		case published:
			return decision{report: approved}, nil
		}
		return decision{cluster.Move{To: published, Verdict: true}, approved}, nil
	}}
	return t.complete(&cobra.Command{
		Use:   "approve REVISION...",
		Short: "Publish proposals",
		Long:  "Publishes proposals. A named revision that is proposed for deletion goes back to Published.",
		Example: `  porchctl rpkg approve deployments.shop.v1
  porchctl rpkg approve -l region=eu --dry-run`,
	}, proposed)
}

func newReject(s *session.Session) *cobra.Command {
	t := &transition{Session: s, selects: proposed, decide: func(rev *cluster.Revision) (decision, error) {
		switch {
		// An approval that the server holds back can still be withdrawn.
		case rev.Wanted == proposed, rev.Wanted == published && rev.State == proposed && rev.Failure != nil:
			return decision{cluster.Move{To: draft, Verdict: true}, report{text: "no longer proposed for approval"}}, nil
		case rev.Wanted == deletionProposed:
			return decision{cluster.Move{To: published}, report{text: "no longer proposed for deletion"}}, nil
		}
		return decision{}, fmt.Errorf("cannot reject %s with lifecycle '%s'", rev.Name, rev.Wanted)
	}}
	return t.complete(&cobra.Command{
		Use:   "reject REVISION...",
		Short: "Turn proposals down",
		Long:  "Makes proposals drafts again. A named revision that is proposed for deletion goes back to Published.",
		Example: `  porchctl rpkg reject deployments.shop.v1
  porchctl rpkg reject -l region=eu`,
	}, proposed, deletionProposed)
}

func newProposeDelete(s *session.Session) *cobra.Command {
	t := &transition{Session: s, decide: func(rev *cluster.Revision) (decision, error) {
		switch rev.Wanted {
		case published:
			return decision{cluster.Move{To: deletionProposed}, report{text: "proposed for deletion"}}, nil
		case deletionProposed:
			return decision{report: report{text: "is already proposed for deletion", aside: true}}, nil
		}
		return decision{}, fmt.Errorf("can only propose published packages for deletion; package %s is not published", rev.Name)
	}}
	return t.complete(&cobra.Command{
		Use:     "propose-delete REVISION...",
		Aliases: []string{"propose-del"},
		Short:   "Propose that published revisions be deleted",
		Example: "  porchctl rpkg propose-delete deployments.shop.v1",
	}, published)
}

func newDelete(s *session.Session) *cobra.Command {
	return &cobra.Command{
		Use:               "del REVISION...",
		Aliases:           []string{"delete"},
		Short:             "Delete revisions from Git",
		Long:              "Deletes revisions from Git, in the order given. A published one must first be proposed for deletion.",
		Example:           "  porchctl rpkg del deployments.shop.v1",
		Args:              needsRevision(math.MaxInt),
		ValidArgsFunction: s.Revisions(draft, proposed, deletionProposed),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, names []string) error {
			return forEach(s, inOrder(names), func(name string) (report, error) {
				rev, err := c.Get(ctx, name)
				if err == nil {
					err = c.Delete(ctx, rev)
				}
				return report{text: "deleted"}, err
			})
		}),
	}
}

// complete makes a command carry out the transition. The shell is offered revisions in the given states.
func (t *transition) complete(cmd *cobra.Command, states ...porchv1alpha2.Lifecycle) *cobra.Command {
	cmd.ValidArgsFunction, cmd.RunE = t.Revisions(states...), t.Run(t.run)
	cmd.Args = func(cmd *cobra.Command, names []string) error {
		if strings.TrimSpace(t.selector) == "" {
			return needsRevision(math.MaxInt)(cmd, names)
		} else if len(names) > 0 {
			return errors.New("give names or --selector, not both")
		}
		return nil
	}
	if t.selects != "" {
		cmd.Flags().StringVarP(&t.selector, "selector", "l", "", fmt.Sprintf("In place of names: every %s revision whose labels match.", t.selects))
	}
	cmd.Flags().BoolVar(&t.dryRun, "dry-run", false, "Have the server check each change, and make none.")
	return cmd
}

func (t *transition) run(ctx context.Context, c *cluster.Client, names []string) error {
	targets := inOrder(names)
	if len(names) == 0 {
		var err error
		if targets, err = selected(ctx, c, t.selector, t.selects); err != nil {
			return err
		} else if len(targets) == 0 {
			t.Notef("No %s package revision in namespace %q matches %s", t.selects, c.Namespace, t.selector)
		}
	}
	return forEach(t.Session, targets, func(name string) (done report, err error) {
		err = retry.RetryOnConflict(cluster.ConflictBackoff, func() error {
			done, err = t.apply(ctx, c, name)
			return err
		})
		if t.dryRun {
			done.text += " (dry run)"
		}
		return done, err
	})
}

func (t *transition) apply(ctx context.Context, c *cluster.Client, name string) (report, error) {
	rev, err := c.GetSettled(ctx, name)
	if err != nil {
		return report{}, err
	}
	if t.gated && len(rev.UnmetGates) > 0 {
		t.Hintf("%s has no True condition for: %s", name, strings.Join(rev.UnmetGates, ", "))
		return report{}, errGates
	}
	d, err := t.decide(rev)
	switch {
	case err != nil:
	case d.move.To != "":
		d.move.DryRun = t.dryRun
		err = c.Move(ctx, rev, d.move)
	case rev.State != rev.Wanted:
		// The state was asked for earlier, and may have been refused.
		err = rev.Err()
	}
	return d.report, err
}
