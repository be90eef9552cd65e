// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The types of a table's columns.
const (
	Text   = "string"
	Number = "integer"
)

// Table lays out an object or a list of them, for kubectl. The name comes before the given columns.
func Table[T client.Object](
	object, options runtime.Object, columns []metav1.TableColumnDefinition, cells func(T) []any,
) (*metav1.Table, error) {
	table := &metav1.Table{}
	// A watch asks for the headers only once.
	if asked, _ := options.(*metav1.TableOptions); asked == nil || !asked.NoHeaders {
		table.ColumnDefinitions = append([]metav1.TableColumnDefinition{
			{Name: "Name", Type: Text, Format: "name"},
		}, columns...)
	}
	add := func(row runtime.Object) error {
		item, ok := row.(T)
		if !ok {
			return fmt.Errorf("cannot make a table of %T", row)
		}
		table.ResourceVersion = item.GetResourceVersion()
		table.Rows = append(table.Rows, metav1.TableRow{
			Cells: append([]any{item.GetName()}, cells(item)...), Object: runtime.RawExtension{Object: item},
		})
		return nil
	}
	list, isList := object.(metav1.ListInterface)
	if !isList {
		return table, add(object)
	}
	err := meta.EachListItem(object, add)
	table.ResourceVersion, table.Continue = list.GetResourceVersion(), list.GetContinue()
	return table, err
}
