// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lifecycle"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

// atOnce is how many revisions a command reads side by side.
const atOnce = 16

var errNamesAndSelector = errors.New("give names or --selector, not both")

// target is a revision to change. Targets in one lane take turns.
type target struct{ name, lane string }

// report is the line about a revision, after its name.
type report struct {
	text string
	// aside sends it to stderr.
	aside bool
	// details are lines that come before it, on stdout.
	details string
	// link comes after it, on a line of its own.
	link string
}

// withPullRequest adds what the Git host has to do with a change that was made.
func (r report) withPullRequest(rev *cluster.Revision) report {
	if rev.AwaitingMerge != "" {
		r.text = "approved, and " + rev.AwaitingMerge
	} else if rev.PullRequest != nil {
		r.link = rev.PullRequest.URL
	}
	return r
}

// inOrder keeps to the user's order, on which revision numbers and the deletion guard depend.
func inOrder(names []string) []target {
	targets := make([]target, len(names))
	for i, name := range names {
		targets[i].name = name
	}
	return targets
}

// selection is what a label selector picks among.
type selection struct {
	// what completes "every ... whose labels match".
	what  string
	picks func(*cluster.Revision) bool
}

func inState(state porchv1alpha2.Lifecycle) *selection {
	picks := func(rev *cluster.Revision) bool { return rev.Wanted == state }
	return &selection{string(state) + " package revision", picks}
}

// batch is a command that makes one change to each of several revisions.
type batch struct {
	*session.Session
	// change is tried again after a conflict.
	change func(context.Context, *cluster.Client, *cluster.Revision) (report, error)
	// selects is nil if the command takes only names.
	selects *selection

	// unsettled says that the change does not wait for earlier work on the revision.
	unsettled bool
	// prepare, if it is set, sees what a selector has picked.
	prepare func(*cluster.Client, []target) error

	selector, message string
	dryRun            bool
}

// complete makes a command carry out the batch. The shell is offered revisions in the given states.
func (b *batch) complete(cmd *cobra.Command, states ...porchv1alpha2.Lifecycle) *cobra.Command {
	cmd.ValidArgsFunction, cmd.RunE = b.Revisions(states...), b.Run(b.run)
	cmd.Args = func(cmd *cobra.Command, names []string) error {
		if strings.TrimSpace(b.selector) == "" {
			return needsRevision(math.MaxInt)(cmd, names)
		} else if len(names) > 0 {
			return errNamesAndSelector
		}
		return nil
	}
	if b.selects != nil {
		cmd.Flags().StringVarP(&b.selector, "selector", "l", "",
			fmt.Sprintf("In place of names: every %s whose labels match.", b.selects.what))
	}
	cmd.Flags().BoolVar(&b.dryRun, "dry-run", false, "Have the server check each change, and make none.")
	return cmd
}

func (b *batch) run(ctx context.Context, c *cluster.Client, names []string) (err error) {
	targets, byLabel := inOrder(names), len(names) == 0
	if byLabel {
		if targets, err = b.selected(ctx, c); err != nil {
			return err
		}
	}
	return forEach(b.Session, targets, func(name string) (done report, err error) {
		err = retry.RetryOnConflict(cluster.ConflictBackoff, func() error {
			rev, err := c.Get(ctx, name)
			if err == nil && !b.unsettled {
				rev, err = c.Settle(ctx, rev)
			}
			switch {
			case err != nil:
			case byLabel && rev.Wanted == deletionProposed && !b.selects.picks(rev):
				err = errors.New("it has been proposed for deletion since it was selected")
			default:
				done, err = b.change(ctx, c, rev)
				done = done.withPullRequest(rev)
			}
			return err
		})
		if b.dryRun {
			done.text += " (dry run)"
		}
		return done, err
	})
}

// list returns what a selector picks, and says so if that is nothing.
func (s selection) list(
	ctx context.Context, out *session.Session, c *cluster.Client, selector string,
) ([]*cluster.Revision, error) {
	parsed, err := labels.Parse(selector)
	if err != nil {
		return nil, fmt.Errorf("invalid --selector: %w", err)
	}
	revisions, err := c.List(ctx, client.MatchingLabelsSelector{Selector: parsed})
	revisions = slices.DeleteFunc(revisions, func(rev *cluster.Revision) bool { return !s.picks(rev) })
	if err == nil && len(revisions) == 0 {
		out.Notef("No %s in namespace %q matches %s", s.what, c.Namespace, selector)
	}
	return revisions, err
}

// selected gives each package a lane.
func (b *batch) selected(ctx context.Context, c *cluster.Client) ([]target, error) {
	revisions, err := b.selects.list(ctx, b.Session, c, b.selector)
	targets := make([]target, len(revisions))
	for i, rev := range revisions {
		targets[i] = target{rev.Name, rev.PackageKey()}
	}
	if err == nil && b.prepare != nil {
		err = b.prepare(c, targets)
	}
	return targets, err
}

// addMessage gives a command the flag that says why.
func (b *batch) addMessage(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVarP(&b.message, "message", "m", "", "Say why. Git keeps it, with your name and the time.")
	return cmd
}

// forEach carries on after a failure, and reports in the order of the targets.
func forEach(s *session.Session, targets []target, change func(name string) (report, error)) error {
	reports, lanes := make([]report, len(targets)), make([]string, len(targets))
	for i, t := range targets {
		lanes[i] = t.lane
	}
	var failures terminal.Failures
	for i, outcome := range lifecycle.InLanes(lanes, func(i int) (err error) {
		reports[i], err = change(targets[i].name)
		return err
	}) {
		err := <-outcome
		r := reports[i]
		switch {
		case err != nil:
			s.Notef("%s failed (%v)", targets[i].name, err)
			failures = append(failures, errors.New(targets[i].name+" failed"))
		case r.aside:
			s.Notef("%s %s", targets[i].name, r.text)
		default:
			s.Printf("%s%s %s", r.details, targets[i].name, r.text)
		}
		if err == nil && r.link != "" {
			s.Printf("  %s", r.link)
		}
	}
	return failures.Err()
}
