// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// ValidateDelete lets a cascade pass, since that removes nothing from Git.
func (v *validator) ValidateDelete(
	ctx context.Context, object *porchv1alpha2.PackageRevision,
) (admission.Warnings, error) {
	req, err := admission.RequestFromContext(ctx)
	if err != nil || v.fromOperator(req) || lookup.Terminating(*object) {
		return nil, err
	}
	facts := rulebook.Facts{ProposedBy: object.Annotations[porchv1alpha2.DeletionProposedByAnnotation]}
	if facts.Dependents, err = v.dependents(ctx, object); err != nil {
		return nil, err
	}
	from, key := store.State(object.Spec.Lifecycle), client.ObjectKeyFromObject(object)
	var who rulebook.Actor
	if !from.IsPublished() {
		who, err = v.Locator.Access.Editor(ctx, req.UserInfo, key)
		// No policy covers a draft, so most deletions need no look at the Repository.
		if err != nil || rulebook.Decide(who, from, rulebook.Absent, facts, rulebook.Policy{}) == nil {
			return nil, err
		}
	}
	repository, err := v.Locator.DeliberateDelete(ctx, object)
	if err != nil || repository == nil {
		return nil, err
	}
	if from == store.DeletionProposed {
		if who, err = v.Locator.Access.Approver(ctx, req.UserInfo, key); err != nil {
			return nil, err
		}
	}
	policy := lookup.PolicyOf(repository).Policy
	if refusal := rulebook.Decide(who, from, rulebook.Absent, facts, policy); refusal != nil {
		return nil, deletionError(refusal)
	}
	// Without a policy the approver matters only for the commit that takes a package off the branch.
	if (req.DryRun != nil && *req.DryRun) || (!policy.NeedsApprover() && object.Status.Revision != store.Unnumbered) {
		return nil, nil
	}
	return nil, v.stampDeletion(ctx, object, who)
}

func deletionError(refusal *rulebook.Refusal) error {
	switch refusal.Cause {
	case rulebook.InUse:
		return fmt.Errorf("upstream reference validation failed: %w", refusal)
	case rulebook.DeletionNotProposed:
		return fmt.Errorf("cannot delete Published package directly; transition to DeletionProposed first: %w", refusal)
	}
	return fmt.Errorf("cannot delete: %w", refusal)
}

// stampDeletion tells the finalizer who approved. A delete cannot be mutated, so this is a write of its own. The API
// server then finds the object changed, and asks again about the stamped one.
func (v *validator) stampDeletion(
	ctx context.Context, object *porchv1alpha2.PackageRevision, who rulebook.Actor,
) error {
	if object.Annotations[porchv1alpha2.DeletionApprovedByAnnotation] == who.Name &&
		(who.Name == "" || object.Annotations[porchv1alpha2.ApprovedTreeAnnotation] == object.Status.Tree) {
		return nil
	}
	stamped := object.DeepCopy()
	revision.Stamp(stamped, porchv1alpha2.DeletionApprovedByAnnotation, who.Name)
	revision.Stamp(stamped, porchv1alpha2.ApprovedTreeAnnotation, object.Status.Tree)
	stampPermission(stamped, who)
	err := v.client.Patch(ctx, stamped, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{}),
		client.FieldOwner(revision.FieldManager))
	if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
		return fmt.Errorf("recording who approved the deletion: %w", err)
	}
	return nil
}

func (v *validator) dependents(ctx context.Context, object *porchv1alpha2.PackageRevision) ([]string, error) {
	names, err := v.Locator.Dependents(ctx, object.Namespace, object.Name, revision.NameOf(object).String())
	for i, name := range names {
		names[i] = object.Namespace + "/" + name
	}
	return names, err
}
