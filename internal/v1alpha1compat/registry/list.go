// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// set is the value of a label or an annotation that acts as a switch.
const set = "true"

// unresumable is older than any watch can start from.
const unresumable metastore.Version = 1

// List implements rest.Lister. It reads the metadata store, and never Git.
func (r *revisions) List(ctx context.Context, options *metainternal.ListOptions) (runtime.Object, error) {
	selector, err := prr.ParseSelector(options)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	query := queryOf(selector.Scope(ctx))
	repositories, err := liveRepositories(ctx, r.catalog, query)
	if err != nil {
		return nil, fail("", err)
	}
	list := &porchv1alpha1.PackageRevisionList{Items: []porchv1alpha1.PackageRevision{}}
	for query.Continue = options.Continue; ; query.Continue = list.Continue {
		query.Limit = max(options.Limit-int64(len(list.Items)), 0)
		page, err := r.catalog.Store.List(ctx, query)
		if err != nil {
			return nil, fail("", err)
		}
		if options.ResourceVersionMatch == metav1.ResourceVersionMatchExact &&
			options.ResourceVersion != page.Version.String() {
			return nil, fail("", metastore.ErrExpired)
		}
		if list.Continue = page.Continue; list.ResourceVersion == "" {
			list.ResourceVersion = page.Version.String()
		}
		for _, record := range page.Records {
			object := selected(selector, record)
			switch repository := repositories[client.ObjectKey{
				Namespace: record.Key.Namespace, Name: record.Repository,
			}]; {
			case object == nil:
			case repository != nil && !repository.Migrated():
				list.Items = append(list.Items, *object)
			default:
				// The record is about to go. If it stays after all, no event would say so, so watchers must list again.
				list.ResourceVersion = unresumable.String()
			}
		}
		if list.Continue == "" || int64(len(list.Items)) >= options.Limit {
			return list, nil
		}
	}
}

func queryOf(scope prr.Scope) metastore.Query {
	return metastore.Query{Namespace: scope.Namespace, Repository: scope.Repository, Package: scope.Package}
}

// selected returns nil for a record that is missing, hidden or not selected.
func selected(selector prr.Selector, record *metastore.Record) *porchv1alpha1.PackageRevision {
	if !record.Visible() {
		return nil
	}
	if object := catalog.PackageRevision(record); selector.Matches(object) {
		return object
	}
	return nil
}

// liveRepositories leaves out those that are being deleted.
func liveRepositories(
	ctx context.Context, c *catalog.Catalog, query metastore.Query,
) (map[client.ObjectKey]*configv1alpha1.Repository, error) {
	options := []client.ListOption{client.InNamespace(query.Namespace)}
	if query.Repository != "" {
		options = append(options, client.MatchingFields{"metadata.name": query.Repository})
	}
	var list configv1alpha1.RepositoryList
	if err := c.Locator.Live.List(ctx, &list, options...); err != nil {
		return nil, fmt.Errorf("listing Repositories: %w", err)
	}
	repositories := make(map[client.ObjectKey]*configv1alpha1.Repository, len(list.Items))
	for i := range list.Items {
		if repository := &list.Items[i]; repository.DeletionTimestamp.IsZero() {
			repositories[client.ObjectKeyFromObject(repository)] = repository
		}
	}
	return repositories, nil
}

// ConvertToTable implements rest.TableConvertor.
func (*revisions) ConvertToTable(_ context.Context, object, options runtime.Object) (*metav1.Table, error) {
	columns := []metav1.TableColumnDefinition{
		{Name: "Package", Type: prr.Text},
		{Name: "WorkspaceName", Type: prr.Text},
		{Name: "Revision", Type: prr.Number},
		{Name: "Latest", Type: "boolean"},
		{Name: "Lifecycle", Type: prr.Text},
		{Name: "Repository", Type: prr.Text},
		// Scripts read upstream's columns, so this one is only in the wide table.
		{Name: "Healthy", Type: prr.Text, Priority: 1},
	}
	// For the same reason, these come only where there is something to see.
	troubled := false
	switch shown := object.(type) {
	case *porchv1alpha1.PackageRevision:
		troubled = failedRender(*shown) != nil
	case *porchv1alpha1.PackageRevisionList:
		troubled = slices.ContainsFunc(shown.Items, func(item porchv1alpha1.PackageRevision) bool {
			return failedRender(item) != nil
		})
	}
	if troubled {
		columns = append(columns, metav1.TableColumnDefinition{Name: "Status", Type: prr.Text},
			metav1.TableColumnDefinition{Name: "Message", Type: prr.Text, Priority: 1})
	}
	return prr.Table(object, options, columns, func(item *porchv1alpha1.PackageRevision) []any {
		spec, latest := item.Spec, item.Labels[porchv1alpha1.LatestRevisionLabel] == set
		status, message := porchv1alpha2.ReasonReady, ""
		if failure := failedRender(*item); failure != nil {
			status, message = porchv1alpha2.ReasonRenderFailed, failure.Message
		}
		return []any{
			spec.PackageName, spec.WorkspaceName, spec.Revision, latest, spec.Lifecycle, spec.RepositoryName,
			cmp.Or(item.Status.Healthy, &porchv1alpha1.Condition{}).Reason, status, message,
		}[:len(columns)]
	})
}

// failedRender returns the Kptfile's record of one, unless the revision was published all the same.
func failedRender(item porchv1alpha1.PackageRevision) *porchv1alpha1.Condition {
	for _, condition := range item.Status.Conditions {
		if item.Spec.Revision == 0 && condition.Type == porchv1alpha2.ConditionRendered &&
			condition.Status == string(metav1.ConditionFalse) {
			return &condition
		}
	}
	return nil
}
