// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package listing

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/jsonpath"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

const (
	customColumns     = "custom-columns"
	customColumnsFile = "custom-columns-file"
)

type column struct {
	header string
	path   *jsonpath.JSONPath
}

// newColumn takes a path with or without its braces and its first dot.
func newColumn(header, path string) (column, error) {
	c := column{header, jsonpath.New(header).AllowMissingKeys(true)}
	if err := c.path.Parse("{." + strings.TrimPrefix(strings.Trim(path, "{}"), ".") + "}"); err != nil {
		return c, fmt.Errorf("invalid JSONPath %q: %w", path, err)
	}
	return c, nil
}

// value is empty if the object lacks the field.
func (c column) value(row metav1.TableRow) (string, error) {
	results, err := c.path.FindResults(cluster.RowObject(row).Object)
	values := make([]string, 0, len(results))
	for _, found := range slices.Concat(results...) {
		values = append(values, fmt.Sprint(found.Interface()))
	}
	return strings.Join(values, ","), err
}

func parseColumns(format, spec string) ([]column, error) {
	var headers, paths []string
	if format == customColumnsFile {
		data, err := os.ReadFile(spec)
		if err != nil {
			return nil, err
		}
		first, rest, _ := strings.Cut(strings.TrimSpace(content.Text(data)), "\n")
		if headers, paths = strings.Fields(first), strings.Fields(rest); len(paths) == 0 || len(headers) != len(paths) {
			return nil, fmt.Errorf("%s needs a line of headers, and a line with a JSONPath for each", spec)
		}
	} else {
		for part := range strings.SplitSeq(spec, ",") {
			header, path, ok := strings.Cut(part, ":")
			if !ok {
				return nil, fmt.Errorf("a custom column is HEADER:JSONPATH, not %q", part)
			}
			headers, paths = append(headers, header), append(paths, path)
		}
	}
	columns := make([]column, len(headers))
	for i := range columns {
		var err error
		if columns[i], err = newColumn(headers[i], paths[i]); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func printColumns(out *terminal.Console, columns []column, rows []metav1.TableRow, noHeaders bool) error {
	lines := make([][]string, 1+len(rows))
	for _, c := range columns {
		lines[0] = append(lines[0], c.header)
		for i, row := range rows {
			value, err := c.value(row)
			if err != nil {
				return err
			}
			lines[i+1] = append(lines[i+1], cmp.Or(value, "<none>"))
		}
	}
	if noHeaders {
		lines = lines[1:]
	}
	return out.Print(terminal.Table(lines))
}

// sortRows compares numbers as numbers.
func sortRows(rows []metav1.TableRow, path string) error {
	if path == "" {
		return nil
	}
	c, err := newColumn("", path)
	if err != nil {
		return err
	}
	key := func(row metav1.TableRow) (int, string) {
		text, valueErr := c.value(row)
		err = cmp.Or(err, valueErr)
		number, _ := strconv.Atoi(text)
		return number, text
	}
	slices.SortStableFunc(rows, func(a, b metav1.TableRow) int {
		x, xText := key(a)
		y, yText := key(b)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(xText, yText))
	})
	return err
}

// AddColumns appends columns to a table. The cells of each row come from its object, read as a T.
func AddColumns[T any](table *metav1.Table, names []string, cells func(*T) []string) {
	for _, name := range names {
		table.ColumnDefinitions = append(table.ColumnDefinitions, metav1.TableColumnDefinition{Name: name})
	}
	for i, row := range table.Rows {
		object := new(T)
		// What does not fit leaves its cell empty.
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(cluster.RowObject(row).Object, object)
		for _, cell := range cells(object) {
			table.Rows[i].Cells = append(table.Rows[i].Cells, terminal.OneLine(cell))
		}
	}
}
