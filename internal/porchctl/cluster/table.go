// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/client-go/rest"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/revision/apis"
)

const (
	acceptTable = "application/json;as=Table;v=v1;g=meta.k8s.io"
	pageSize    = "500"
)

// Query picks the rows of a table.
type Query struct {
	// Name is empty for a list.
	Name          string
	AllNamespaces bool
	Labels        string

	fields string
}

// Table asks the server for its own columns. Each row holds its whole object, as an Unstructured.
func (c *Client) Table(ctx context.Context, resource schema.GroupVersionResource, query Query) (*metav1.Table, error) {
	if query.Name != "" && query.AllNamespaces {
		return nil, terminal.KubectlErrorf("a resource cannot be retrieved by name across all namespaces")
	}
	table := &metav1.Table{}
	for next := ""; ; {
		request := c.rest.Get().AbsPath("/apis", resource.Group, resource.Version).
			NamespaceIfScoped(c.Namespace, !query.AllNamespaces).Resource(resource.Resource).
			SetHeader("Accept", acceptTable).Param("includeObject", string(metav1.IncludeObject))
		if query.Name != "" {
			request.Name(query.Name)
		} else {
			request.Param("labelSelector", query.Labels).Param("fieldSelector", query.fields).Param("limit", pageSize).
				Param("continue", next)
		}
		page, err := decodeTable(request.Do(ctx))
		if err != nil {
			return nil, err
		}
		table = Join(table, page)
		if next = page.Continue; next == "" {
			return table, nil
		}
	}
}

func decodeTable(result rest.Result) (*metav1.Table, error) {
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	table := &metav1.Table{}
	if err := json.Unmarshal(body, table); err != nil {
		return nil, err
	}
	for i := range table.Rows {
		row := &table.Rows[i]
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(row.Object.Raw); err != nil {
			return nil, err
		}
		row.Object = runtime.RawExtension{Object: object}
	}
	return table, nil
}

// Filter narrows a table of revisions. An empty field matches any.
type Filter struct {
	Repository, Package, Workspace string
	Number                         *int
	// NamePart is a part of the package's name.
	NamePart  string
	Lifecycle porchv1alpha2.Lifecycle
}

// selector holds one field, as upstream's servers expect. Rows are checked against the rest.
func (f Filter) selector(numberField string) string {
	var field, value string
	switch {
	case f.Package != "":
		field, value = apis.PackageField, f.Package
	case f.Workspace != "":
		field, value = apis.WorkspaceField, f.Workspace
	case f.Number != nil && *f.Number != 0:
		field, value = numberField, strconv.Itoa(*f.Number)
	case f.Lifecycle != "":
		field, value = apis.LifecycleField, string(f.Lifecycle)
	case f.Repository != "":
		field, value = apis.RepositoryField, f.Repository
	default:
		return ""
	}
	return fields.OneTermEqualSelector(field, value).String()
}

func (f Filter) matches(rev *Revision) bool {
	return cmp.Or(f.Repository, rev.Repository) == rev.Repository && cmp.Or(f.Package, rev.Package) == rev.Package &&
		cmp.Or(f.Workspace, rev.Workspace) == rev.Workspace && (f.Number == nil || *f.Number == rev.Number) &&
		strings.Contains(rev.Package, f.NamePart) && cmp.Or(f.Lifecycle, rev.Wanted) == rev.Wanted
}

// RevisionTable is Table for the revisions of the client's API versions.
func (c *Client) RevisionTable(ctx context.Context, query Query, filter Filter) (*metav1.Table, error) {
	versions := c.covered()
	var tables []*metav1.Table
	err := c.inEach(versions, func(api revisionAPI) error {
		query.fields = filter.selector(api.numberField())
		resource := schema.GroupVersionResource{
			Group: porchv1alpha2.SchemeGroupVersion.Group, Version: api.version(), Resource: revisionsResource,
		}
		table, err := c.Table(ctx, resource, query)
		if apierrors.IsNotFound(err) && query.Name != "" {
			// Scripts look for upstream's wording.
			return apierrors.NewGenericServerResponse(http.StatusNotFound, "get", resource.GroupResource(),
				query.Name, "", 0, false)
		} else if err != nil {
			return err
		}
		rows := table.Rows[:0]
		for _, row := range table.Rows {
			rev, err := api.decode(RowObject(row))
			if err != nil {
				return err
			}
			if filter.matches(rev) && (len(versions) == 1 || !isLeftover(rev)) {
				rows = append(rows, row)
			}
		}
		table.Rows, tables = rows, append(tables, table)
		return nil
	})
	if err != nil {
		return nil, err
	}
	table := Join(tables...)
	compare := func(a, b metav1.TableRow) int {
		x, y := RowObject(a), RowObject(b)
		return cmp.Or(cmp.Compare(x.GetNamespace(), y.GetNamespace()), cmp.Compare(x.GetName(), y.GetName()))
	}
	slices.SortStableFunc(table.Rows, compare)
	table.Rows = slices.CompactFunc(table.Rows, func(a, b metav1.TableRow) bool { return compare(a, b) == 0 })
	return table, nil
}

// RowObject returns the object of a row that Table made.
func RowObject(row metav1.TableRow) *unstructured.Unstructured {
	return row.Object.Object.(*unstructured.Unstructured)
}

// StatusColumn is in a table of v1alpha1 revisions only where something is wrong.
const StatusColumn = "Status"

// Join puts tables of one resource together, with the columns of all.
func Join(tables ...*metav1.Table) *metav1.Table {
	joined := &metav1.Table{}
	// The widest has the columns of each other.
	for _, table := range tables {
		if len(table.Rows) > 0 && len(table.ColumnDefinitions) > len(joined.ColumnDefinitions) {
			joined.ColumnDefinitions = table.ColumnDefinitions
		}
	}
	for _, table := range tables {
		for _, row := range table.Rows {
			cells := make([]any, len(joined.ColumnDefinitions))
			for i, column := range joined.ColumnDefinitions {
				switch at := Column(table, column.Name); {
				case at >= 0 && at < len(row.Cells):
					cells[i] = row.Cells[at]
				case column.Name == "Age":
					cells[i] = duration.HumanDuration(time.Since(RowObject(row).GetCreationTimestamp().Time))
				case column.Name == StatusColumn:
					cells[i] = porchv1alpha2.ReasonReady
				}
			}
			row.Cells = cells
			joined.Rows = append(joined.Rows, row)
		}
	}
	return joined
}

// Column returns the place of a column, or -1.
func Column(table *metav1.Table, name string) int {
	return slices.IndexFunc(table.ColumnDefinitions, func(c metav1.TableColumnDefinition) bool {
		return c.Name == name
	})
}
