// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"html/template"
	"strconv"

	"github.com/porch-operator/porch/internal/porchctl/changes"
	"github.com/porch-operator/porch/internal/review"
)

const (
	// A page starts with at most pageRows of diff, and rowsAtOnce of one file. The rest comes on request.
	pageRows   = 1500
	rowsAtOnce = 500
	// filesAtOnce is how many files a page lists.
	filesAtOnce = 300
)

// cell is one side of a row. It is empty if Number is 0.
type cell struct {
	Number int
	Kind   string
	Code   template.HTML
	// End names a line end that would otherwise be an invisible change.
	End string

	line string
}

// row is a line of each version, or with Gap the start of a hunk.
type row struct {
	Left, Right cell
	Gap         bool
}

var cellKinds = map[review.Sign]string{review.Minus: "del", review.Plus: "add"}

// sideBySide puts each removed line beside the one that replaces it.
func sideBySide(hunks []review.Hunk) (rows []row) {
	for _, hunk := range hunks {
		if hunk.Before+hunk.After > 0 {
			rows = append(rows, row{Gap: true})
		}
		before, after, unpaired := hunk.Before, hunk.After, len(rows)
		for _, line := range hunk.Lines {
			at := func(number *int) cell {
				*number++
				return cell{Number: *number, Kind: cellKinds[line.Sign], line: line.Text}
			}
			switch {
			case line.Sign == review.Kept:
				rows = append(rows, row{Left: at(&before), Right: at(&after)})
				unpaired = len(rows)
			case line.Sign == review.Minus:
				rows = append(rows, row{Left: at(&before)})
			case unpaired < len(rows):
				rows[unpaired].Right = at(&after)
				unpaired++
			default:
				rows = append(rows, row{Right: at(&after)})
				unpaired++
			}
		}
	}
	return rows
}

var endNames = map[string]string{"": "no line end", "\n": "LF", "\r\n": "CRLF"}

func (p *painter) rows(rows []row) []row {
	for i := range rows {
		left, right := &rows[i].Left, &rows[i].Right
		old, oldEnd := cutEnd(left.line)
		current, end := cutEnd(right.line)
		var inOld, inCurrent span
		if left.Kind != "" && right.Kind != "" {
			if inOld, inCurrent = differing(old, current); oldEnd != end {
				left.End, right.End = endNames[oldEnd], endNames[end]
			}
		}
		if left.Code = p.paint(old, inOld); old == current {
			right.Code = left.Code
		} else {
			right.Code = p.paint(current, inCurrent)
		}
	}
	return rows
}

// fileDiff is a file with some of its rows.
type fileDiff struct {
	review.File
	// Folded says why none of them is shown at first.
	Folded string
	Rows   []row
	// More leads to the next of the Left rows.
	More link
	Left int
}

// Whole reports whether only one side has the file.
func (f fileDiff) Whole() bool { return f.Action != review.Changed }

// part returns at most limit rows of a file. more is the address of its diff.
func (p *painter) part(file review.File, from, limit int, more link) fileDiff {
	rows := sideBySide(file.Hunks)
	from = min(from, len(rows))
	to := min(from+limit, len(rows))
	if to > from {
		p.open(file.Path)
	}
	d := fileDiff{File: file, Rows: p.rows(rows[from:to]), Left: len(rows) - to}
	if d.Left > 0 {
		d.More = more.With(pathParam, file.Path).With(fromParam, strconv.Itoa(to))
	}
	return d
}

func diffsOf(change review.Change, files []review.File, more link) []fileDiff {
	p, budget, diffs := newPainter(), pageRows, make([]fileDiff, len(files))
	for i, file := range files {
		limit, folded := min(budget, rowsAtOnce), ""
		switch {
		case file.Role == review.Input:
			limit, folded = 0, "a generator's input"
		case change.Quiet(file):
			limit, folded = 0, "the same resources, moved or in another layout"
		case hasSchema(change, file):
			limit, folded = 0, "a CRD's schema"
		}
		diffs[i] = p.part(file, 0, limit, more)
		diffs[i].Folded, budget = folded, budget-len(diffs[i].Rows)
	}
	return diffs
}

// hasSchema reports whether a file's changes are all in CRDs whose schemas differ. The summary has their other fields.
func hasSchema(change review.Change, file review.File) (found bool) {
	for _, r := range change.Resources {
		if r.File == file.Path {
			if found = schemaFields(r) > 0; !found {
				break
			}
		}
	}
	return found
}

// moreDiffLink carries what was compared, so that later rows are never of other content than the first.
func moreDiffLink(v *visit, shown *changes.Shown) link {
	return (revisionLink(shown.Revision)+"/diff").With(treeParam, shown.Tree).
		With(againstParam, v.FormValue(againstParam)).With(secretsParam, v.FormValue(secretsParam))
}

func (s *server) moreDiff(v *visit) error {
	head, err := s.openRevision(v)
	if err != nil {
		return err
	}
	name := v.FormValue(pathParam)
	shown, err := head.compare(v, name)
	if err != nil {
		return err
	} else if shown.Tree != v.FormValue(treeParam) {
		return changedSince("These lines would be of newer content than the rest of the page.")
	}
	for _, file := range shown.Files {
		if file.Path == name {
			v.Still = true
			return v.show("diff", name, newPainter().part(file, v.count(fromParam), rowsAtOnce, moreDiffLink(v, shown)))
		}
	}
	return notFound(name + " does not differ.")
}
