// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/util/dryrun"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/prr"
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
	repo      catalog.Repository
	entry     catalog.Entry
	old, sent *porchv1alpha1.PackageRevision
}

// Update implements rest.Updater. Only a server-side apply may create.
func (r *revisions) Update(ctx context.Context, name string, info rest.UpdatedObjectInfo, authorizeCreate rest.ValidateObjectFunc,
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
func (r *revisions) exclusively(ctx context.Context, name string, try func() (runtime.Object, error)) (runtime.Object, error) {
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
	if err := cmp.Or(checkPreconditions(u.old, u.info.Preconditions()), prr.CheckVersion(resource, u.name, u.sent.ResourceVersion, u.old.ResourceVersion)); err != nil {
		return err
	}
	validate := validateSpec
	if u.approval {
		// An approver decides on the state, and may leave a label or a note. Nothing else is theirs to change.
		decision := u.old.DeepCopy()
		decision.Spec.Lifecycle, decision.Labels, decision.Annotations = u.sent.Spec.Lifecycle, u.sent.Labels, u.sent.Annotations
		decision.ManagedFields = u.sent.ManagedFields
		u.sent, validate = decision, validateApproval
	}
	if problems := append(validateUpdate(u.old, u.sent), validate(u.old, u.sent)...); len(problems) > 0 {
		return apierrors.NewInvalid(kind, u.name, problems)
	}
	return admitUpdate(ctx, u.admit, u.old, u.sent)
}

func (u *update) write(ctx context.Context) (runtime.Object, error) {
	next := u.entry.Record.Clone()
	u.amend(next)
	if next.Deleted != nil && len(next.Metadata.Finalizers) == 0 {
		return u.finalize(ctx, next)
	}
	plan, err := u.plan(ctx)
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
		var entry catalog.Entry
		entry, err = u.catalog.Write(ctx, u.repo, u.entry.Revision.Key, u.entry.Record, pushOf(ctx, plan), func(record *metastore.Record) {
			u.amend(record)
			if u.old.Spec.Lifecycle == draft && record.Seen.State == store.Proposed {
				record.ProposedBy, record.ProposedTree = userOf(ctx), record.Seen.Tree
			}
		})
		next = entry.Record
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
}

// confirmRemovals does not acknowledge that metadata was removed if the Repository has been migrated meanwhile:
// the new object may have it already, and a later write to the record can only add to that.
func (u *update) confirmRemovals(ctx context.Context) error {
	sent := metastore.MetadataOf(u.sent.ObjectMeta)
	kept := u.entry.Record.Metadata.Merge(metastore.Metadata{}, sent)
	if len(kept.Labels)+len(kept.Annotations)+len(kept.Owners)+len(kept.Finalizers) == len(sent.Labels)+len(sent.Annotations)+len(sent.Owners)+len(sent.Finalizers) {
		return nil
	}
	_, _, err := u.open(ctx, u.name)
	return err
}

// plan is nil if the update leaves Git alone.
func (u *update) plan(ctx context.Context) (*engine.Plan, error) {
	request, rewrite := u.request(ctx)
	if request.To == request.Current.State && request.Render == engine.RenderLater {
		return nil, nil
	}
	plan, err := u.catalog.Engine.Plan(ctx, u.repo.Repository, request, rewrite)
	if err != nil {
		return nil, err
	}
	if !plan.Empty() {
		if err := checkNotSuspended(u.repo.Object); err != nil {
			return nil, err
		}
	}
	outcome := plan.Outcome()
	switch refusal, failure := outcome.Refusal, outcome.Verdict.Failure; {
	case refusal != nil && refusal.Cause == engine.ContentChanged && !plan.Empty() && !u.dryRun:
		// The proposal had never been rendered. It stays a proposal, now with the content that is to be reviewed.
		_, err := u.catalog.Write(ctx, u.repo, request.Key, u.entry.Record, pushOf(ctx, plan), nil)
		return nil, cmp.Or(err, error(refusal))
	case refusal != nil && refusal.Cause == engine.RenderFailed:
		return nil, renderFailure(refusal, false)
	case refusal != nil:
		return nil, refusal
	case failure != nil && request.Current.State == store.Draft && request.To == store.Draft && !u.toleratesFailure():
		return nil, renderFailure(failure, false)
	}
	return plan, nil
}

// toleratesFailure lets a draft that does not render be held, or be given leave to store such content.
func (u *update) toleratesFailure() bool {
	const push = porchv1alpha1.PushOnRenderFailureAnnotation
	return holder(u.old.Annotations) != "" || (u.old.Annotations[push] != u.sent.Annotations[push] && editedKptfile(u.old, u.sent) == nil)
}

func (u *update) request(ctx context.Context) (engine.Request, engine.Rewrite) {
	record, policy := u.entry.Record, u.repo.Object.ApprovalPolicy()
	request := engine.Request{
		Key:                   u.entry.Revision.Key,
		Current:               u.entry.Revision,
		Editor:                userOf(ctx),
		To:                    store.State(u.sent.Spec.Lifecycle),
		ConflictsAcknowledged: u.sent.Annotations[porchv1alpha2.AcknowledgeConflictsAnnotation] == set,
		Approval:              engine.Approval{ProposedBy: record.ProposedBy, ApprovedBy: userOf(ctx), Tree: u.reviewed, ForbidSelfApproval: policy.ForbidSelfApproval},
	}
	if policy.RequirePermission || policy.ForbidSelfApproval {
		request.Approval.ProposedTree = record.ProposedTree
	}
	if u.old.Spec.Lifecycle != draft || record.Deleted != nil {
		return request, nil
	}
	rewrite := editedKptfile(u.old, u.sent)
	if _, task := splitTasks(u.sent); task != nil {
		source := sourceOf(*task)
		request.Operation = &engine.Operation{ID: "v1alpha1:" + u.entry.Revision.Commit, Dir: subpackageDir(*task), Clone: source.Clone, Upgrade: source.Upgrade}
		request.Origins = originsOf(u.catalog, u.repo, request.Key, *task)
		if task.Upgrade != nil {
			// An acknowledgement covers only the conflicts that were there to be read.
			request.ConflictsAcknowledged = false
			delete(u.sent.Annotations, porchv1alpha2.AcknowledgeConflictsAnnotation)
		}
	}
	// Controllers must be able to let go of a draft that does not render, so owners and finalizers alone ask for none.
	sent := metastore.MetadataOf(u.sent.ObjectMeta)
	relabelled := !maps.Equal(record.Metadata.Labels, sent.Labels) || !maps.Equal(record.Metadata.Annotations, sent.Annotations)
	if rewrite != nil || request.Operation != nil || relabelled || record.Metadata.Equal(sent) {
		request.Render = engine.RenderUnlessPassed
	}
	return request, rewrite
}

// finalize deletes a revision whose last finalizer is being removed. One that was published in Git meanwhile stays.
func (u *update) finalize(ctx context.Context, next *metastore.Record) (runtime.Object, error) {
	var err error
	switch {
	case u.dryRun:
	case u.entry.Revision.State == store.Published:
		next.Deleted = nil
		next, err = u.catalog.Store.Put(ctx, next)
	default:
		if err = checkNotSuspended(u.repo.Object); err == nil {
			_, err = u.catalog.Delete(ctx, u.repo, catalog.Entry{Record: next, Revision: u.entry.Revision})
		}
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
		if err := cmp.Or(r.catalog.CheckDelete(ctx, entry), checkNotSuspended(repo.Object)); err != nil {
			return nil, err
		}
		if gone = len(object.Finalizers) == 0; dryrun.IsDryRun(options.DryRun) {
			return object, nil
		}
		marked, err := r.catalog.Delete(ctx, repo, entry)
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
		return apierrors.NewConflict(resource, object.Name, fmt.Errorf("the UID in the precondition (%s) does not match the UID in record (%s)", *wanted.UID, object.UID))
	case wanted != nil && wanted.ResourceVersion != nil && *wanted.ResourceVersion != object.ResourceVersion:
		return prr.Modified(resource, object.Name)
	}
	return nil
}

// renderFailure has the words that v1alpha1 clients look for.
func renderFailure(failure error, pushed bool) error {
	outcome := "Package NOT pushed to remote. Fix locally (until 'kpt fn render' succeeds) and retry."
	if pushed {
		outcome = "Package pushed to remote despite render failure."
	}
	return &engine.Refusal{Cause: engine.RenderFailed, Err: errors.New("error rendering package in kpt function pipeline. " + outcome + " Details: " + failure.Error())}
}
