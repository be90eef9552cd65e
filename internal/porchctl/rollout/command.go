// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/reviewed"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

// NewCommand returns the group.
func NewCommand(s *session.Session) *cobra.Command {
	return s.Group(&cobra.Command{
		Use:     "rollout",
		Short:   "Watch and steer the waves of a PackageVariantSet",
		Example: "  porchctl rollout status web --watch",
	},
		newStatus(s), newApprove(s),
		newAction(s, "pause", "Keep a rollout from drafting and publishing", Pause,
			func(*Set) string { return "paused" }),
		newAction(s, "resume", "Let a paused rollout go on", Resume,
			func(*Set) string { return "resumed" }),
		newAction(s, "retry", "Try the revision that failed again, from the first wave", Retry,
			func(set *Set) string { return "tries " + nameOf(statusOf(set).Target) + " again" }),
		newAction(s, "undo", "Return the sites to the revision before the target", Undo,
			func(set *Set) string { return "rolls " + nameOf(statusOf(set).Target) + " back" }),
	)
}

func needsSet(_ *cobra.Command, args []string) error {
	switch {
	case len(args) == 0 || args[0] == "":
		return errors.New("SET is a required positional argument; `porchctl rollout status` lists them")
	case len(args) > 1:
		return errors.New("too many arguments")
	}
	return nil
}

func newAction(
	s *session.Session, verb, short string, act func(context.Context, *cluster.Client, string) (*Set, error),
	result func(*Set) string,
) *cobra.Command {
	return &cobra.Command{
		Use: verb + " SET", Short: short, Example: "  porchctl rollout " + verb + " web",
		Args: needsSet, ValidArgsFunction: session.Positions(s.Sets()),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			set, err := act(ctx, c, args[0])
			if err != nil {
				return err
			}
			if s.Printf("%s %s", set.Name, result(set)); verb == "retry" && set.Spec.Rollout.Paused {
				s.Notef("It is still paused. To go on, run `porchctl rollout resume %s`", set.Name)
			}
			return nil
		}),
	}
}

func newStatus(s *session.Session) *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:   "status [SET]",
		Short: "Show how far each wave has got, and what the rollout is waiting for",
		Long: `Shows one rollout, or all of the namespace. In a wave's bar, # stands for the sites that are done,
> for those under way, and x for those that failed.

With --watch it goes on until the rollout has completed, and fails if that fails, is rolled back or is blocked.
It has no time limit unless --timeout is given.`,
		Example: `  porchctl rollout status
  porchctl rollout status web --watch`,
		ValidArgsFunction: session.Positions(s.Sets()),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && !follow {
				return nil
			}
			return needsSet(cmd, args)
		},
	}
	cmd.RunE = s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
		if len(args) == 0 {
			return printAll(ctx, s, c)
		}
		set, err := getCurrent(ctx, c, args[0])
		switch {
		case err != nil:
			return err
		case !follow:
			return s.Print(overview(set) + waitingLine(set))
		case !cmd.Flags().Changed("timeout"):
			c.Timeout = 0
		}
		return watch(ctx, s.Console, c, set)
	})
	cmd.Flags().BoolVarP(&follow, "watch", "w", false, "Follow the rollout to its end.")
	return cmd
}

func printAll(ctx context.Context, s *session.Session, c *cluster.Client) error {
	sets, err := List(ctx, c)
	if err == nil && len(sets) == 0 {
		s.Notef("No PackageVariantSet in namespace %q has a rollout", c.Namespace)
	}
	for i, gap := 0, ""; i < len(sets) && err == nil; i, gap = i+1, "\n" {
		err = s.Print(gap + overview(&sets[i]) + waitingLine(&sets[i]))
	}
	return err
}

func newApprove(s *session.Session) *cobra.Command {
	var wave, message string
	cmd := &cobra.Command{
		Use:   "approve SET --wave WAVE",
		Short: "Publish the finished drafts of a wave",
		Long: `Proposes and approves, in your name, the drafts that a wave has finished. It waits for those that are
being made. If "rpkg diff" has shown you one, the approval is only for the content that it showed.

A wave that has not started, is outside its window, is paused or has failed publishes nothing but a rollback.`,
		Example:           `  porchctl rollout approve web --wave production -m "The canary looks good"`,
		ValidArgsFunction: session.Positions(s.Sets()),
		Args: cobra.MatchAll(needsSet, func(*cobra.Command, []string) error {
			if wave == "" {
				return errors.New("--wave is required; `porchctl rollout status` lists the waves")
			}
			return nil
		}),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			found, err := awaitDrafts(ctx, c, args[0], wave)
			if err != nil {
				return errors.New(terminal.OneLine(err.Error()))
			}
			if len(found.Drafts)+len(found.Left) == 0 {
				s.Notef("Nothing in wave %s awaits approval", wave)
			}
			return approveReviewed(ctx, s, c, found, message)
		}),
	}
	cmd.Flags().StringVar(&wave, "wave", "", "Name of the wave. Required.")
	cmd.Flags().StringVarP(&message, "message", "m", "", "Say why. Git keeps it, with your name and the time.")
	session.CompleteFlag(cmd, "wave", cobra.NoFileCompletions)
	return cmd
}

func approveReviewed(ctx context.Context, s *session.Session, c *cluster.Client, found Wave, message string) error {
	review := func(draft Draft) reviewed.Key {
		return reviewed.Key{Server: c.Server, Namespace: c.Namespace, Revision: draft.Name}
	}
	for i, draft := range found.Drafts {
		tree, err := review(draft).Tree()
		if err != nil {
			return fmt.Errorf("cannot tell what you reviewed; run `porchctl rpkg diff` again: %w", err)
		}
		found.Drafts[i].Tree = cmp.Or(tree, draft.Tree)
	}
	var failures terminal.Failures
	for i, outcome := range Approve(ctx, c, found.Drafts, message) {
		switch draft := found.Drafts[i]; {
		case outcome.Err != nil:
			s.Notef("%s failed (%v)", draft.Name, outcome.Err)
			failures = append(failures, errors.New(draft.Name+" failed"))
		case outcome.AwaitingMerge != "":
			s.Printf("%s approved, and %s", draft.Name, outcome.AwaitingMerge)
		default:
			if s.Printf("%s approved", draft.Name); c.Wait {
				review(draft).Forget()
			}
		}
	}
	for _, why := range found.Left {
		failures = append(failures, errors.New(terminal.OneLine(why)))
	}
	return failures.Err()
}
