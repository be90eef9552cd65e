// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package terminal

import (
	"io"
	"strings"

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

// Print writes a command's result to stdout.
func (c *Console) Print(text string) error {
	c.Progress("")
	_, err := io.WriteString(c.Out, text)
	return err
}
