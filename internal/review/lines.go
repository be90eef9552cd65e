// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	contextLines = 3
	// After diffTime, what is left of two texts is shown as replaced whole.
	diffTime = 5 * time.Second
)

// Sign says on which side a line is.
type Sign string

const (
	Kept  Sign = " "
	Minus Sign = "-"
	Plus  Sign = "+"
)

// Line is one of a diff. Its Text ends in a line break, unless its file does not.
type Line struct {
	Sign Sign   `json:"sign"`
	Text string `json:"text"`
}

// Hunk is some changed lines, and those around them. Before and After count the lines above it.
type Hunk struct {
	Before int    `json:"before"`
	After  int    `json:"after"`
	Lines  []Line `json:"lines"`
}

// Lines returns the fewest changes that turn one text into another.
func Lines(before, after string) (hunks []Hunk) {
	if before == after {
		return nil
	}
	all := align(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)))
	near := make([]bool, len(all))
	for i, line := range all {
		for j := max(0, i-contextLines); line.Sign != Kept && j < min(len(all), i+contextLines+1); j++ {
			near[j] = true
		}
	}
	var above Hunk
	for i, line := range all {
		if near[i] {
			if i == 0 || !near[i-1] {
				hunks = append(hunks, above)
			}
			last := &hunks[len(hunks)-1]
			last.Lines = append(last.Lines, line)
		}
		if line.Sign != Plus {
			above.Before++
		}
		if line.Sign != Minus {
			above.After++
		}
	}
	return hunks
}

// align returns both lists in one, with what is removed before what replaces it.
func align(before, after []string) []Line {
	// The library compares characters. As in git, a line that only one side has is left out, which saves most work.
	symbols, inAfter := map[string]rune{}, make(map[string]bool, len(after))
	for _, text := range after {
		inAfter[text] = true
	}
	next := rune(1)
	for _, text := range before {
		for utf16.IsSurrogate(next) || next == unicode.ReplacementChar {
			next++
		}
		if symbols[text] == 0 && inAfter[text] && next <= unicode.MaxRune {
			symbols[text], next = next, next+1
		}
	}
	spell := func(texts []string) (word []rune, places []int) {
		for i, text := range texts {
			if symbol := symbols[text]; symbol != 0 {
				word, places = append(word, symbol), append(places, i)
			}
		}
		return word, places
	}
	from, fromPlaces := spell(before)
	to, toPlaces := spell(after)
	differ := diffmatchpatch.New()
	differ.DiffTimeout = diffTime

	lines, i, j := make([]Line, 0, max(len(before), len(after))), 0, 0
	catchUp := func(untilBefore, untilAfter int) {
		for ; i < untilBefore; i++ {
			lines = append(lines, Line{Minus, before[i]})
		}
		for ; j < untilAfter; j++ {
			lines = append(lines, Line{Plus, after[j]})
		}
	}
	for _, run := range differ.DiffMainRunes(from, to, false) {
		for range run.Text {
			if run.Type == diffmatchpatch.DiffEqual {
				catchUp(fromPlaces[0], toPlaces[0])
				lines, i, j = append(lines, Line{Kept, before[i]}), i+1, j+1
			}
			if run.Type != diffmatchpatch.DiffInsert {
				fromPlaces = fromPlaces[1:]
			}
			if run.Type != diffmatchpatch.DiffDelete {
				toPlaces = toPlaces[1:]
			}
		}
	}
	catchUp(len(before), len(after))
	return lines
}

func countLines(hunks []Hunk) (added, removed int) {
	for _, hunk := range hunks {
		for _, line := range hunk.Lines {
			switch line.Sign {
			case Plus:
				added++
			case Minus:
				removed++
			}
		}
	}
	return added, removed
}
