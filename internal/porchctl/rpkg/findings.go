// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

func newAccept(s *session.Session) *cobra.Command {
	hasOpen := func(rev *cluster.Revision) bool { return rev.OpenFindings > 0 }
	b := &batch{Session: s, selects: &selection{"package revision with an open finding", hasOpen}}
	b.change = func(ctx context.Context, c *cluster.Client, rev *cluster.Revision) (report, error) {
		open := openFindings(rev)
		if len(open) == 0 {
			return report{text: "has no open findings", aside: true}, nil
		}
		text := fmt.Sprintf("accepted %d finding(s)", len(open))
		if more := rev.OpenFindings - len(open); more > 0 {
			text += fmt.Sprintf("; %d more are open, so run the command again", more)
		}
		_, err := c.Accept(ctx, rev, open, b.dryRun)
		return report{text: text, details: findingLines(open)}, err
	}
	return b.complete(&cobra.Command{
		Use:   "accept REVISION...",
		Short: "Accept the open findings of drafts",
		Long: `Prints the open findings of each revision, and accepts exactly those. A finding is something that
publishing would lose or break, such as a merge conflict. A revision with an open one cannot be proposed or published.

Git records who accepted them, and "rpkg diff" shows that to the approver. To read them first, use --dry-run.`,
		Example: `  porchctl rpkg accept deployments.shop.v2
  porchctl rpkg accept -l region=eu --dry-run`,
	}, draft, proposed)
}

func openFindings(rev *cluster.Revision) []porchv1alpha2.Finding {
	accepted := func(f porchv1alpha2.Finding) bool { return f.AcceptedBy != "" }
	return slices.DeleteFunc(slices.Clone(rev.Findings), accepted)
}

// findingLine keeps to one line, so that a function's message cannot pass for another finding.
func findingLine(label string, found finding.Finding) string {
	return "  " + terminal.OneLine("["+label+"] "+found.String()) + "\n"
}

func findingLines(findings []porchv1alpha2.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		label := f.Kind
		if f.AcceptedBy != "" {
			label += ", accepted by " + f.AcceptedBy
		}
		found := finding.Finding{File: f.File, Resource: f.Resource, Field: f.Field, Message: f.Message}
		text.WriteString(findingLine(label, found))
	}
	return text.String()
}

// showFindings prints the open and the accepted ones, on stderr.
func showFindings(s *session.Session, rev *cluster.Revision) {
	if len(rev.Findings) == 0 {
		return
	}
	listed := len(openFindings(rev))
	text := fmt.Sprintf("%s has %d open and %d accepted finding(s):\n%s",
		rev.Name, rev.OpenFindings, len(rev.Findings)-listed, findingLines(rev.Findings))
	if more := rev.OpenFindings - listed; more > 0 {
		text += fmt.Sprintf("  ... and %d more\n", more)
	}
	if rev.OpenFindings > 0 {
		text += fmt.Sprintf("Mend what is open, or accept it with `porchctl rpkg accept %s`.\n", rev.Name)
	}
	s.Note(text)
}
