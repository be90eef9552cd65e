// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/cli-runtime/pkg/printers"

	"github.com/porch-operator/porch/internal/content"
)

var oneLine = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// OneLine spells out line ends and control characters.
func OneLine(text string) string { return oneLine.Replace(content.Visible(text)) }

// Table lines up rows as kubectl does.
func Table(rows [][]string) string {
	var text strings.Builder
	table := printers.GetNewTabWriter(&text)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = OneLine(cell)
		}
		_, _ = io.WriteString(table, strings.Join(cells, "\t")+"\n")
	}
	_ = table.Flush()
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

// Fitted is Table, unless that is wider than so many columns. Then each cell gets a line, which is wrapped.
func Fitted(rows [][]string, columns int) string {
	table, widest := Table(rows), 0
	for line := range strings.Lines(table) {
		widest = max(widest, utf8.RuneCountInString(line)-1)
	}
	if widest <= columns {
		return table
	}
	header := rows[0]
	indent := len(slices.MaxFunc(header, func(a, b string) int { return len(a) - len(b) })) + 2
	blocks := make([]string, len(rows)-1)
	for i, row := range rows[1:] {
		for at, cell := range row {
			label := header[at]
			for part := range slices.Chunk([]rune(OneLine(cell)), columns-indent) {
				blocks[i] += fmt.Sprintf("%-*s%s\n", indent, label, string(part))
				label = ""
			}
		}
	}
	return strings.Join(blocks, "\n")
}

// Print writes a command's result to stdout.
func (c *Console) Print(text string) error {
	c.Progress("")
	_, err := io.WriteString(c.Out, text)
	return err
}
