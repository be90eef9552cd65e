// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// goal is the most that a figure may be. One without a unit is no goal.
type goal struct {
	limit float64
	unit  string
}

var noGoal goal

// goalIf is for a goal that is set for one size of the work.
func goalIf(applies bool, g goal) goal {
	if applies {
		return g
	}
	return noGoal
}

type sample struct {
	figure float64
	text   string
}

type row struct {
	work    string
	goal    goal
	samples []sample
}

var rows []*row

// report adds one run's result. The figure is what the goal is about, and what the median goes by.
func report(work string, g goal, figure float64, format string, args ...any) {
	at := slices.IndexFunc(rows, func(r *row) bool { return r.work == work })
	if at < 0 {
		at, rows = len(rows), append(rows, &row{work: work, goal: g})
	}
	rows[at].samples = append(rows[at].samples, sample{figure, fmt.Sprintf(format, args...)})
}

func printTable(to io.Writer) (missed int) {
	table := tabwriter.NewWriter(to, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "\nWORK\tMEDIAN\tRANGE\tGOAL")
	for _, r := range rows {
		slices.SortFunc(r.samples, func(a, b sample) int { return cmp.Compare(a.figure, b.figure) })
		middle, verdict := r.samples[len(r.samples)/2], ""
		if r.goal != noGoal {
			if verdict = fmt.Sprintf("%g %s", r.goal.limit, r.goal.unit); middle.figure > r.goal.limit {
				verdict, missed = verdict+", MISSED", missed+1
			}
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%.4g to %.4g\t%s\n", r.work, middle.text, r.samples[0].figure,
			r.samples[len(r.samples)-1].figure, verdict)
	}
	_ = table.Flush()
	return missed
}

func times(limit float64) goal   { return goal{limit, "x"} }
func seconds(limit float64) goal { return goal{limit, "s"} }
func mib(limit float64) goal     { return goal{limit, "MiB"} }

func ratio[T ~int | ~int64](a, b T) float64 { return float64(a) / float64(b) }
