// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/porch-operator/porch/internal/content"
)

const (
	arrow = " → "
	none  = "(none)"

	maxGraph = 40
	// Values that are together longer than maxInline each get lines of their own.
	maxInline = 80
)

// A color is the parameter of an ANSI escape sequence.
type color string

const (
	bold   color = "1"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

var (
	signColors = map[Sign]color{Plus: green, Minus: red}
	marks      = map[Action]string{Added: "+", Removed: "-", Changed: "~"}
	markColors = map[Action]color{Added: green, Removed: red, Changed: yellow}
)

// Style is how text is written. Control characters are always spelled out, except in a patch for a program.
type Style struct {
	Color, Terminal bool
	// Unfolded also shows a generator's input, CRD schemas, and the lines of manifests whose data is the same.
	Unfolded bool
}

type page struct {
	strings.Builder
	Style
}

var oneLine = strings.NewReplacer("\n", `\n`)

// line keeps its text on one line, so that no name or value can pass for a part of the page.
func (p *page) line(shade color, text string) {
	p.WriteString(p.paint(shade, oneLine.Replace(content.Visible(text))) + "\n")
}

func (s Style) paint(shade color, text string) string {
	if !s.Color || shade == "" || text == "" {
		return text
	}
	return "\x1b[" + string(shade) + "m" + text + "\x1b[m"
}

// Count spells a number of things.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Totals says in a few words what a site will see of the change.
func (c Change) Totals() string {
	var parts []string
	noun := "resource"
	for _, action := range []Action{Added, Removed, Changed} {
		n := 0
		for _, r := range c.Resources {
			if r.Applied && r.Action == action {
				n++
			}
		}
		if n > 0 && noun != "" {
			parts, noun = append(parts, Count(n, noun)+" "+string(action)), ""
		} else if n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+string(action))
		}
	}
	others, reachSite := 0, 0
	for _, file := range c.Files {
		if file.Role == Other && file.applies {
			reachSite++
		} else if file.Role == Other {
			others++
		}
	}
	if len(parts) > 0 {
		parts = []string{strings.Join(parts, ", ")}
	}
	if reachSite > 0 {
		parts = append(parts, Count(reachSite, "file")+" that a site reads")
	}
	if len(parts) == 0 {
		parts = []string{"no change to what is applied"}
	}
	if others > 0 {
		parts = append(parts, Count(others, "other file"))
	}
	return strings.Join(parts, "; ")
}

// Headline is Totals after the images that change, for the subject of a commit.
func Headline(before, after content.Files) string {
	// No value but an image gets into it, so there is nothing to hide.
	c := compare(before, after, Options{ShowSecrets: true, Raw: true, changesOnly: true})
	var images []string
	for _, r := range c.Resources {
		for _, note := range r.Notes {
			if note.Topic == Image && r.Action == Changed && !slices.Contains(images, note.Text) {
				images = append(images, note.Text)
			}
		}
	}
	return strings.Join(append(images[:min(len(images), 1)], c.Totals()), "; ")
}

// Summary has a line for each resource, and for each file that is neither a manifest nor folded.
func (c Change) Summary(style Style) string {
	if c.Empty() {
		return ""
	}
	p := &page{Style: style}
	totals := c.Totals()
	p.line(bold, strings.ToUpper(totals[:1])+totals[1:])
	for _, r := range c.Resources {
		notes := make([]string, 0, len(r.Notes))
		for _, note := range r.Notes {
			notes = append(notes, note.Text)
		}
		if !r.Applied {
			notes = append(notes, "not applied")
		}
		p.line(markColors[r.Action], strings.TrimSuffix("  "+marks[r.Action]+" "+r.Title()+": "+
			strings.Join(notes, "; "), ": "))
	}
	for _, file := range c.Files {
		if file.Role == Other || file.Mode != "" {
			p.line(markColors[file.Action], "  "+marks[file.Action]+" "+file.Path+": "+file.size())
		}
	}
	for _, fold := range c.Folds() {
		p.line("", "  "+fold)
	}
	return p.String()
}

func (f File) size() string {
	size := fmt.Sprintf("+%d -%d", f.Added, f.Removed)
	if f.Binary {
		size = "binary"
	}
	if f.Mode != "" {
		size += ", " + f.Mode
	}
	return size
}

// Quiet reports whether a file is a manifest in which only comments, order or layout differ, or whose resources moved.
func (c Change) Quiet(file File) bool {
	return file.Role == Manifest && !slices.ContainsFunc(c.Resources, func(r Resource) bool {
		return r.File == file.Path || r.MovedFrom == file.Path
	})
}

// Folds has a line for each kind of file whose lines are left out.
func (c Change) Folds() (folds []string) {
	var input File
	inputs, quiet := 0, 0
	for _, file := range c.Files {
		if file.Role == Input {
			inputs, input.Added, input.Removed = inputs+1, input.Added+file.Added, input.Removed+file.Removed
		} else if c.Quiet(file) {
			quiet++
		}
	}
	if inputs > 0 {
		folds = append(folds, fmt.Sprintf("%s of a generator's input: %s", Count(inputs, "file"), input.size()))
	}
	if quiet > 0 {
		folds = append(folds, Count(quiet, "file")+" with the same resources, moved or in another layout")
	}
	return folds
}

// Text is the Summary, then the fields of each resource, then the lines of the other files.
func (c Change) Text(style Style) string {
	p := &page{Style: style}
	p.WriteString(c.Summary(style))
	for _, r := range c.Resources {
		if len(r.Fields) > 0 {
			p.resource(r)
		}
	}
	for _, file := range c.Files {
		unfolded := style.Unfolded && (file.Role == Input || c.Quiet(file))
		if (file.Role == Other || unfolded) && len(file.Hunks) > 0 {
			p.line("", "")
			p.line(bold, file.Path)
			p.hunks(file.Hunks, true)
		}
	}
	return p.String()
}

func (p *page) resource(r Resource) {
	p.line("", "")
	p.line(bold, fmt.Sprintf("%s (%s)", r.Title(), r.File))
	folded := 0
	for _, field := range r.Fields {
		switch {
		case field.Schema && !p.Unfolded:
			folded++
		case field.Inline():
			p.line("", "  "+field.Path+": "+cmp.Or(field.Before, none)+arrow+cmp.Or(field.After, none))
		default:
			if field.Path != "" {
				p.line("", "  "+field.Path+":")
			}
			p.hunks(field.Hunks(), false)
		}
	}
	if folded > 0 {
		p.line("", "  the schema differs in "+Count(folded, "place"))
	}
}

// Inline reports whether both values fit on the line of the path.
func (f Field) Inline() bool {
	both := f.Before + f.After
	return f.Path != "" && !strings.Contains(both, "\n") && utf8.RuneCountInString(both) <= maxInline
}

// Hunks compares the values line by line.
func (f Field) Hunks() []Hunk {
	ended := func(text string) string {
		if text == "" {
			return ""
		}
		return text + "\n"
	}
	return Lines(ended(f.Before), ended(f.After))
}

func (p *page) hunks(hunks []Hunk, numbered bool) {
	for i, hunk := range hunks {
		if numbered {
			p.line(cyan, "  "+hunk.header())
		} else if i > 0 {
			p.line(cyan, "    ...")
		}
		for _, line := range hunk.Lines {
			p.line(signColors[line.Sign], "  "+string(line.Sign)+" "+strings.TrimSuffix(line.Text, "\n"))
		}
	}
}

// Stat returns a line for each file, and the totals.
func (c Change) Stat(style Style) string {
	if c.Empty() {
		return ""
	}
	var nameWidth, most, added, removed int
	for _, file := range c.Files {
		nameWidth, most = max(nameWidth, utf8.RuneCountInString(quote(file.Path))), max(most, file.Added+file.Removed)
		added, removed = added+file.Added, removed+file.Removed
	}
	bar := func(sign Sign, lines int) string {
		if most > maxGraph {
			lines = (lines*maxGraph + most - 1) / most
		}
		return style.paint(signColors[sign], strings.Repeat(string(sign), lines))
	}
	var out strings.Builder
	for _, file := range c.byPath() {
		size := fmt.Sprintf("%*d %s%s", len(strconv.Itoa(most)), file.Added+file.Removed, bar(Plus, file.Added),
			bar(Minus, file.Removed))
		if file.Binary {
			size = "Bin"
		}
		fmt.Fprintf(&out, " %-*s | %s\n", nameWidth, quote(file.Path), strings.TrimRight(size, " "))
	}
	fmt.Fprintf(&out, " %s changed, %s(+), %s(-)\n", Count(len(c.Files), "file"), Count(added, "insertion"),
		Count(removed, "deletion"))
	return out.String()
}

func (c Change) byPath() []File {
	return slices.SortedFunc(slices.Values(c.Files), func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
}
