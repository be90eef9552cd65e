// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package registry serves PackageRevision and PorchPackage, and renders content updates, for the repositories that
// have no migration annotation. Each request is translated into one plan of the engine, which is pushed whole or not
// at all.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

var (
	resource = porchv1alpha1.SchemeGroupVersion.WithResource("packagerevisions").GroupResource()
	kind     = porchv1alpha1.SchemeGroupVersion.WithKind("PackageRevision").GroupKind()
)

// Registry implements prr.Extension.
type Registry struct {
	Catalog *catalog.Catalog
}

// Resources implements prr.Extension.
func (r Registry) Resources(busy *prr.Busy) map[string]rest.Storage {
	main := &revisions{catalog: r.Catalog, busy: busy}
	return map[string]rest.Storage{
		resource.Resource: main,
		resource.Resource + "/" + porchv1alpha1.ApprovalSubresource: &approval{main},
		porchv1alpha1.PackageResource:                               &packages{r.Catalog},
	}
}

// revisions is the resource packagerevisions.
type revisions struct {
	catalog *catalog.Catalog
	busy    *prr.Busy
}

var (
	_ rest.Lister          = &revisions{}
	_ rest.Watcher         = &revisions{}
	_ rest.Creater         = &revisions{} //nolint:misspell // the library's name
	_ rest.Patcher         = &revisions{}
	_ rest.GracefulDeleter = &revisions{}
)

func (*revisions) New() runtime.Object     { return &porchv1alpha1.PackageRevision{} }
func (*revisions) NewList() runtime.Object { return &porchv1alpha1.PackageRevisionList{} }
func (*revisions) NamespaceScoped() bool   { return true }
func (*revisions) GetSingularName() string { return "packagerevision" }
func (*revisions) Destroy()                {}

// get needs Git only for a revision that has no visible record.
func (r *revisions) get(ctx context.Context, name string) (runtime.Object, error) {
	repo, key, err := r.open(ctx, name)
	record, readErr := r.catalog.Store.Get(ctx, keyOf(ctx, name))
	switch {
	case apierrors.IsNotFound(err) && record != nil && record.Foreign:
		// Upstream's PackageRevs name their revision as an owner. A 404 would have the garbage collector take them.
		return nil,
			apierrors.NewServiceUnavailable(fmt.Sprintf("the PackageRev %s is yet to be adopted: %v", name, err))
	case err != nil || readErr != nil:
		return nil, fail(name, cmp.Or(err, readErr))
	case !record.Visible() && (record != nil || r.rolledBack(ctx, name) || inGit(ctx, repo, key)):
		entry, err := r.catalog.Current(ctx, repo, key, nil)
		if record = entry.Record; err != nil {
			return nil, fail(name, err)
		}
	}
	if !record.Visible() {
		return nil, apierrors.NewNotFound(resource, name)
	}
	return catalog.PackageRevision(record), nil
}

// rolledBack reports whether a revision has a v1alpha2 object, and so is about to get a record.
func (r *revisions) rolledBack(ctx context.Context, name string) bool {
	object, _ := r.catalog.Object(ctx, keyOf(ctx, name))
	return object != nil
}

// inGit covers the moment in which a deleted PackageRev is stored anew. A remote that is down has nothing.
func inGit(ctx context.Context, repo catalog.Repository, key store.Key) bool {
	if !lookup.Working(repo.Object) {
		return false
	}
	rev, _ := repo.Find(store.Impatient(ctx), key)
	return rev != nil
}

// approval is the subresource through which a revision is published, so that RBAC can tell that from an edit.
type approval struct {
	main *revisions
}

var _ rest.Patcher = &approval{}

func (a *approval) New() runtime.Object { return a.main.New() }
func (*approval) NamespaceScoped() bool { return true }
func (*approval) Destroy()              {}

// Get implements rest.Getter.
func (a *approval) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	return a.main.Get(ctx, name, options)
}

// open returns the Repository that a name points into. It reads uncached, so a flip holds from when it is acknowledged.
func (r *revisions) open(ctx context.Context, name string) (catalog.Repository, store.Key, error) {
	parsed, err := revision.ParseName(name)
	if err != nil {
		return catalog.Repository{}, store.Key{}, apierrors.NewNotFound(resource, name)
	}
	object, err := repository(ctx, r.catalog, parsed.Repository)
	switch {
	case err != nil:
		return catalog.Repository{}, store.Key{}, err
	case object != nil && object.Migrated():
		return catalog.Repository{}, store.Key{}, migrated(name, object.Name, http.StatusNotFound,
			metav1.StatusReasonNotFound)
	case object != nil:
		if repo, err := r.catalog.Open(object); !errors.Is(err, store.ErrInvalid) {
			return repo, parsed.Key, err
		}
	}
	return catalog.Repository{}, store.Key{}, apierrors.NewNotFound(resource, name)
}

// current fails with NotFound unless the entry has a revision.
func (r *revisions) current(ctx context.Context, name string) (catalog.Repository, catalog.Entry, error) {
	repo, key, err := r.open(ctx, name)
	if err != nil {
		return repo, catalog.Entry{}, err
	}
	entry, err := r.catalog.Current(ctx, repo, key, nil)
	if err == nil && entry.Revision == nil {
		err = apierrors.NewNotFound(resource, name)
	}
	return repo, entry, err
}

// repository returns nil for one that is missing or being deleted.
func repository(ctx context.Context, c *catalog.Catalog, name string) (*configv1alpha1.Repository, error) {
	object := &configv1alpha1.Repository{}
	err := c.Locator.Live.Get(ctx, keyOf(ctx, name), object)
	if apierrors.IsNotFound(err) || !object.DeletionTimestamp.IsZero() {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading Repository %s: %w", name, err)
	}
	return object, nil
}

func keyOf(ctx context.Context, name string) client.ObjectKey {
	return client.ObjectKey{Namespace: request.NamespaceValue(ctx), Name: name}
}

func userOf(ctx context.Context) string {
	if user, ok := request.UserFrom(ctx); ok {
		return user.GetName()
	}
	return ""
}

// keepVariantAnnotations undoes a user's change to the annotations that only a variant may set.
func (r *revisions) keepVariantAnnotations(
	ctx context.Context, old map[string]string, sent *porchv1alpha1.PackageRevision,
) {
	if userOf(ctx) != r.catalog.Locator.Access.Operator {
		sent.Annotations = revision.KeepVariantAnnotations(old, sent.Annotations)
	}
}

func migrated(name, repository string, code int32, reason metav1.StatusReason) error {
	return prr.NewStatus(resource, name, code, reason,
		fmt.Errorf("repository %q is managed by v1alpha2; use the v1alpha2 API", repository))
}

// raced reports whether a write lost to another, and changed nothing.
func raced(err error) bool {
	return errors.Is(err, store.ErrConflict) || errors.Is(err, metastore.ErrConflict)
}

// fail gives an error its HTTP status. One that only wraps a status came from our own request to the cluster.
func fail(name string, err error) error {
	if _, ready := err.(*apierrors.StatusError); ready || err == nil { //nolint:errorlint // as said above
		return err
	}
	_, secret := errors.AsType[lookup.SecretRefusal](err)
	refusal := engine.AsRefusal(err)
	switch {
	case refusal != nil && refusal.Cause == rulebook.Held:
		return apierrors.NewInvalid(kind, name, field.ErrorList{field.Forbidden(lifecyclePath, err.Error())})
	case secret, refusal != nil && refusal.Cause != engine.Invalid && refusal.Cause != rulebook.RenderFailed:
		return apierrors.NewForbidden(resource, name, err)
	case raced(err):
		return prr.Modified(resource, name)
	case errors.Is(err, metastore.ErrInvalid):
		return apierrors.NewBadRequest(err.Error())
	case errors.Is(err, metastore.ErrExpired):
		return apierrors.NewResourceExpired(err.Error())
	}
	return prr.StatusError(resource, name, err)
}
