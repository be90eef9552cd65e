// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/changes"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/folder"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/review"
)

type comparison struct {
	*diffView
	limits   content.Limits
	upstream bool
	selector string
	// names are the arguments before the paths.
	names []string
}

func newDiff(s *session.Session) *cobra.Command {
	d := &comparison{}
	cmd := &cobra.Command{
		Use:   "diff (REVISION [REVISION|DIR] | -l SELECTOR) [-- PATH...]",
		Short: "Show what a revision changes",
		Long: `With one argument, shows what publishing REVISION would change in its package on the branch: a summary by
resource, and then the fields. If the branch lacks the package, everything is new. A published REVISION is compared
with the latest version. With two arguments, shows what turns the first into the second, which is a directory if one
has that name. With a selector, shows each distinct change of the drafts and proposals once.

It remembers what it showed of a draft or a proposal, and "rpkg approve" then approves only that. The exit code is 0
whether or not they differ.`,
		Example: `  porchctl rpkg diff deployments.shop.v2
  porchctl rpkg diff -l wave=canary --rendered
  porchctl rpkg diff deployments.shop.v2 --upstream --stat
  porchctl rpkg diff deployments.shop.v2 ./shop -o patch -- deploy.yaml`,
		Args: d.check,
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
	cmd.Flags().StringVarP(&d.selector, "selector", "l", "",
		"In place of names: every draft and proposal whose labels match.")
	addLimits(cmd, &d.limits)
	return cmd
}

func (d *comparison) check(cmd *cobra.Command, args []string) error {
	d.names = args
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		d.names = args[:dash]
		for _, name := range args[dash:] {
			d.options.Paths = append(d.options.Paths, path.Clean(name))
		}
	}
	switch selects := strings.TrimSpace(d.selector) != ""; {
	case d.upstream && (selects || len(d.names) > 1):
		return errors.New("--upstream takes one revision")
	case !selects:
		return needsRevision(2)(cmd, d.names)
	case len(d.names) > 0:
		return errNamesAndSelector
	case d.output == outputPatch:
		return errors.New("a patch is for one revision; give its name")
	}
	return nil
}

func isPath(arg string) bool { return strings.HasPrefix(arg, ".") || strings.ContainsAny(arg, `/\`) }

func (d *comparison) run(ctx context.Context, c *cluster.Client, _ []string) error {
	switch len(d.names) {
	case 0:
		return d.fleet(ctx, c)
	case 2:
		return d.between(ctx, c, d.names[0], d.names[1])
	}
	rev, err := c.GetSettled(ctx, d.names[0])
	if err != nil {
		return err
	}
	shown, err := d.load(ctx, c, rev)
	if err != nil {
		return err
	}
	if shown.Base == "" {
		d.Hintf("The package is not on the branch, so everything is new.")
	} else {
		d.Hintf("Comparing with %s.", shown.Base)
	}
	return d.review(c, shown)
}

func (d *comparison) load(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (*changes.Shown, error) {
	if !d.upstream {
		return changes.Load(ctx, c, rev, d.options)
	}
	_, origin, err := lineage.Trace(ctx, c, rev)
	if err != nil {
		return nil, err
	}
	if origin.Moved {
		d.Notef("Warning: the package came from %s of %s, and is compared with %s as that is now",
			origin.Version, origin.PackageKey(), origin.Name)
	}
	base, err := c.Read(ctx, origin.Name)
	if err != nil {
		return nil, err
	}
	return changes.LoadAgainst(ctx, c, rev, base, d.options)
}

func (d *comparison) between(ctx context.Context, c *cluster.Client, first, second string) error {
	before, err := c.ReadSettled(ctx, first)
	if err != nil {
		return err
	}
	if info, err := os.Stat(second); isPath(second) || (err == nil && info.IsDir()) {
		files, err := folder.Read(second, d.limits)
		if err != nil {
			return err
		}
		return d.show(before.Files, files)
	}
	rev, err := c.GetSettled(ctx, second)
	if err != nil {
		// A user may be allowed to read only the files.
		after, err := c.Read(ctx, second)
		if err != nil {
			return err
		}
		return d.show(before.Files, after.Files)
	}
	shown, err := changes.LoadAgainst(ctx, c, rev, before, d.options)
	if err != nil {
		return err
	}
	return d.review(c, shown)
}

// shownJSON is a revision's change, for programs.
type shownJSON struct {
	Revision string `json:"revision"`
	Tree     string `json:"tree"`
	Base     string `json:"base,omitempty"`
	review.Change
	Findings []porchv1alpha2.Finding `json:"findings,omitempty"`
	Warnings []string                `json:"warnings,omitempty"`
}

func jsonOf(shown *changes.Shown) shownJSON {
	return shownJSON{
		Revision: shown.Revision.Name, Tree: shown.Tree, Base: shown.Base, Change: shown.Change,
		Findings: shown.Revision.Findings, Warnings: shown.Warnings,
	}
}

// review shows a revision's change, and remembers the tree that came with those very files for an approval.
func (d *comparison) review(c *cluster.Client, shown *changes.Shown) (err error) {
	if d.output == outputJSON {
		err = printJSON(d.Session, jsonOf(shown))
	} else {
		err = d.printShown(shown)
	}
	if err != nil {
		return err
	}
	if err := remember(c, shown); err != nil {
		d.Notef("Warning: cannot remember what you were shown, so approve with --tree %s: %v", shown.Tree, err)
	}
	d.noteLeftOut(shown.LeftOut)
	showFindings(d.Session, shown.Revision)
	for _, warning := range shown.Warnings {
		d.Notef("Warning: %s: %s", shown.Revision.Name, terminal.OneLine(warning))
	}
	return nil
}

// printShown starts with the findings that were accepted, since the approver is the last who can object.
func (d *comparison) printShown(shown *changes.Shown) error {
	for _, found := range shown.Revision.Findings {
		if found.AcceptedBy != "" && d.output == outputText && !d.stat {
			d.Printf("! %s", terminal.OneLine(changes.FindingText(found)))
		}
	}
	return d.print(shown.Change)
}

func remember(c *cluster.Client, shown *changes.Shown) error {
	record := reviewOf(c, shown.Revision.DerivedName())
	if shown.Revision.State.IsPublished() || shown.Tree == "" {
		record.Forget()
		return nil
	}
	return record.Remember(shown.Tree)
}
