// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/util/dryrun"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

const recordTimeout = 15 * time.Second

// errRaced means that the draft moved between the read and the push.
var errRaced = errors.New("raced")

// edit is one update or patch.
type edit struct {
	fullName, name string
	partial        bool
	dryRun         bool
	user           string
	info           rest.UpdatedObjectInfo
	validate       rest.ValidateObjectUpdateFunc
}

// Update implements rest.Updater. A patch without a resourceVersion that loses a race is applied again, to the
// newer content. With one, the second try fails on it.
func (s *storage) Update(ctx context.Context, fullName string, info rest.UpdatedObjectInfo, _ rest.ValidateObjectFunc,
	validate rest.ValidateObjectUpdateFunc, _ bool, updateOptions *metav1.UpdateOptions,
) (runtime.Object, bool, error) {
	name, options, err := parseName(fullName, optionPartial)
	if err != nil {
		return nil, false, apierrors.NewBadRequest(err.Error())
	}
	e := edit{fullName: fullName, name: name, partial: options.partial,
		dryRun: dryrun.IsDryRun(updateOptions.DryRun), info: info}
	e.validate = validate
	if user, ok := request.UserFrom(ctx); ok {
		e.user = user.GetName()
	}
	leave, err := s.busy.Enter(ctx, resource, name)
	if err != nil {
		return nil, false, err
	}
	defer leave()
	for ctx.Err() == nil {
		if reply, err := s.tryUpdate(ctx, e); !errors.Is(err, errRaced) {
			return reply, false, err
		}
	}
	return nil, false, Modified(resource, name)
}

func (s *storage) tryUpdate(ctx context.Context, e edit) (runtime.Object, error) {
	found, stored, err := s.read(ctx, e.name)
	if err != nil {
		return nil, statusError(e.name, err)
	}
	push, applied, err := e.wanted(ctx, found, stored)
	if err != nil {
		return nil, err
	}
	if applied && s.isRepeat(ctx, found, stored, push.Files) {
		return newObject(e.name, found, stored), nil
	}
	if err := s.checkWritable(found); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	files := push.Files
	if err := admit(ctx, e.validate, found, stored, files); err != nil {
		return nil, err
	}
	result := Rendered{Files: files}
	switch {
	case !found.Repository.Migrated():
		result, err = s.extension.Render(ctx, found, push, e.dryRun)
		found.Metadata, found.Revision.Tree = result.Metadata, result.Tree
	case e.dryRun:
		err = s.engine.CheckEdit(found.Revision, files)
	default:
		if found.Revision, err = s.engine.Edit(ctx, found.Store, found.Revision, push); err == nil {
			err = s.recordPush(ctx, found, e.user, !files.Equal(stored))
		}
	}
	if errors.Is(err, store.ErrConflict) {
		return nil, errRaced
	} else if err != nil {
		return nil, statusError(e.name, err)
	}
	if files = result.Files; e.partial {
		files = maps.Clone(files)
		maps.DeleteFunc(files, func(path string, file content.File) bool {
			before, existed := stored[path]
			return existed && before.Equal(file)
		})
	}
	reply := newObject(e.name, found, files)
	reply.Status.RenderStatus = result.Status
	return reply, nil
}

// wanted applies the request to the stored content, and says if it came from a manifest. Its errors are ready for the
// client.
func (e edit) wanted(
	ctx context.Context, found lookup.Found, stored content.Files,
) (_ engine.Push, applied bool, _ error) {
	current := newObject(e.fullName, found, stored)
	// We keep no field owners. With none at all, server-side apply would invent one that owns every file.
	current.ManagedFields = []metav1.ManagedFieldsEntry{{
		Manager:    revision.FieldManager,
		Operation:  metav1.ManagedFieldsOperationUpdate,
		APIVersion: porchv1alpha1.SchemeGroupVersion.String(),
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(`{"f:status":{}}`),
	}}
	updated, err := e.info.UpdatedObject(ctx, current)
	if err != nil {
		return engine.Push{}, false, err
	}
	sent, ok := updated.(*porchv1alpha1.PackageRevisionResources)
	if !ok {
		return engine.Push{}, false, apierrors.NewBadRequest(fmt.Sprintf("the body is a %T, not a %s", updated, kind))
	}
	if err := CheckVersion(resource, e.name, sent.ResourceVersion, resourceVersion(found)); err != nil {
		return engine.Push{}, false, err
	}
	files, err := applySpec(stored, sent.Spec, e.partial)
	if err != nil {
		return engine.Push{}, false, apierrors.NewBadRequest(err.Error())
	}
	files = kpt.WithoutLocations(files)
	return engine.Push{
		Files: files, User: e.user, OnBehalfOf: revision.OnBehalfOf(sent.Annotations), Decisions: found.Decisions,
	}, isApply(sent), nil
}

func (s *storage) checkWritable(found lookup.Found) error {
	repository, object := found.Repository, found.Object
	switch {
	case found.Revision.State != store.Draft:
		return rulebook.DecideEdit(rulebook.Actor{}, found.Revision.State)
	case !repository.Migrated() && s.extension == nil:
		return fmt.Errorf("repository %q is not enabled for v1alpha2; annotate it with %s=true", repository.Name,
			configv1alpha1.MigrationAnnotation)
	case !repository.Migrated() || repository.Spec.Suspend:
		return CheckNotSuspended(repository)
	case object == nil:
		return errors.New("the draft has no PackageRevision yet; it gets one at the next sync of its Repository")
	case lookup.Terminating(*object):
		return errors.New("the PackageRevision is being deleted")
	}
	// A proposal that was refused is still a draft in Git, and waits for the push that mends it.
	heldBack := object.Spec.Lifecycle == porchv1alpha2.LifecycleProposed && slices.Contains([]string{
		porchv1alpha2.ReasonRenderFailed, porchv1alpha2.ReasonValidationFailed, porchv1alpha2.ReasonOpenFindings,
	}, revision.Condition(object, porchv1alpha2.ConditionReady).Reason)
	if refusal := rulebook.DecideEdit(rulebook.Actor{}, store.State(object.Spec.Lifecycle)); refusal != nil &&
		!heldBack {
		return refusal
	}
	return nil
}

// recordPush puts the new commit on the object before the reply. That asks for a render, tells other replicas that
// they are behind, and makes kubectl wait hold until the render is done.
func (s *storage) recordPush(ctx context.Context, found lookup.Found, user string, changed bool) error {
	// The push has landed, so a client that hangs up must not stop this.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()

	object, commit := found.Object, found.Revision.Commit
	recorded := object.Annotations[porchv1alpha2.RenderRequestAnnotation]
	err := s.retry(ctx, object, func() error {
		// A push that another replica has recorded meanwhile may be on top of ours, and readers must not lose it.
		if other := object.Annotations[porchv1alpha2.RenderRequestAnnotation]; other != recorded {
			head, err := lookup.Current(ctx, found.Store, found.Revision.Key, func(*store.Revision) bool {
				return false
			})
			if err != nil {
				return err
			}
			if recorded = other; head != nil {
				commit = head.Commit
			}
		}
		before := object.DeepCopy()
		revision.Stamp(object, porchv1alpha2.RenderRequestAnnotation, commit)
		if changed {
			revision.AddEditor(object, user)
		}
		return s.client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	if err == nil {
		err = s.retry(ctx, object, func() error {
			// The controller may have been quicker.
			if !revision.MarkRendering(object) {
				return nil
			}
			return s.client.Status().Update(ctx, object)
		})
	}
	if err != nil {
		return fmt.Errorf("the files are stored as commit %s, but recording that on the PackageRevision failed: %w",
			found.Revision.Commit, err)
	}
	return nil
}

// retry reads the object again each time that a write to it conflicts.
func (s *storage) retry(ctx context.Context, object *porchv1alpha2.PackageRevision, write func() error) error {
	for {
		if err := write(); !apierrors.IsConflict(err) {
			return err
		}
		key := client.ObjectKeyFromObject(object)
		*object = porchv1alpha2.PackageRevision{}
		if err := s.locator.Live.Get(ctx, key, object); err != nil {
			return err
		}
	}
}
