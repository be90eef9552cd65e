// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"cmp"
	"html/template"
	"slices"

	"github.com/porch-operator/porch/internal/review"
)

// summaryLimits bound a summary. Whatever they leave out is counted on the page.
type summaryLimits struct {
	resources, lines int
	// whole also shows added resources and other files, for a page that has no diff below.
	whole bool
}

var (
	inboxLimits    = summaryLimits{resources: 25, lines: 150, whole: true}
	revisionLimits = summaryLimits{resources: 2000, lines: 1000}
)

// summary is a change by resource.
type summary struct {
	Headline, Totals string
	Entries          []entry
	// Omitted counts the entries that are left out.
	Omitted      int
	Folds        []string
	HidesSecrets bool
}

// entry is a resource, or a file that holds none.
type entry struct {
	Action      review.Action
	Title, File string
	Notes       []review.Note
	// Aside is a remark that needs no attention.
	Aside  string
	Fields []field
	// Schema counts the fields of a CRD's schema, and Omitted the fields or lines that are left out.
	Schema, Omitted int
}

// field has Lines, unless both values fit beside its path. Without a path, it is a whole resource or file.
type field struct {
	review.Field
	Lines []unifiedLine
}

type unifiedLine struct {
	Kind string
	Code template.HTML
}

func schemaFields(r review.Resource) (n int) {
	for _, f := range r.Fields {
		if f.Schema {
			n++
		}
	}
	return n
}

type summarizer struct {
	summaryLimits
	*painter
}

func summarize(change review.Change, limits summaryLimits) *summary {
	s := &summary{Totals: sentence(change.Totals()), Folds: change.Folds(), HidesSecrets: change.HidesSecrets}
	w := &summarizer{limits, &painter{}}
	// What a limit cuts off must not be what a reviewer looks for first.
	resources := change.Resources
	if len(resources) > limits.resources {
		resources = slices.Clone(resources)
		slices.SortStableFunc(resources, func(a, b review.Resource) int {
			return min(len(b.Notes), 1) - min(len(a.Notes), 1)
		})
	}
	for _, r := range resources {
		if len(s.Entries) == limits.resources {
			s.Omitted++
			continue
		}
		s.Entries = append(s.Entries, w.resource(r))
	}
	for _, file := range change.Files {
		switch {
		case file.Role != review.Other && file.Mode == "":
		case len(s.Entries) == limits.resources:
			s.Omitted++
		default:
			s.Entries = append(s.Entries, w.file(file))
		}
	}
	s.Headline = cmp.Or(sentence(onlyImage(change)), s.Totals)
	return s
}

// onlyImage is the note about the one image that changes, if that is all that a site will see.
func onlyImage(change review.Change) (text string) {
	if slices.ContainsFunc(change.Files, func(file review.File) bool { return file.Role == review.Other }) {
		return ""
	}
	for _, r := range change.Resources {
		if !r.Applied {
			continue
		}
		if r.Action != review.Changed || len(r.Fields) != 1 || len(r.Notes) != 1 || r.Notes[0].Topic != review.Image ||
			cmp.Or(text, r.Notes[0].Text) != r.Notes[0].Text {
			return ""
		}
		text = r.Notes[0].Text
	}
	return text
}

func (w *summarizer) resource(r review.Resource) entry {
	e := entry{Action: r.Action, Title: r.Title(), File: r.File, Notes: r.Notes, Schema: schemaFields(r)}
	if !r.Applied {
		e.Aside = "not applied"
	}
	for _, f := range r.Fields {
		switch {
		case f.Schema, f.Path == "" && (!w.whole || r.Action == review.Removed):
		case w.lines <= 0:
			e.Omitted++
		case f.Inline():
			w.lines--
			e.Fields = append(e.Fields, field{Field: f})
		default:
			e.Fields = append(e.Fields, field{f, w.unified(&e, f.Hunks())})
		}
	}
	return e
}

func (w *summarizer) file(file review.File) entry {
	e := entry{Action: file.Action, Title: file.Path, Aside: file.Mode}
	if file.Binary {
		e.Aside = cmp.Or(file.Mode, "binary")
	} else if w.whole && file.Role == review.Other {
		if lines := w.unified(&e, file.Hunks); len(lines) > 0 {
			e.Fields = []field{{Lines: lines}}
		}
	}
	return e
}

func (w *summarizer) unified(e *entry, hunks []review.Hunk) (lines []unifiedLine) {
	for i, hunk := range hunks {
		if i > 0 && w.lines > 0 {
			lines = append(lines, unifiedLine{Kind: "gap", Code: "⋯"})
		}
		for _, line := range hunk.Lines {
			if w.lines--; w.lines < 0 {
				e.Omitted++
				continue
			}
			text, _ := cutEnd(line.Text)
			lines = append(lines, unifiedLine{cellKinds[line.Sign], w.paint(text, span{})})
		}
	}
	return lines
}
