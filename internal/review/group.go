// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Site is a change to one package of a fleet.
type Site struct {
	Change Change
	// Names are the site's own, such as its repository's. Changes that differ only in these are the same.
	Names []string
	// Remarks are what else a reviewer is told, such as findings. They must be the same too.
	Remarks []string
}

// Group returns the places of the sites that have one change, for each change. The largest group is first.
func Group(sites []Site) (groups [][]int) {
	at := map[[sha256.Size]byte]int{}
	for i, site := range sites {
		id := site.id()
		if _, known := at[id]; !known {
			at[id], groups = len(groups), append(groups, nil)
		}
		groups[at[id]] = append(groups[at[id]], i)
	}
	slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
	return groups
}

// id covers the values that are hidden, and leaves out only what cannot reach a site.
func (s Site) id() [sha256.Size]byte {
	c := cmp.Or(s.Change.plain, &s.Change)
	var parts []string
	for _, r := range c.Resources {
		// A change to a site's own resource is the same in whichever namespace that is.
		if r.Action != Added {
			r.Namespace = ""
		}
		part := []string{string(r.Action), r.Group, r.Title(), fmt.Sprint(r.Applied, len(r.Notes))}
		for _, field := range r.Fields {
			if r.Action == Removed {
				break
			}
			part = append(append(part, field.Path), changedLines(field.Hunks())...)
		}
		parts = append(parts, s.anonymous(part))
	}
	for _, file := range c.Files {
		part := []string{file.Path, string(file.Action), file.Mode}
		switch {
		case file.Binary:
			part = append(part, blobID(file.after))
		case file.Role != Manifest:
			part = append(part, changedLines(file.Hunks)...)
		case file.Mode == "":
			continue
		}
		parts = append(parts, s.anonymous(part))
	}
	slices.Sort(parts)
	return sha256.Sum256(fmt.Appendf(nil, "%q %q", parts, s.anonymous(s.Remarks)))
}

// changedLines keeps the line above each change, since the same line means something else in another place.
func changedLines(hunks []Hunk) (lines []string) {
	for _, hunk := range hunks {
		for i, line := range hunk.Lines {
			if line.Sign != Kept || (i+1 < len(hunk.Lines) && hunk.Lines[i+1].Sign != Kept) {
				lines = append(lines, string(line.Sign)+line.Text)
			}
		}
	}
	return lines
}

// anonymous joins texts, with the site's names replaced where they stand as whole words.
func (s Site) anonymous(texts []string) string {
	// Once quoted, no text has a NUL of its own.
	joined := fmt.Sprintf("%q", texts)
	for i, name := range s.Names {
		// A name such as 1 would make versions look alike.
		if strings.ContainsFunc(name, unicode.IsLetter) && strings.Contains(joined, name) {
			alone := regexp.MustCompile(`(\b|\\n)` + regexp.QuoteMeta(name) + `\b`)
			joined = alone.ReplaceAllString(joined, fmt.Sprintf("${1}\x00%d\x00", i))
		}
	}
	return joined
}
