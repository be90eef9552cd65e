// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/apis"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// v1alpha2API reads from the manager's cache. Its writes are carried out later, by the revision's controller.
type v1alpha2API struct {
	locator *lookup.Locator
	client  client.Client
	// created maps a packageID to the name of its newest draft, until the cache has that.
	created sync.Map
}

type packageID struct{ namespace, repository, name string }

func (*v1alpha2API) version() string { return porchv1alpha2.SchemeGroupVersion.String() }

func (*v1alpha2API) object(metadata metav1.ObjectMeta) client.Object {
	return &porchv1alpha2.PackageRevision{ObjectMeta: metadata}
}

func (a *v1alpha2API) list(ctx context.Context, repository *configv1alpha1.Repository, pkg string) ([]Revision, error) {
	id := packageID{repository.Namespace, repository.Name, pkg}
	created, pending := a.created.Load(id)
	found, err := a.locator.Revisions(ctx, id.namespace, lookup.ByPackage, lookup.PackageKey(id.repository, pkg))
	if err != nil {
		return nil, err
	}
	if pending && !slices.ContainsFunc(found, func(object porchv1alpha2.PackageRevision) bool {
		return object.Name == created
	}) {
		var object porchv1alpha2.PackageRevision
		if err = a.client.Get(ctx, client.ObjectKey{Namespace: id.namespace, Name: created.(string)},
			&object); err == nil {
			found = append(found, object)
		} else if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		pending = err != nil
	}
	if pending {
		a.created.CompareAndDelete(id, created)
	}
	listed := make([]Revision, 0, len(found))
	for i := range found {
		if !lookup.Outlived(&found[i], repository) {
			listed = append(listed, fromV1alpha2(&found[i]))
		}
	}
	return listed, nil
}

func fromV1alpha2(object *porchv1alpha2.PackageRevision) Revision {
	rev := Revision{View: apis.FromV1alpha2(object), contentVersion: revision.Commit(object)}
	rev.TagMoved = rev.State.IsPublished() && object.Status.OpenFindings > 0
	if !rev.State.IsPublished() {
		rev.Busy, rev.asked = revision.RenderRequest(object) != "", revision.Editors(object)
	}
	if object.Spec.Source != nil && rev.State == "" {
		rev.Upstream = rev.Follows()
	}
	switch ready := revision.Condition(object, porchv1alpha2.ConditionReady); ready.Reason {
	case porchv1alpha2.ReasonPending:
		rev.Busy = rev.Busy || object.Annotations[porchv1alpha2.HoldAnnotation] == ""
	case porchv1alpha2.ReasonNotMigrated:
		// The object was left by a rollback, and is yet to notice that it is in use again.
		rev.State = ""
	case porchv1alpha2.ReasonRenderFailed:
		rev.RenderFailure = ready.Message
	case porchv1alpha2.ReasonFailed, porchv1alpha2.ReasonTransientRetry, porchv1alpha2.ReasonSuspended,
		porchv1alpha2.ReasonValidationFailed:
		rev.Failure = ready.Message
	default:
		if ready.Status == metav1.ConditionFalse && rev.Wanted.IsPublished() && !rev.State.IsPublished() {
			rev.Refusal = ready
		}
	}
	return rev
}

func (a *v1alpha2API) create(ctx context.Context, repository *configv1alpha1.Repository, draft apis.Draft) error {
	object := draft.V1alpha2()
	objects.Own(object, repository)
	if err := a.client.Create(ctx, object); err != nil {
		return err
	}
	a.created.Store(packageID{repository.Namespace, repository.Name, draft.Name.Package}, object.Name)
	return nil
}
