// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/util/dryrun"
	"sigs.k8s.io/controller-runtime/pkg/log"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
	"github.com/porch-operator/porch/internal/v1alpha1compat/migration"
	"github.com/porch-operator/porch/internal/v1alpha1compat/upstreamdb"
)

func nameOf(object *porchv1alpha1.PackageRevision) revision.Name {
	return revision.Name{Repository: object.Spec.RepositoryName, Key: store.Key{
		Package: object.Spec.PackageName, Workspace: object.Spec.WorkspaceName,
	}}
}

// Create ignores the name that was sent.
func (r *revisions) Create(
	ctx context.Context, body runtime.Object, validate rest.ValidateObjectFunc, options *metav1.CreateOptions,
) (runtime.Object, error) {
	sent := body.(*porchv1alpha1.PackageRevision)
	name := nameOf(sent).String()
	leave, err := r.busy.Enter(ctx, resource, name)
	if err != nil {
		return nil, err
	}
	defer leave()
	created, err := r.create(ctx, sent, validate, dryrun.IsDryRun(options.DryRun))
	return created, fail(name, err)
}

func (r *revisions) create(
	ctx context.Context, sent *porchv1alpha1.PackageRevision, validate rest.ValidateObjectFunc, dryRun bool,
) (runtime.Object, error) {
	repo, err := r.target(ctx, sent)
	if err == nil {
		err = admitCreate(ctx, validate, sent)
	}
	if err != nil {
		return nil, err
	}
	key, task := nameOf(sent).Key, taskOf(sent)
	current, err := r.catalog.Current(ctx, repo, key, nil)
	if err != nil {
		return nil, err
	}
	if err := r.checkPlace(ctx, repo, key, task.Type); err != nil {
		return nil, err
	}
	r.keepVariantAnnotations(ctx, nil, sent)
	takeRequests(sent)
	request := engine.Request{
		Key: key, Source: sourceOf(task), To: store.Draft, Hold: holder(sent.Annotations),
		Creator: userOf(ctx), Editor: userOf(ctx), OnBehalfOf: revision.OnBehalfOf(sent.Annotations),
	}
	request.Origins = originsOf(r.catalog, repo, key, task)
	plan, err := r.catalog.Engine.Plan(ctx, repo.Repository, request, initialKptfile(sent))
	if err != nil {
		return nil, err
	}
	// Whoever holds a draft may be about to supply what its render lacks.
	if failure := plan.Outcome().Verdict.Failure; failure != nil && holder(sent.Annotations) == "" {
		return nil, renderFailure(failure, false)
	}
	record := &metastore.Record{
		Key: repo.KeyOf(key), Repository: repo.ID.Name, Metadata: metastore.MetadataOf(sent.ObjectMeta),
	}
	record.Details = metastore.Details{
		Created: catalog.Now(), Task: migration.Redacted(task), ManagedFields: sent.ManagedFields,
	}
	if dryRun {
		return preview(ctx, record, plan, store.Draft)
	}
	plan.RecordCreation(migration.Note(record.Task))
	return r.store(ctx, repo, current.Record, record, plan)
}

// target validates a new revision, and returns the Repository that it goes to.
func (r *revisions) target(ctx context.Context, sent *porchv1alpha1.PackageRevision) (catalog.Repository, error) {
	name := nameOf(sent)
	if name.Repository == "" {
		return catalog.Repository{}, apierrors.NewBadRequest("spec.repositoryName is required")
	}
	object, err := repository(ctx, r.catalog, name.Repository)
	switch {
	case err != nil:
		return catalog.Repository{}, err
	case object == nil:
		return catalog.Repository{}, apierrors.NewNotFound(
			configv1alpha1.SchemeGroupVersion.WithResource("repositories").GroupResource(), name.Repository)
	case object.Migrated():
		return catalog.Repository{}, migrated(name.String(), object.Name, http.StatusGone, metav1.StatusReasonGone)
	}
	if problems := validateCreate(sent); len(problems) > 0 {
		return catalog.Repository{}, apierrors.NewInvalid(kind, name.String(), problems)
	}
	if err := cmp.Or(checkNotSuspended(object), r.checkImported(ctx, object.Name)); err != nil {
		return catalog.Repository{}, err
	}
	return r.catalog.Open(object)
}

// checkImported keeps a controller that misses its draft from taking the workspace which the import is about to fill.
func (r *revisions) checkImported(ctx context.Context, repository string) error {
	importer := upstreamdb.Automatic(r.catalog)
	if importer == nil {
		return nil
	}
	pending, err := importer.Pending(ctx, keyOf(ctx, repository))
	if pending {
		return apierrors.NewServiceUnavailable(fmt.Sprintf(
			"repository %q is yet to be imported from upstream Porch's database, at its next sync", repository))
	}
	return err
}

func checkNotSuspended(object *configv1alpha1.Repository) error {
	if err := prr.CheckNotSuspended(object); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	return nil
}

// store writes the record before the push, hidden. So a store that is down stops the create, and after a crash no
// draft is left without its labels and owners.
func (r *revisions) store(
	ctx context.Context, repo catalog.Repository, hidden, record *metastore.Record, plan *engine.Plan,
) (runtime.Object, error) {
	if hidden != nil {
		if err := r.catalog.Store.Remove(ctx, hidden); err != nil {
			return nil, err
		}
	}
	reserved, err := r.catalog.Store.Put(ctx, record)
	if err != nil {
		return nil, err
	}
	entry, err := r.catalog.Write(ctx, repo, record.Name().Key, reserved, pushOf(ctx, plan),
		func(stored *metastore.Record) {
			// Another replica's create took the reservation, and then lost in Git.
			if !stored.Created.Equal(&record.Created) {
				stored.Metadata, stored.Created, stored.ManagedFields = record.Metadata, record.Created,
					record.ManagedFields
			}
		})
	// After any other error the push may still land.
	if errors.Is(err, store.ErrRefused) || errors.Is(err, store.ErrInvalid) || errors.Is(err, store.ErrConflict) {
		if err := r.catalog.Store.Remove(ctx, reserved); err != nil && !raced(err) {
			log.FromContext(ctx).Error(err, "Cannot remove the record of a failed create; a later sync will",
				"revision", record.Key)
		}
	}
	switch {
	case errors.Is(err, store.ErrConflict):
		return nil, workspaceTaken(record.Name())
	case err != nil:
		return nil, err
	case !entry.Record.Visible():
		return nil, store.ErrConflict
	}
	// The deletion guard and the next create go by the mirror. If it lags, they only see this a little later.
	_ = r.catalog.Mirror.Await(ctx, entry.Record.Version)
	return catalog.PackageRevision(entry.Record), nil
}

func pushOf(ctx context.Context, plan *engine.Plan) func() error {
	return func() error {
		_, err := plan.Push(ctx)
		return err
	}
}

func exists(name revision.Name, format string, args ...any) error {
	return prr.NewStatus(resource, name.String(), http.StatusConflict, metav1.StatusReasonAlreadyExists,
		fmt.Errorf(format, args...))
}

func workspaceTaken(name revision.Name) error {
	return exists(name,
		"package revision workspaceNames must be unique; package %q in repository %q already has workspace %q",
		name.Package, name.Repository, name.Workspace)
}

// checkPlace refuses a workspace that is taken, and a new package where there is one already.
func (r *revisions) checkPlace(
	ctx context.Context, repo catalog.Repository, key store.Key, task porchv1alpha1.TaskType,
) error {
	name := revision.Name{Repository: repo.ID.Name, Key: key}
	if err := r.catalog.Package(repo, key.Package).CatchUp(ctx); err != nil {
		return err
	}
	siblings, err := repo.Revisions(ctx, key.Package)
	if err != nil {
		return err
	}
	taken := key.Workspace == repo.Object.Spec.Git.Branch
	for _, sibling := range siblings {
		taken = taken || sibling.Key == key
	}
	switch {
	case taken:
		return workspaceTaken(name)
	case len(siblings) == 0:
		return r.checkNotNested(ctx, repo, key.Package)
	case task == porchv1alpha1.TaskTypeClone:
		return exists(name, "`clone` cannot create a new revision for package %q that already exists in repo %q; "+
			"make subsequent revisions using `copy`",
			key.Package, name.Repository)
	case task == porchv1alpha1.TaskTypeInit:
		return exists(name, "package %q already exists in repository %q", key.Package, name.Repository)
	}
	return nil
}

// checkNotNested covers packages that are only drafts. The store itself looks at the branch.
func (r *revisions) checkNotNested(ctx context.Context, repo catalog.Repository, pkg string) error {
	for _, record := range r.catalog.Mirror.Repository(repo.Key()) {
		other := record.Name().Package
		if !record.Visible() || (!strings.HasPrefix(other, pkg+"/") && !strings.HasPrefix(pkg, other+"/")) {
			continue
		}
		if entry, err := r.catalog.Current(ctx, repo, record.Name().Key, nil); err != nil {
			return err
		} else if entry.Revision != nil {
			return apierrors.NewBadRequest(fmt.Sprintf(
				"package path %q conflicts with existing package %q: packages cannot be nested", pkg, other))
		}
	}
	return nil
}

// preview answers a dry run.
func preview(ctx context.Context, record *metastore.Record, plan *engine.Plan, to store.State) (runtime.Object, error) {
	seen := metastore.Seen{}
	if record.Seen != nil {
		seen = *record.Seen
	}
	if !seen.State.IsPublished() {
		description, err := plan.Describe(ctx)
		if err != nil {
			return nil, err
		}
		planned := catalog.Summarize(description)
		planned.Status.SelfLock, planned.Status.Deployment = seen.Status.SelfLock, seen.Status.Deployment
		seen.Gates, seen.Metadata, seen.Status = planned.Gates, planned.Metadata, planned.Status
	}
	seen.State, record.Seen = to, &seen
	return catalog.PackageRevision(record), nil
}
