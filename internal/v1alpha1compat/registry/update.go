// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/util/dryrun"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/access"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// update is one update or patch.
type update struct {
	*revisions
	name     string
	info     rest.UpdatedObjectInfo
	admit    rest.ValidateObjectUpdateFunc
	approval bool
	dryRun   bool
	// reviewed is the content at the first try. An approval that is tried again must not publish any other.
	reviewed string

	// The rest is read anew for each try.
	repo        catalog.Repository
	entry       catalog.Entry
	old, sent   *porchv1alpha1.PackageRevision
	acceptsMove bool
	rollout     revision.Rollout
	// decisions include this update's own, if it is one.
	decisions []store.Event
}

// Update implements rest.Updater. Only a server-side apply may create.
func (r *revisions) Update(ctx context.Context, name string, info rest.UpdatedObjectInfo,
	authorizeCreate rest.ValidateObjectFunc,
	admit rest.ValidateObjectUpdateFunc, mayCreate bool, options *metav1.UpdateOptions,
) (runtime.Object, bool, error) {
	u := &update{revisions: r, name: name, info: info, admit: admit, dryRun: dryrun.IsDryRun(options.DryRun)}
	updated, err := u.run(ctx)
	if !mayCreate || !apierrors.IsNotFound(err) {
		return updated, false, err
	}
	body, err := info.UpdatedObject(ctx, r.New())
	if err != nil {
		return nil, false, err
	}
	if derived := nameOf(body.(*porchv1alpha1.PackageRevision)).String(); derived != name {
		return nil, false, apierrors.NewBadRequest(fmt.Sprintf("the spec gives the name %q, not %q", derived, name))
	}
	created, err := r.Create(ctx, body, authorizeCreate, &metav1.CreateOptions{DryRun: options.DryRun})
	return created, err == nil, err
}

// Update implements rest.Updater.
func (a *approval) Update(ctx context.Context, name string, info rest.UpdatedObjectInfo, _ rest.ValidateObjectFunc,
	admit rest.ValidateObjectUpdateFunc, _ bool, options *metav1.UpdateOptions,
) (runtime.Object, bool, error) {
	u := &update{revisions: a.main, name: name, info: info, approval: true, dryRun: dryrun.IsDryRun(options.DryRun)}
	u.admit = admit
	updated, err := u.run(ctx)
	return updated, false, err
}

// run applies a patch that loses a race to the newer object. With a resourceVersion, the second try fails on it.
func (u *update) run(ctx context.Context) (runtime.Object, error) {
	return u.exclusively(ctx, u.name, func() (runtime.Object, error) {
		if err := u.read(ctx); err != nil {
			return nil, err
		}
		return u.write(ctx)
	})
}

// exclusively tries a write until it has not lost a race.
func (r *revisions) exclusively(
	ctx context.Context, name string, try func() (runtime.Object, error),
) (runtime.Object, error) {
	leave, err := r.busy.Enter(ctx, resource, name)
	if err != nil {
		return nil, err
	}
	defer leave()
	for {
		if object, err := try(); !raced(err) || ctx.Err() != nil {
			return object, fail(name, err)
		}
	}
}

func (u *update) read(ctx context.Context) (err error) {
	if u.repo, u.entry, err = u.current(ctx, u.name); err != nil {
		return err
	}
	u.old, u.reviewed = catalog.PackageRevision(u.entry.Record), cmp.Or(u.reviewed, u.entry.Revision.Tree)
	body, err := u.info.UpdatedObject(ctx, u.old.DeepCopy())
	if err != nil {
		return err
	}
	u.sent = body.(*porchv1alpha1.PackageRevision)
	u.sent.Spec.Lifecycle = cmp.Or(u.sent.Spec.Lifecycle, u.old.Spec.Lifecycle)
	if err := cmp.Or(checkPreconditions(u.old, u.info.Preconditions()),
		prr.CheckVersion(resource, u.name, u.sent.ResourceVersion, u.old.ResourceVersion)); err != nil {
		return err
	}
	u.keepVariantAnnotations(ctx, u.old.Annotations, u.sent)
	validate := validateSpec
	if u.approval {
		// An approver decides on the state, and may leave a label or a note. Nothing else is theirs to change.
		decision := u.old.DeepCopy()
		decision.Spec.Lifecycle, decision.Labels, decision.Annotations = u.sent.Spec.Lifecycle, u.sent.Labels,
			u.sent.Annotations
		decision.ManagedFields = u.sent.ManagedFields
		u.sent, validate = decision, validateApproval
	}
	if problems := append(validateUpdate(u.old, u.sent), validate(u.old, u.sent)...); len(problems) > 0 {
		return apierrors.NewInvalid(kind, u.name, problems)
	}
	return admitUpdate(ctx, u.admit, u.old, u.sent)
}

func (u *update) write(ctx context.Context) (runtime.Object, error) {
	u.acceptsMove = false
	request, rewrite, err := u.request(ctx)
	if err != nil {
		return nil, err
	}
	next := u.entry.Record.Clone()
	u.amend(next)
	if next.Deleted != nil && len(next.Metadata.Finalizers) == 0 {
		return u.finalize(ctx, next)
	}
	plan, err := u.plan(ctx, request, rewrite)
	switch {
	case err != nil:
		return nil, err
	case u.dryRun && plan != nil:
		return preview(ctx, next, plan, store.State(u.sent.Spec.Lifecycle))
	case u.dryRun || (plan == nil && next.Equal(u.entry.Record)):
		return catalog.PackageRevision(next), nil
	case plan == nil:
		next, err = u.catalog.Store.Put(ctx, next)
	default:
		next, err = u.push(ctx, plan)
	}
	if err != nil {
		return nil, err
	}
	if !next.Visible() {
		return nil, apierrors.NewNotFound(resource, u.name)
	}
	return catalog.PackageRevision(next), u.confirmRemovals(ctx)
}

// amend makes the client's changes to the metadata, and keeps those that others made during the push.
func (u *update) amend(record *metastore.Record) {
	record.Metadata = record.Metadata.Merge(u.entry.Record.Metadata, metastore.MetadataOf(u.sent.ObjectMeta))
	record.ManagedFields = u.sent.ManagedFields
	if u.acceptsMove && record.Seen.Tree == u.entry.Revision.Tree {
		catalog.AcceptMovedTag(record)
	}
}

// confirmRemovals does not acknowledge that metadata was removed if the Repository has been migrated meanwhile:
// the new object may have it already, and a later write to the record can only add to that.
func (u *update) confirmRemovals(ctx context.Context) error {
	sent := metastore.MetadataOf(u.sent.ObjectMeta)
	kept := u.entry.Record.Metadata.Merge(metastore.Metadata{}, sent)
	if len(kept.Labels)+len(kept.Annotations)+len(kept.Owners)+len(kept.Finalizers) == len(sent.Labels)+
		len(sent.Annotations)+len(sent.Owners)+len(sent.Finalizers) {
		return nil
	}
	_, _, err := u.open(ctx, u.name)
	return err
}

// finalize deletes a revision whose last finalizer is being removed. One stays that the rulebook no longer lets go,
// such as one that was published in Git meanwhile.
func (u *update) finalize(ctx context.Context, next *metastore.Record) (runtime.Object, error) {
	if u.dryRun {
		return catalog.PackageRevision(next), nil
	}
	if err := checkNotSuspended(u.repo.Object); err != nil {
		return nil, err
	}
	who := rulebook.Actor{Name: next.DeletedBy, MayApprove: next.DeletedByApprover}
	_, err := u.catalog.Delete(ctx, u.repo, catalog.Entry{Record: next, Revision: u.entry.Revision}, who)
	if _, refused := errors.AsType[*rulebook.Refusal](err); refused {
		next.Deleted, next.DeletedBy, next.DeletedByApprover, next.DeletedTree = nil, "", false, ""
		next, err = u.catalog.Store.Put(ctx, next)
	}
	if err != nil {
		return nil, err
	}
	return catalog.PackageRevision(next), nil
}

// Delete implements rest.GracefulDeleter.
func (r *revisions) Delete(
	ctx context.Context, name string, admit rest.ValidateObjectFunc, options *metav1.DeleteOptions,
) (runtime.Object, bool, error) {
	gone := false
	object, err := r.exclusively(ctx, name, func() (runtime.Object, error) {
		repo, entry, err := r.current(ctx, name)
		if err != nil {
			return nil, err
		}
		object := catalog.PackageRevision(entry.Record)
		if err := checkPreconditions(object, options.Preconditions); err != nil || entry.Record.Deleted != nil {
			return object, err
		}
		if err := admit(ctx, object); err != nil {
			return nil, err
		}
		ask := r.catalog.Locator.Access.Editor
		if entry.Revision.State.IsPublished() {
			ask = r.catalog.Locator.Access.Approver
		}
		who, err := ask(ctx, access.UserOf(ctx), entry.Record.Key)
		if err != nil {
			return nil, err
		}
		if err := cmp.Or(r.catalog.CheckDelete(ctx, repo, entry, who), checkNotSuspended(repo.Object)); err != nil {
			return nil, err
		}
		if gone = len(object.Finalizers) == 0; dryrun.IsDryRun(options.DryRun) {
			return object, nil
		}
		marked, err := r.catalog.Delete(ctx, repo, entry, who)
		if marked != nil {
			object = catalog.PackageRevision(marked)
		}
		return object, err
	})
	return object, gone, err
}

func checkPreconditions(object *porchv1alpha1.PackageRevision, wanted *metav1.Preconditions) error {
	switch {
	case wanted != nil && wanted.UID != nil && *wanted.UID != object.UID:
		return apierrors.NewConflict(resource, object.Name, fmt.Errorf(
			"the UID in the precondition (%s) does not match the UID in record (%s)", *wanted.UID, object.UID))
	case wanted != nil && wanted.ResourceVersion != nil && *wanted.ResourceVersion != object.ResourceVersion:
		return prr.Modified(resource, object.Name)
	}
	return nil
}
