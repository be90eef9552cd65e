// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

const (
	fieldRepository = "spec.repository"
	fieldPackage    = "spec.packageName"
)

var packageResource = porchv1alpha1.SchemeGroupVersion.WithResource(porchv1alpha1.PackageResource).GroupResource()

// packages is the read-only resource of that name. It sums up the revisions of both APIs, and never reads Git.
type packages struct {
	catalog *catalog.Catalog
}

var (
	_ rest.Getter = &packages{}
	_ rest.Lister = &packages{}
)

func (*packages) New() runtime.Object     { return &porchv1alpha1.PorchPackage{} }
func (*packages) NewList() runtime.Object { return &porchv1alpha1.PorchPackageList{} }
func (*packages) NamespaceScoped() bool   { return true }
func (*packages) GetSingularName() string { return "package" }
func (*packages) Destroy()                {}

// Get implements rest.Getter.
func (p *packages) Get(ctx context.Context, name string, _ *metav1.GetOptions) (runtime.Object, error) {
	if repository, pkg, _ := strings.Cut(name, "."); repository != "" && pkg != "" {
		all, err := p.collect(ctx, metastore.Query{
			Namespace: request.NamespaceValue(ctx), Repository: repository, Package: strings.ReplaceAll(pkg, ".", "/"),
		})
		if err != nil {
			return nil, prr.StatusError(packageResource, name, err)
		}
		if found := all[keyOf(ctx, name).String()]; found != nil {
			return found, nil
		}
	}
	return nil, apierrors.NewNotFound(packageResource, name)
}

// List implements rest.Lister.
func (p *packages) List(ctx context.Context, options *metainternal.ListOptions) (runtime.Object, error) {
	selector, byLabel := fields.Everything(), labels.Everything()
	if options.FieldSelector != nil {
		selector = options.FieldSelector
	}
	if options.LabelSelector != nil {
		byLabel = options.LabelSelector
	}
	for _, term := range selector.Requirements() {
		if !packageFields(&porchv1alpha1.PorchPackage{}).Has(term.Field) {
			return nil, apierrors.NewBadRequest(fmt.Sprintf("unknown field selector %q", term.Field))
		}
	}
	after, err := base64.RawURLEncoding.DecodeString(options.Continue)
	if err != nil {
		return nil, apierrors.NewBadRequest("the continue token is not valid")
	}
	query := metastore.Query{Namespace: request.NamespaceValue(ctx)}
	query.Repository, _ = selector.RequiresExactMatch(fieldRepository)
	all, err := p.collect(ctx, query)
	if err != nil {
		return nil, prr.StatusError(packageResource, "", err)
	}
	list := &porchv1alpha1.PorchPackageList{Items: []porchv1alpha1.PorchPackage{}}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if key <= string(after) || !selector.Matches(packageFields(all[key])) || !byLabel.Matches(labels.Set{}) {
			continue
		}
		if options.Limit > 0 && int64(len(list.Items)) == options.Limit {
			list.Continue = base64.RawURLEncoding.EncodeToString(after)
			break
		}
		list.Items, after = append(list.Items, *all[key]), []byte(key)
	}
	return list, nil
}

func packageFields(p *porchv1alpha1.PorchPackage) fields.Set {
	return fields.Set{"metadata.name": p.Name, "metadata.namespace": p.Namespace,
		fieldRepository: p.Spec.RepositoryName, fieldPackage: p.Spec.PackageName}
}

// collect returns packages by <namespace>/<name>. Each Repository is read through the API that it is on.
func (p *packages) collect(ctx context.Context, query metastore.Query) (map[string]*porchv1alpha1.PorchPackage, error) {
	narrowed := client.MatchingFields{fieldRepository: query.Repository, fieldPackage: query.Package}
	maps.DeleteFunc(narrowed, func(_, value string) bool { return value == "" })
	var objects porchv1alpha2.PackageRevisionList
	repositories, err := liveRepositories(ctx, p.catalog, query)
	page, storeErr := p.catalog.Store.List(ctx, query)
	if err := cmp.Or(err, storeErr, p.catalog.Locator.Live.List(ctx, &objects, client.InNamespace(query.Namespace),
		narrowed)); err != nil {
		return nil, err
	}
	all := map[string]*porchv1alpha1.PorchPackage{}
	add := func(namespace string, spec porchv1alpha1.PackageSpec, revision int, migrated bool) {
		repository := repositories[client.ObjectKey{Namespace: namespace, Name: spec.RepositoryName}]
		if repository == nil || repository.Migrated() != migrated {
			return
		}
		key := client.ObjectKey{
			Namespace: namespace, Name: spec.RepositoryName + "." + strings.ReplaceAll(spec.PackageName, "/", "."),
		}
		if known := all[key.String()]; known != nil {
			revision = max(revision, known.Status.LatestRevision)
		}
		revision = max(revision, 0)
		all[key.String()] = &porchv1alpha1.PorchPackage{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: namespace, Name: key.Name, UID: prr.UID(namespace, key.Name+"/package"),
				ResourceVersion: strconv.Itoa(revision + 1), CreationTimestamp: repository.CreationTimestamp,
			},
			Spec:   spec,
			Status: porchv1alpha1.PackageStatus{LatestRevision: revision},
		}
	}
	for _, record := range page.Records {
		if record.Visible() {
			add(record.Key.Namespace, porchv1alpha1.PackageSpec{
				RepositoryName: record.Repository, PackageName: record.Name().Package,
			}, record.Seen.Number, false)
		}
	}
	for i := range objects.Items {
		object := &objects.Items[i]
		add(object.Namespace, porchv1alpha1.PackageSpec{RepositoryName: object.Spec.RepositoryName,
			PackageName: object.Spec.PackageName}, object.Status.Revision, true)
	}
	return all, nil
}

// ConvertToTable implements rest.TableConvertor.
func (*packages) ConvertToTable(_ context.Context, object, options runtime.Object) (*metav1.Table, error) {
	return prr.Table(object, options, []metav1.TableColumnDefinition{
		{Name: "Package", Type: prr.Text},
		{Name: "Repository", Type: prr.Text},
		{Name: "Latest Revision", Type: prr.Number},
	}, func(item *porchv1alpha1.PorchPackage) []any {
		return []any{item.Spec.PackageName, item.Spec.RepositoryName, item.Status.LatestRevision}
	})
}
