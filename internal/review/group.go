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

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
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
	parts := make([]string, 0, len(c.Resources)+len(c.Files))
	for _, r := range c.Resources {
		if r.Namespace != "" && r.Namespace == s.Change.home {
			r.Namespace = "(its own)"
		}
		part := []string{string(r.Action), r.Group, r.Title(), fmt.Sprint(r.Applied, len(r.Notes))}
		for _, field := range r.Fields {
			if r.Action == Removed {
				break
			}
			part = append(append(part, field.Path), changedLines(field.Hunks(), field.After)...)
		}
		parts = append(parts, s.anonymous(part)+programs(r))
	}
	for _, file := range c.Files {
		part := []string{file.Path, string(file.Action), file.Mode}
		switch {
		case file.Binary:
			part = append(part, blobID(file.after))
		case file.Role != Manifest:
			part = append(part, changedLines(file.Hunks, string(file.shown[1]))...)
		case file.Mode == "":
			continue
		}
		parts = append(parts, s.anonymous(part))
	}
	slices.Sort(parts)
	return sha256.Sum256(fmt.Appendf(nil, "%q %q", parts, s.anonymous(s.Remarks)))
}

var registry = regexp.MustCompile(`\S*/`)

// programs are a resource's changed images without their registries. Packages are often named after these.
func programs(r Resource) string {
	for _, note := range r.Notes {
		if note.Topic == Image {
			return registry.ReplaceAllString(note.Text, "")
		}
	}
	return ""
}

var namespaceField = regexp.MustCompile(`namespace["']?: *["']?([a-z0-9-]+)`)

// homeNamespace is the one that a package names more often than any other, or "".
func homeNamespace(files content.Files) (home string) {
	counts, most := map[string]int{}, 0
	layout := krm.LayoutOf(files)
	for name, file := range files {
		if layout.HoldsResources(name) {
			for _, match := range namespaceField.FindAllSubmatch(content.Decode(file.Data), -1) {
				counts[string(match[1])]++
			}
		}
	}
	for namespace, count := range counts {
		if count > most {
			home, most = namespace, count
		} else if count == most {
			home = ""
		}
	}
	return home
}

// changedLines starts each change with the line above it and the blocks of text that it is in, since the same line
// means something else in another place.
func changedLines(hunks []Hunk, text string) (lines []string) {
	all := slices.Collect(strings.Lines(text))
	var open blocks
	read := 0
	for _, hunk := range hunks {
		at := hunk.After
		for i, line := range hunk.Lines {
			if line.Sign != Kept && i > 0 && hunk.Lines[i-1].Sign == Kept {
				for ; read < min(at, len(all)); read++ {
					open.read(all[read])
				}
				lines = append(append(lines, open.around(line.Text)...), hunk.Lines[i-1].Text)
			}
			if line.Sign != Kept {
				lines = append(lines, string(line.Sign)+line.Text)
			}
			if line.Sign != Minus {
				at++
			}
		}
	}
	return lines
}

// blocks follows a text's [sections] and indentation.
type blocks struct {
	section string
	// heads are each indented more than the one before.
	heads []string
}

func (b *blocks) read(line string) {
	if strings.HasPrefix(line, "[") {
		b.section = line
	}
	if strings.TrimSpace(line) != "" {
		b.heads = append(b.above(line), line)
	}
}

func (b *blocks) above(line string) []string {
	indent := func(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
	n := len(b.heads)
	for n > 0 && indent(b.heads[n-1]) >= indent(line) {
		n--
	}
	return b.heads[:n]
}

func (b *blocks) around(line string) []string { return append([]string{b.section}, b.above(line)...) }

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
