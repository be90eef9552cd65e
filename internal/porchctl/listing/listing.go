// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package listing is the part that "repo get" and "rpkg get" share: kubectl's way to pick objects and to print them.
package listing

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

const wide = "wide"

// Flags are those of kubectl get.
type Flags struct {
	cluster.Query
	// AddColumns, if it is set, may append to the server's.
	AddColumns func(table *metav1.Table, wide bool)

	formats *genericclioptions.PrintFlags
	table   printers.PrintOptions
	sortBy  string
}

// NewFlags adds them to a command that has no other flags yet.
func NewFlags(cmd *cobra.Command) *Flags {
	f := &Flags{formats: genericclioptions.NewPrintFlags("")}
	f.formats.AddFlags(cmd)
	flags := cmd.Flags()
	formats := append(f.formats.AllowedFormats(), wide, customColumns, customColumnsFile)
	flags.Lookup("output").Usage = "Output format: " + strings.Join(formats, ", ") + "."
	session.CompleteFlag(cmd, "output", session.Choices(formats...))
	flags.BoolVarP(&f.AllNamespaces, "all-namespaces", "A", false, "Cover all namespaces.")
	flags.StringVarP(&f.Labels, "selector", "l", "", "Only objects whose labels match, such as key=value.")
	flags.BoolVar(&f.table.NoHeaders, "no-headers", false, "Leave out a table's header.")
	flags.BoolVar(&f.table.ShowLabels, "show-labels", false, "Add a column with all labels.")
	flags.BoolVar(&f.table.WithKind, "show-kind", false, "Put the kind before each name.")
	flags.StringSliceVarP(&f.table.ColumnLabels, "label-columns", "L", nil, "Add a column for each of these labels.")
	flags.StringVar(&f.sortBy, "sort-by", "", "Sort by a JSONPath, such as .metadata.creationTimestamp.")
	session.MarkKubectlFlags(flags)
	return f
}

// Show prints the named objects, or all if there are no names. It carries on after a name that fails.
func (f *Flags) Show(out *terminal.Console, names []string, fetch func(cluster.Query) (*metav1.Table, error)) error {
	show, err := f.printer(out)
	if err != nil {
		return err
	}
	switch {
	case len(names) == 0:
		names = []string{""}
	case slices.Contains(names, ""):
		return errors.New("resource name may not be empty")
	case f.Labels != "":
		return errors.New("give names or --selector, not both")
	}
	var tables []*metav1.Table
	var failures []error
	for _, name := range names {
		query := f.Query
		query.Name = name
		if table, err := fetch(query); err != nil {
			failures = append(failures, err)
		} else {
			tables = append(tables, table)
		}
	}
	if len(tables) > 0 {
		table := cluster.Join(tables...)
		if err := sortRows(table.Rows, f.sortBy); err != nil {
			return err
		}
		failures = append(failures, show(table))
	}
	return errors.Join(failures...)
}

func (f *Flags) printer(out *terminal.Console) (func(*metav1.Table) error, error) {
	output := *f.formats.OutputFormat
	switch format, spec, _ := strings.Cut(output, "="); {
	case format == customColumns, format == customColumnsFile:
		columns, err := parseColumns(format, spec)
		return func(table *metav1.Table) error { return printColumns(out, columns, table.Rows, f.table.NoHeaders) }, err
	case output == wide, output == "" && *f.formats.TemplatePrinterFlags.TemplateArgument == "":
		return func(table *metav1.Table) error { return f.printTable(out, table) }, nil
	}
	printer, err := f.formats.ToPrinter()
	return func(table *metav1.Table) error {
		// Upstream prints each object by itself, where kubectl would wrap them in a List.
		for _, row := range table.Rows {
			if err := printer.PrintObj(cluster.RowObject(row), out.Out); err != nil {
				return err
			}
		}
		return nil
	}, err
}

func (f *Flags) printTable(out *terminal.Console, table *metav1.Table) error {
	if len(table.Rows) == 0 {
		out.Notef("No resources found.")
		return nil
	}
	options := f.table
	options.Wide, options.WithNamespace = *f.formats.OutputFormat == wide, f.AllNamespaces
	if f.AddColumns != nil {
		f.AddColumns(table, options.Wide)
	}
	options.Kind = cluster.RowObject(table.Rows[0]).GroupVersionKind().GroupKind()
	return printers.NewTablePrinter(options).PrintObj(table, out.Out)
}
