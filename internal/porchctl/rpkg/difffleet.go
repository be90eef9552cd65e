// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/porchctl/changes"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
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
	if groups := changes.Group(all); d.output == outputJSON {
		err = printJSON(d.Session, groupsJSON(groups))
	} else {
		err = d.printGroups(groups, len(all))
	}
	if err != nil {
		return err
	}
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
		for _, found := range openFindings(first.Revision) {
			d.Printf("! Open finding: %s", terminal.OneLine(changes.FindingText(found)))
		}
		for _, warning := range first.Warnings {
			d.Printf("! %s", terminal.OneLine(warning))
		}
		if first.Empty() {
			d.Printf("No differences")
		} else if err := d.printShown(first); err != nil {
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

// fleetRecord stands in for a revision's name in the record of the last diff by selector.
const fleetRecord = "--selector"

// rememberFleet fails where one diff only warns, since nobody can type all those trees.
func rememberFleet(c *cluster.Client, selector string, all []*changes.Shown) error {
	covered := append(make([]string, 0, len(all)+1), strings.TrimSpace(selector))
	for _, shown := range all {
		if err := remember(c, shown); err != nil {
			return fmt.Errorf("cannot remember what you were shown: %w", err)
		}
		covered = append(covered, shown.Revision.Name)
	}
	return reviewOf(c, fleetRecord).Remember(strings.Join(covered, "\n"))
}

// followsFleetDiff reports whether a selection is one that a diff has shown, in whole or in part.
func followsFleetDiff(c *cluster.Client, selector string, targets []target) (bool, error) {
	record, err := reviewOf(c, fleetRecord).Tree()
	covered := strings.Split(record, "\n")
	return covered[0] == strings.TrimSpace(selector) || slices.ContainsFunc(targets, func(t target) bool {
		return slices.Contains(covered, t.name)
	}), err
}
