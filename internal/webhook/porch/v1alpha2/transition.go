// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"context"
	"errors"
	"fmt"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision"
)

// transition is a user's change to spec.lifecycle.
type transition struct {
	old, object *porchv1alpha2.PackageRevision
	user        authenticationv1.UserInfo
	policy      configv1alpha1.ApprovalPolicy
}

func (v *validator) checkTransition(ctx context.Context, t transition) error {
	from, to := t.old.Spec.Lifecycle, t.object.Spec.Lifecycle
	// The ref may be leaving Git at this moment, so no other state can be promised.
	if !t.old.DeletionTimestamp.IsZero() {
		return fmt.Errorf("cannot change lifecycle to %s: the revision is being deleted", to)
	}
	if !v.allowed(t) {
		return fmt.Errorf("lifecycle transition validation failed: invalid transition %s → %s", from, to)
	}
	if to == porchv1alpha2.LifecycleDeletionProposed {
		if err := v.checkNoDependents(ctx, t.object); err != nil {
			return fmt.Errorf("cannot propose deletion: %w", err)
		}
	}
	if from.IsPublished() || to == porchv1alpha2.LifecycleDraft {
		return nil
	}
	if holder := t.old.Annotations[porchv1alpha2.HoldAnnotation]; holder != "" && from == porchv1alpha2.LifecycleDraft {
		return fmt.Errorf("cannot change lifecycle to %s: %w", to, engine.Held(holder))
	}
	if err := checkRenderRace(t.object); err != nil {
		return err
	}
	if isApproval(t.old, t.object) {
		if err := v.checkApprover(ctx, t); err != nil {
			return fmt.Errorf("cannot publish: %w", err)
		}
	}
	if err := v.checkContent(t); err != nil {
		return fmt.Errorf("cannot change lifecycle to %s: %w", to, err)
	}
	return nil
}

func (v *validator) allowed(t transition) bool {
	to := t.object.Spec.Lifecycle
	switch t.old.Spec.Lifecycle {
	case porchv1alpha2.LifecycleDraft:
		return to == porchv1alpha2.LifecycleProposed || (to == porchv1alpha2.LifecyclePublished && v.AllowDirectPublication)
	case porchv1alpha2.LifecycleProposed:
		return to != porchv1alpha2.LifecycleDeletionProposed
	case porchv1alpha2.LifecyclePublished:
		// An approval can be withdrawn until its tag exists.
		untagged := t.old.Annotations[porchv1alpha2.ApprovedByAnnotation] != "" && !t.old.Status.Lifecycle.IsPublished()
		return to == porchv1alpha2.LifecycleDeletionProposed || untagged
	}
	return to == porchv1alpha2.LifecyclePublished
}

// checkRenderRace lets an edit to the spec pass, since the engine carries that out in order, before the transition.
func checkRenderRace(object *porchv1alpha2.PackageRevision) error {
	const prefix = "render race prevention failed: cannot change lifecycle "
	blocks := func(request string) bool { return request != "" && !revision.IsMetadataRequest(request) }
	switch {
	case blocks(object.Status.RenderingPrrResourceVersion):
		return errors.New(prefix + "while render is in progress")
	case blocks(revision.RenderRequest(object)):
		return errors.New(prefix + "until content is rendered")
	}
	return nil
}

// checkContent goes by the status, as long as that describes the content.
func (v *validator) checkContent(t transition) error {
	object, status := t.object, &t.object.Status
	if !contentSettled(object) {
		return nil
	}
	if status.MergeBlocking && status.Lifecycle == porchv1alpha2.LifecycleDraft && object.Annotations[porchv1alpha2.AcknowledgeConflictsAnnotation] != "true" {
		return engine.UnacknowledgedConflicts(status.MergeConflictCount)
	}
	if v.AllowUnreadyPublish {
		return nil
	}
	if rendered := revision.Condition(object, porchv1alpha2.ConditionRendered); rendered.Reason == porchv1alpha2.ReasonRenderFailed {
		return fmt.Errorf("the render failed: %s", rendered.Message)
	}
	// A render that is still to come may meet the gates.
	if !isApproval(t.old, object) || status.Lifecycle != t.old.Spec.Lifecycle {
		return nil
	}
	conditions := make([]kptfile.Condition, len(status.PackageConditions))
	for i, condition := range status.PackageConditions {
		conditions[i] = kptfile.Condition(condition)
	}
	return engine.CheckGates(revision.Gates(object), conditions)
}

func (v *validator) checkApprover(ctx context.Context, t transition) error {
	if t.policy.RequirePermission {
		if err := v.checkPermission(ctx, t); err != nil {
			return err
		}
	}
	involved := append(revision.Editors(t.object),
		t.object.Annotations[porchv1alpha2.CreatedByAnnotation], t.object.Annotations[porchv1alpha2.ProposedByAnnotation])
	if t.policy.ForbidSelfApproval && slices.Contains(involved, t.user.Username) {
		return engine.SelfApproved(t.user.Username)
	}
	return nil
}

// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

func (v *validator) checkPermission(ctx context.Context, t transition) error {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:   t.user.Username,
		UID:    t.user.UID,
		Groups: t.user.Groups,
		Extra:  map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb:        "update",
			Group:       porchv1alpha2.GroupVersion.Group,
			Version:     porchv1alpha2.GroupVersion.Version,
			Resource:    "packagerevisions",
			Subresource: "approval",
			Namespace:   t.object.Namespace,
			Name:        t.object.Name,
		},
	}}
	for key, values := range t.user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := v.client.Create(ctx, review); err != nil {
		return fmt.Errorf("checking the permission to approve: %w", err)
	}
	if !review.Status.Allowed {
		return fmt.Errorf("user %q may not update packagerevisions/approval, which the Repository's spec.approval.requirePermission demands", t.user.Username)
	}
	return nil
}
