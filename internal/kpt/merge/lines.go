// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
	"golang.org/x/text/encoding/unicode"

	"github.com/porch-operator/porch/internal/content"
)

// maxLines bounds the time that a comparison takes. A longer file is one value.
const maxLines = 50_000

const (
	lf   = "\n"
	crlf = "\r\n"
)

// text is a file as lines, apart from the form in which an editor saved it.
type text struct {
	// lines have their own ends, the last one too.
	lines []string
	// mark is the byte-order mark, and eol the end of every line, or empty if they differ.
	mark, eol string
	// open says that the file does not end in a newline.
	open bool
}

const utf8Mark = "\uFEFF"

var utf16Marks = map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian}

// readText reports false for what is not text, or too long.
func readText(data []byte) (t text, ok bool) {
	body := string(data)
	if rest, marked := strings.CutPrefix(body, utf8Mark); marked {
		t.mark, body = utf8Mark, rest
	} else if _, wide := utf16Marks[body[:min(len(body), 2)]]; wide {
		t.mark, body = body[:2], string(content.Decode(data))
	}
	ends, windowsEnds := strings.Count(body, lf), strings.Count(body, crlf)
	if ends > maxLines || strings.Contains(body, "\x00") {
		return t, false
	}
	if ends > 0 && windowsEnds == ends {
		t.eol = crlf
	} else if ends > 0 && windowsEnds == 0 {
		t.eol = lf
	}
	if t.open = body != "" && !strings.HasSuffix(body, lf); t.open {
		body += cmp.Or(t.eol, lf)
	}
	t.lines = slices.Collect(strings.Lines(body))
	return t, bytes.Equal(t.bytes(), data)
}

// joined returns lines with one end, unless that is empty.
func joined(lines []string, eol string) string {
	if eol == "" {
		return strings.Join(lines, "")
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.Join(lines, ""), crlf, lf), lf, eol)
}

func (t text) bytes() []byte {
	body := joined(t.lines, t.eol)
	if t.open {
		body = strings.TrimSuffix(strings.TrimSuffix(body, lf), "\r")
	}
	if order, wide := utf16Marks[t.mark]; wide {
		// This encoder replaces what it cannot write, and does not fail.
		body, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(body)
	}
	return []byte(t.mark + body)
}

// A hunk replaces the lines [from, to) of the older text with so many others.
type hunk struct {
	from, to, size int
	side           side
}

func (h hunk) growth() int { return h.size - (h.to - h.from) }

// hunksOf compares two texts, whatever their line ends. Lines that are replaced one for one are a hunk each.
func hunksOf(older, newer text, s side) (hunks []hunk) {
	differ := diffmatchpatch.New()
	a, b, _ := differ.DiffLinesToRunes(joined(older.lines, lf), joined(newer.lines, lf))
	h := hunk{side: s}
	for _, d := range append(differ.DiffMainRunes(a, b, false), diffmatchpatch.Diff{Type: diffmatchpatch.DiffEqual}) {
		switch count := utf8.RuneCountInString(d.Text); d.Type {
		case diffmatchpatch.DiffDelete:
			h.to += count
		case diffmatchpatch.DiffInsert:
			h.size += count
		default:
			if h.growth() != 0 {
				hunks = append(hunks, h)
			}
			for line := h.from; h.growth() == 0 && line < h.to; line++ {
				hunks = append(hunks, hunk{from: line, to: line + 1, size: 1, side: s})
			}
			h = hunk{from: h.to + count, to: h.to + count, side: s}
		}
	}
	return hunks
}

// meets reports whether a later hunk of the other side is about the same place. New lines right beside another change
// count, since both sides may have added them.
func (h hunk) meets(later hunk) bool {
	return h.side != later.side && (later.from < h.to || later.from == h.to && (h.growth() > 0 || later.growth() > 0))
}

// An overlap is lines that both sides changed. The result has the winner's, from a line on that counts from 0.
type overlap struct {
	versions[[]string]
	from int
}

// mergeLines never writes a conflict marker: where the sides overlap, it takes the lines of one.
func mergeLines(v versions[text], winner side) (merged text, overlaps []overlap) {
	merged = text{
		mark: changedOf(v.base.mark, v.local.mark, v.upstream.mark),
		eol:  changedOf(v.base.eol, v.local.eol, v.upstream.eol),
		open: changedOf(v.base.open, v.local.open, v.upstream.open),
	}
	hunks := slices.Concat(hunksOf(v.base, v.local, localSide), hunksOf(v.base, v.upstream, upstreamSide))
	slices.SortStableFunc(hunks, func(a, b hunk) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	// shift is how far each version is ahead of the base.
	var shift versions[int]
	done := 0
	for len(hunks) > 0 {
		from, to, before := hunks[0].from, hunks[0].to, shift
		for last := (map[side]hunk{}); len(hunks) > 0; hunks = hunks[1:] {
			h := hunks[0]
			if other, has := last[localSide+upstreamSide-h.side]; len(last) > 0 && (!has || !other.meets(h)) {
				break
			}
			last[h.side], to = h, max(to, h.to)
			*shift.of(h.side) += h.growth()
		}
		part := versions[[]string]{
			base: v.base.lines[from:to], local: v.local.lines[from+before.local : to+shift.local],
			upstream: v.upstream.lines[from+before.upstream : to+shift.upstream],
		}
		merged.lines = append(merged.lines, v.local.lines[done+before.local:from+before.local]...)
		taken := localSide
		switch same := mapVersions(part, func(lines []string) string { return joined(lines, lf) }); {
		case same.local == same.base:
			taken = upstreamSide
		case same.upstream != same.base && same.upstream != same.local:
			taken, overlaps = winner, addOverlap(overlaps, overlap{part, len(merged.lines)}, winner)
		}
		merged.lines, done = append(merged.lines, *part.of(taken)...), to
	}
	merged.lines = append(merged.lines, v.local.lines[done+shift.local:]...)
	return merged, overlaps
}

// addOverlap joins those that follow each other.
func addOverlap(overlaps []overlap, next overlap, winner side) []overlap {
	if n := len(overlaps); n > 0 && overlaps[n-1].from+len(*overlaps[n-1].of(winner)) == next.from {
		for _, s := range []side{baseSide, localSide, upstreamSide} {
			*overlaps[n-1].of(s) = append(*overlaps[n-1].of(s), *next.of(s)...)
		}
		return overlaps
	}
	next.versions = mapVersions(next.versions, slices.Clone)
	return append(overlaps, next)
}

func changedOf[T comparable](base, local, upstream T) T {
	if local == base {
		return upstream
	}
	return local
}
