// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/folder"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/internal/revision/apis"
)

const (
	colorAuto   = "auto"
	colorAlways = "always"
)

var colorModes = []string{colorAuto, colorAlways, "never"}

// diffView is the flags that say how a diff looks.
type diffView struct {
	*session.Session
	color                  string
	stat, raw, showSecrets bool
}

func newDiffView(s *session.Session, cmd *cobra.Command) *diffView {
	v := &diffView{Session: s}
	flags := cmd.Flags()
	flags.BoolVar(&v.stat, "stat", false, "Show only how many lines of each file differ.")
	flags.BoolVar(&v.raw, "raw", false, "Also compare kpt's merge keys and the Kptfile's record of the last render.")
	flags.BoolVar(&v.showSecrets, "show-secrets", false, "Show the values of Secrets, which are otherwise hidden.")
	flags.StringVar(&v.color, "color", colorAuto,
		"`WHEN` to colour the diff: always, never, or auto for a terminal unless NO_COLOR is set.")
	session.CompleteFlag(cmd, "color", session.Choices(colorModes...))
	cmd.PreRunE = func(*cobra.Command, []string) error { return checkChoice("color", v.color, colorModes) }
	return v
}

func checkChoice(what, value string, choices []string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("invalid %s %q; must be one of: %v", what, value, choices)
	}
	return nil
}

func (v *diffView) show(before, after content.Files) error {
	if !v.raw {
		before, after = kpt.WithoutBookkeeping(before), kpt.WithoutBookkeeping(after)
	}
	d := review.Compare(before, after, review.Options{ShowSecrets: v.showSecrets})
	d.Terminal = v.OutIsTerminal()
	d.Color = v.color == colorAlways || (v.color == colorAuto && d.Terminal && os.Getenv("NO_COLOR") == "")
	if d.Empty() {
		v.Hintf("No differences.")
	}
	if v.stat {
		return v.Print(d.Stat())
	}
	if d.Hides() {
		defer v.Hintf("Secret values are hidden; --show-secrets shows them.")
	}
	return v.Print(d.Patch())
}

type comparison struct {
	*diffView
	limits   content.Limits
	upstream bool
}

func newDiff(s *session.Session) *cobra.Command {
	d := &comparison{}
	cmd := &cobra.Command{
		Use:   "diff REVISION [REVISION|DIR]",
		Short: "Show what a revision changes",
		Long: `With one argument, shows what publishing REVISION would change in its package on the branch. If the
branch lacks the package, every file is new. A published REVISION is compared with the latest version. With two
arguments, shows what turns the first into the second, which is a directory if one has that name.

It remembers what it showed of a draft or a proposal, and "rpkg approve" then approves only that. Findings, open
and accepted, go to stderr. The exit code is 0 whether or not they differ.`,
		Example: `  porchctl rpkg diff deployments.shop.v2
  porchctl rpkg diff deployments.shop.v2 --upstream --stat
  porchctl rpkg diff deployments.shop.v2 ./shop`,
		Args: cobra.MatchAll(needsRevision(2), func(_ *cobra.Command, args []string) error {
			if d.upstream && len(args) > 1 {
				return errors.New("--upstream takes one revision")
			}
			return nil
		}),
		ValidArgsFunction: session.Positions(s.Revisions(),
			func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
				if isPath(prefix) {
					return session.Directories(cmd, args, prefix)
				}
				return s.Revisions()(cmd, args, prefix)
			}),
		RunE: s.Run(d.run),
	}
	d.diffView = newDiffView(s, cmd)
	cmd.Flags().BoolVar(&d.upstream, "upstream", false,
		"Compare with the revision that the package was cloned from, or last upgraded to.")
	addLimits(cmd, &d.limits)
	return cmd
}

func isPath(arg string) bool { return strings.HasPrefix(arg, ".") || strings.ContainsAny(arg, `/\`) }

func (d *comparison) run(ctx context.Context, c *cluster.Client, args []string) error {
	named, err := c.ReadSettled(ctx, args[0])
	if err != nil {
		return err
	}
	if len(args) == 2 {
		return d.between(ctx, c, named, args[1])
	}
	rev, err := c.Get(ctx, args[0])
	if err != nil {
		return err
	}
	base, err := d.base(ctx, c, rev)
	if err != nil {
		return err
	}
	var before content.Files
	if base == nil {
		d.Hintf("The package is not on the branch, so every file is new.")
	} else {
		before = base.Files
		d.Hintf("Comparing with %s.", base.Name)
	}
	if err := d.review(c, before, named); err != nil {
		return err
	}
	d.showStanding(rev)
	return nil
}

func (d *comparison) between(ctx context.Context, c *cluster.Client, first *cluster.Content, second string) error {
	if info, err := os.Stat(second); isPath(second) || (err == nil && info.IsDir()) {
		files, err := folder.Read(second, d.limits)
		if err != nil {
			return err
		}
		return d.show(first.Files, files)
	}
	stored, err := c.ReadSettled(ctx, second)
	if err != nil {
		return err
	}
	if err := d.review(c, first.Files, stored); err != nil {
		return err
	}
	// A user may be allowed to read only the files.
	if rev, err := c.Get(ctx, second); err == nil {
		d.showStanding(rev)
	}
	return nil
}

// review shows a revision's files, and remembers the tree that came with those very files for an approval.
func (d *comparison) review(c *cluster.Client, before content.Files, after *cluster.Content) error {
	if err := d.show(before, after.Files); err != nil || after.Tree == "" {
		return err
	}
	record := reviewOf(c, after.Revision.String())
	if after.Published {
		record.Forget()
	} else if err := record.Remember(after.Tree); err != nil {
		d.Notef("Warning: cannot remember what you were shown, so approve with --tree %s: %v", after.Tree, err)
	}
	return nil
}

// showStanding tells a reviewer what the files do not.
func (d *comparison) showStanding(rev *cluster.Revision) {
	showFindings(d.Session, rev)
	if rev.ValidationFailed() || rev.RenderFailed() {
		d.Notef("Warning: %v", rev.Failure)
	}
	if len(rev.Outdated) > 0 {
		d.Notef("Warning: %s is Outdated, since the branch has newer work in %s; see `porchctl rpkg rebase --help`",
			rev.Name, terminal.OneLine(strings.Join(rev.Outdated, ", ")))
	}
}

// base returns the files to compare with, or nil.
func (d *comparison) base(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (*cluster.Content, error) {
	if d.upstream {
		_, origin, err := lineage.Trace(ctx, c, rev)
		if err != nil {
			return nil, err
		}
		if origin.Moved {
			d.Notef("Warning: the package came from %s of %s, and is compared with %s as that is now",
				origin.Version, origin.PackageKey(), origin.Name)
		}
		return c.Read(ctx, origin.Name)
	}
	if !rev.State.IsPublished() {
		branch, err := c.ReadBranch(ctx, rev)
		if !errors.Is(err, cluster.ErrNoBranchRevision) {
			return branch, err
		}
		d.Notef("Warning: %v, so the diff is against its latest version", err)
	}
	siblings, err := c.List(ctx, apis.InPackage(rev.Repository, rev.Package))
	latest := lineage.New(siblings).Latest(rev)
	if err != nil || latest == nil {
		return nil, err
	}
	return c.Read(ctx, latest.Name)
}
