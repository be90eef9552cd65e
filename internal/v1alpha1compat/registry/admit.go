// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"

	"k8s.io/apiserver/pkg/registry/rest"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
)

// The cluster's policies and webhooks see what a request will do, and not the parts of it that we ignore.

func admitCreate(ctx context.Context, validate rest.ValidateObjectFunc, sent *porchv1alpha1.PackageRevision) error {
	object := sent.DeepCopy()
	object.Name, object.Status = nameOf(sent).String(), porchv1alpha1.PackageRevisionStatus{}
	object.Spec.Lifecycle, object.Spec.Revision = porchv1alpha1.LifecycleDraft, 0
	object.Spec.Tasks = []porchv1alpha1.Task{taskOf(sent)}
	return validate(ctx, object)
}

func admitUpdate(
	ctx context.Context, validate rest.ValidateObjectUpdateFunc, old, sent *porchv1alpha1.PackageRevision,
) error {
	object := sent.DeepCopy()
	object.Spec.RepositoryName, object.Spec.PackageName = old.Spec.RepositoryName, old.Spec.PackageName
	object.Spec.WorkspaceName, object.Spec.Revision = old.Spec.WorkspaceName, old.Spec.Revision
	object.Status = old.Status
	if old.Spec.Lifecycle == porchv1alpha1.LifecycleDraft && sent.Status.Conditions != nil {
		object.Status.Conditions = sent.Status.Conditions
	}
	return validate(ctx, object, old)
}
