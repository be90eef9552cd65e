// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"context"
	"errors"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// changedAnnotation returns the value that an update gives an annotation, or "" if it gives none.
func changedAnnotation(old, object *porchv1alpha2.PackageRevision, key string) string {
	if value := object.Annotations[key]; value != old.Annotations[key] {
		return value
	}
	return ""
}

func hasNewOperation(old, object *porchv1alpha2.PackageRevision) bool {
	operation := object.Spec.SubpackageOperation
	return operation != nil && !equality.Semantic.DeepEqual(old.Spec.SubpackageOperation, operation)
}

// editsKptfile reports whether the stamps have a change to the metadata or the gates that is the update's own.
func editsKptfile(old, object *porchv1alpha2.PackageRevision) bool {
	return len(revision.Pending(object)) > 0 && (!slices.Equal(old.Spec.ReadinessGates, object.Spec.ReadinessGates) ||
		!equality.Semantic.DeepEqual(old.Spec.PackageMetadata, object.Spec.PackageMetadata))
}

// checkEdits covers the requests that change a draft's files, or accept its findings.
func (v *validator) checkEdits(
	ctx context.Context, old, object *porchv1alpha2.PackageRevision, user authenticationv1.UserInfo,
) error {
	rebase := engine.Rebase(changedAnnotation(old, object, porchv1alpha2.RebaseAnnotation))
	if err := rebase.Check(); err != nil {
		return err
	}
	var accepted []string
	if value := changedAnnotation(old, object, porchv1alpha2.AcknowledgeConflictsAnnotation); value != "" {
		var err error
		if accepted, err = revision.Accepted(value, old.Status.Findings); err != nil {
			return err
		}
	}
	operation, draft := hasNewOperation(old, object), object.Spec.Lifecycle == porchv1alpha2.LifecycleDraft
	switch {
	case operation && !draft:
		return errors.New("subpackage operations are only allowed on Draft packages")
	case rebase != "" && !draft:
		return rulebook.DecideRebase(store.State(object.Spec.Lifecycle))
	case !operation && rebase == "" && len(accepted) == 0 && !editsKptfile(old, object):
		return nil
	case old.Status.Lifecycle.IsPublished():
		return v.checkMovedTag(ctx, object, user)
	}
	who, err := v.Locator.Access.Editor(ctx, user, client.ObjectKeyFromObject(object))
	if err != nil {
		return err
	}
	if refusal := rulebook.DecideEdit(who, store.Draft); refusal != nil {
		return refusal
	}
	return nil
}

func (v *validator) checkMovedTag(
	ctx context.Context, object *porchv1alpha2.PackageRevision, user authenticationv1.UserInfo,
) error {
	repository, err := v.repository(ctx, object)
	if err != nil {
		return err
	}
	who, err := v.Locator.Access.Approver(ctx, user, client.ObjectKeyFromObject(object))
	if refusal := rulebook.DecideMovedTag(who, lookup.PolicyOf(repository).Policy); refusal != nil && err == nil {
		return refusal
	}
	return err
}
