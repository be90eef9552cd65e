// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package review says what a change means to a reader. It knows no cluster and no terminal.
package review

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	linediff "github.com/rogpeppe/go-internal/diff"

	"github.com/porch-operator/porch/internal/content"
)

// A color is the parameter of an ANSI escape sequence.
type color string

const (
	bold  color = "1"
	red   color = "31"
	green color = "32"
	cyan  color = "36"

	missing  = "/dev/null"
	maxGraph = 40
)

var (
	gitModes = map[content.Mode]string{
		content.Regular: "100644", content.Executable: "100755", content.Symlink: "120000",
	}
	lineColors = map[byte]color{'+': green, '-': red, '@': cyan}
)

// Diff is the files that differ, in order.
type Diff struct {
	// With either, control characters are spelled out.
	Color, Terminal bool

	changes []change
}

type change struct {
	name string
	// before and after are nil where there is no file.
	before, after *content.File
	binary        bool
	// hides says that the hunks leave out secret values, and unseen that they leave out all that differs.
	hides, unseen bool
	// hunks are the lines of a unified diff, after its header.
	hunks          []string
	added, removed int
}

// Options say what a diff shows.
type Options struct {
	// ShowSecrets leaves secret values as they are. Otherwise each gives way to a number, which equal values share.
	ShowSecrets bool
}

// Compare finds what turns one package into the other.
func Compare(before, after content.Files, options Options) Diff {
	shown := func(_ string, data []byte) []byte { return data }
	if !options.ShowSecrets {
		shown = findSecrets(before, after).hide
	}
	all := content.Files{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	var d Diff
	for _, name := range all.Paths() {
		c := change{name: name}
		old, existed := before[name]
		current, exists := after[name]
		if existed && exists && old.Equal(current) {
			continue
		}
		if existed {
			c.before = &old
		}
		if exists {
			c.after = &current
		}
		c.compare(old.Data, current.Data, shown)
		d.changes = append(d.changes, c)
	}
	return d
}

func (c *change) compare(old, current []byte, shown func(name string, data []byte) []byte) {
	if bytes.Equal(old, current) {
		return
	}
	if c.binary = isBinary(old) || isBinary(current); c.binary {
		return
	}
	from, to := shown(c.name, old), shown(c.name, current)
	c.hides = !bytes.Equal(from, old) || !bytes.Equal(to, current)
	if c.unseen = bytes.Equal(from, to); c.unseen {
		return
	}
	const headerLines = 3
	c.hunks = slices.Collect(strings.Lines(string(linediff.Diff("a", from, "b", to))))[headerLines:]
	for _, line := range c.hunks {
		switch line[0] {
		case '+':
			c.added++
		case '-':
			c.removed++
		}
	}
}

func isBinary(data []byte) bool { return !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 }

// Empty reports whether the packages are the same.
func (d Diff) Empty() bool { return len(d.changes) == 0 }

// Hides reports whether a file that differs has a secret value that the diff leaves out.
func (d Diff) Hides() bool {
	return slices.ContainsFunc(d.changes, func(c change) bool { return c.hides })
}

// Patch returns the diff in Git's form.
func (d Diff) Patch() string {
	var out strings.Builder
	for _, c := range d.changes {
		for _, line := range c.header() {
			out.WriteString(d.paint(bold, line) + "\n")
		}
		for _, line := range c.hunks {
			out.WriteString(d.paint(lineColors[line[0]], strings.TrimSuffix(line, "\n")) + "\n")
		}
	}
	return out.String()
}

func (c change) header() []string {
	from, to := quote("a/"+c.name), quote("b/"+c.name)
	lines := []string{"diff --git " + from + " " + to}
	switch {
	case c.before == nil:
		from, lines = missing, append(lines, "new file mode "+gitModes[c.after.Mode])
	case c.after == nil:
		to, lines = missing, append(lines, "deleted file mode "+gitModes[c.before.Mode])
	case c.before.Mode != c.after.Mode:
		lines = append(lines, "old mode "+gitModes[c.before.Mode], "new mode "+gitModes[c.after.Mode])
	}
	switch {
	case c.binary:
		lines = append(lines, fmt.Sprintf("Binary files %s and %s differ", from, to))
	case c.unseen:
		lines = append(lines, fmt.Sprintf("Files %s and %s differ in how a hidden value is written", from, to))
	case len(c.hunks) > 0:
		lines = append(lines, "--- "+from, "+++ "+to)
	}
	return lines
}

// quote keeps a file's name from passing for lines of the diff.
func quote(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` {
		return quoted
	}
	return name
}

// Stat returns a line for each file, and the totals.
func (d Diff) Stat() string {
	if d.Empty() {
		return ""
	}
	var nameWidth, most, added, removed int
	for _, c := range d.changes {
		nameWidth, most = max(nameWidth, utf8.RuneCountInString(quote(c.name))), max(most, c.added+c.removed)
		added, removed = added+c.added, removed+c.removed
	}
	bar := func(shade color, sign string, lines int) string {
		if most > maxGraph {
			lines = (lines*maxGraph + most - 1) / most
		}
		return d.paint(shade, strings.Repeat(sign, lines))
	}
	var out strings.Builder
	for _, c := range d.changes {
		size := fmt.Sprintf("%*d %s%s", len(strconv.Itoa(most)), c.added+c.removed, bar(green, "+", c.added),
			bar(red, "-", c.removed))
		if c.binary {
			size = "Bin"
		}
		fmt.Fprintf(&out, " %-*s | %s\n", nameWidth, quote(c.name), strings.TrimRight(size, " "))
	}
	fmt.Fprintf(&out, " %s changed, %s(+), %s(-)\n", count(len(d.changes), "file"), count(added, "insertion"),
		count(removed, "deletion"))
	return out.String()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (d Diff) paint(shade color, text string) string {
	if d.Color || d.Terminal {
		text = content.Visible(text)
	}
	if !d.Color || shade == "" || text == "" {
		return text
	}
	return "\x1b[" + string(shade) + "m" + text + "\x1b[m"
}
