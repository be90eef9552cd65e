// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/porch-operator/porch/internal/porchctl/changes"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/reviewed"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/review"
)

// The names of a group's sites take at most this much of the screen.
const (
	siteColumns = 116
	siteLines   = 20
)

// groupJSON is one distinct change, as its first revision has it.
type groupJSON struct {
	Revisions []siteJSON `json:"revisions"`
	Change    shownJSON  `json:"change"`
}

type siteJSON struct {
	Name string `json:"name"`
	Tree string `json:"tree"`
}

func (d *comparison) fleet(ctx context.Context, c *cluster.Client) error {
	open := selection{"draft or proposal", func(rev *cluster.Revision) bool {
		return rev.State != "" && !rev.State.IsPublished()
	}}
	revisions, err := open.list(ctx, d.Session, c, d.selector)
	if err != nil {
		return err
	}
	for i := range revisions {
		if revisions[i], err = c.Settle(ctx, revisions[i]); err != nil {
			return err
		}
	}
	all, err := changes.LoadAll(ctx, c, revisions, d.options)
	if err != nil {
		return err
	}
	leftOut := 0
	for _, shown := range all {
		leftOut += shown.LeftOut
	}
	if groups := changes.Group(all); d.output == outputJSON {
		err = printJSON(d.Session, groupsJSON(groups))
	} else {
		err = d.printGroups(groups, len(all))
	}
	if err != nil {
		return err
	}
	d.noteLeftOut(leftOut)
	return rememberFleet(c, d.selector, all)
}

func groupsJSON(groups [][]*changes.Shown) []groupJSON {
	encoded := make([]groupJSON, len(groups))
	for i, group := range groups {
		encoded[i].Change = jsonOf(group[0])
		for _, shown := range group {
			encoded[i].Revisions = append(encoded[i].Revisions, siteJSON{shown.Revision.Name, shown.Tree})
		}
	}
	return encoded
}

func (d *comparison) printGroups(groups [][]*changes.Shown, total int) error {
	if total == 0 {
		return nil
	}
	d.Printf("%s, with %s", review.Count(total, "revision"), review.Count(len(groups), "distinct change"))
	for _, group := range groups {
		first := group[0]
		switch {
		case len(group) > 1:
			d.Printf("\n== %s, shown for %s", review.Count(len(group), "revision"), first.Revision.Name)
			d.Printf("%s", siteNames(group))
		case total > 1:
			d.Printf("\n== Outlier: %s", first.Revision.Name)
		default:
			d.Printf("\n== %s", first.Revision.Name)
		}
		for _, found := range first.Revision.Findings {
			label := ""
			if found.AcceptedBy == "" {
				label = "Open finding: "
			}
			d.Printf("! %s%s", label, terminal.OneLine(changes.FindingText(found)))
		}
		for _, warning := range first.Warnings {
			d.Printf("! %s", terminal.OneLine(warning))
		}
		if first.Empty() {
			d.Printf("No differences")
		} else if err := d.print(first.Change); err != nil {
			return err
		}
	}
	return nil
}

// siteNames gives only the repositories, where those tell the revisions apart.
func siteNames(group []*changes.Shown) string {
	first := group[0].Revision
	alike := !slices.ContainsFunc(group, func(shown *changes.Shown) bool {
		return shown.Revision.Package != first.Package || shown.Revision.Workspace != first.Workspace
	})
	lines := []string{"  "}
	for i, shown := range group {
		name := shown.Revision.Name
		if alike {
			name = shown.Revision.Repository
		}
		if len(lines[len(lines)-1])+len(name) > siteColumns {
			if len(lines) == siteLines {
				lines = append(lines, fmt.Sprintf("   and %d more, which -o json lists", len(group)-i))
				break
			}
			lines = append(lines, "  ")
		}
		lines[len(lines)-1] += " " + name
	}
	return strings.Join(lines, "\n")
}

// Beside each revision's tree, a diff by selector records the selector, and that it covered the revision.
func selectorRecord(c *cluster.Client, selector string) reviewed.Key {
	if parsed, err := labels.Parse(selector); err == nil {
		selector = parsed.String()
	}
	return reviewOf(c, "--selector "+selector)
}

func selectedRecord(c *cluster.Client, name string) reviewed.Key {
	return reviewOf(c, "--selected "+name)
}

// rememberFleet fails where one diff only warns, since nobody can type all those trees.
func rememberFleet(c *cluster.Client, selector string, all []*changes.Shown) error {
	err := selectorRecord(c, selector).Remember(selector)
	for _, shown := range all {
		err = cmp.Or(err, remember(c, shown), selectedRecord(c, shown.Revision.Name).Remember(selector))
	}
	if err != nil {
		return fmt.Errorf("cannot remember what you were shown: %w", err)
	}
	return nil
}

// followsFleetDiff reports whether a selection is one that a diff has shown, in whole or in part.
func followsFleetDiff(c *cluster.Client, selector string, targets []target) (bool, error) {
	record, err := selectorRecord(c, selector).Tree()
	for i := 0; i < len(targets) && record == "" && err == nil; i++ {
		record, err = selectedRecord(c, targets[i].name).Tree()
	}
	return record != "", err
}
