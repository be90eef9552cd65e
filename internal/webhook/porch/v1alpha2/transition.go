// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/access"
	"github.com/porch-operator/porch/internal/store"
)

// transition is a user's change to spec.lifecycle. The object has its stamps.
type transition struct {
	old, object *porchv1alpha2.PackageRevision
	policy      engine.Policy
	// dependents are looked up only for the proposal of a deletion.
	dependents []string
}

func (v *validator) checkTransition(ctx context.Context, t transition) (_ admission.Warnings, err error) {
	t.policy.AllowUnready, t.policy.AllowDirect = v.AllowUnreadyPublish, v.AllowDirectPublication
	if t.object.Spec.Lifecycle == porchv1alpha2.LifecycleDeletionProposed {
		if t.dependents, err = v.dependents(ctx, t.object); err != nil {
			return nil, err
		}
	}
	if err := t.check(); err != nil {
		return nil, err
	}
	if files := t.old.Status.OutdatedFiles; len(files) > 0 &&
		t.object.Spec.Lifecycle == porchv1alpha2.LifecycleProposed {
		return admission.Warnings{fmt.Sprintf("the branch has newer work in %q; the revision cannot be published "+
			"until it is rebased", strings.Join(files[:min(len(files), 3)], ", "))}, nil
	}
	return nil, nil
}

// check asks the rulebook, and starts a refusal with the words that clients of upstream Porch look for.
func (t transition) check() error {
	from, to := t.from(), store.State(t.object.Spec.Lifecycle)
	// The ref may be leaving Git at this moment, so no other state can be promised.
	if !t.old.DeletionTimestamp.IsZero() {
		return fmt.Errorf("cannot change lifecycle to %s: the revision is being deleted", to)
	}
	who := access.StampedApprover(t.object)
	refusal := rulebook.Decide(who, from, to, t.facts(), t.policy.Policy)
	switch {
	case refusal == nil:
		return nil
	case refusal.Cause == rulebook.InvalidTransition:
		return fmt.Errorf("lifecycle transition validation failed: %w", refusal)
	case refusal.Cause == rulebook.InUse:
		return fmt.Errorf("cannot propose deletion: %w", refusal)
	case refusal.Cause == rulebook.NotPermitted || refusal.Cause == rulebook.SelfApproval:
		return fmt.Errorf("cannot publish: %w", refusal)
	case refusal.Cause == rulebook.ContentChanged && awaitsRender(t.object):
		return fmt.Errorf("render race prevention failed: cannot change lifecycle until content is rendered: %w",
			refusal)
	}
	return fmt.Errorf("cannot change lifecycle to %s: %w", to, refusal)
}

// from lets an approval be withdrawn until its tag exists.
func (t transition) from() store.State {
	old := t.old
	untagged := old.Spec.Lifecycle == porchv1alpha2.LifecyclePublished && !old.Status.Lifecycle.IsPublished() &&
		old.Annotations[porchv1alpha2.ApprovedByAnnotation] != ""
	if untagged && !t.object.Spec.Lifecycle.IsPublished() {
		return store.Proposed
	}
	return store.State(old.Spec.Lifecycle)
}

// facts takes the content from the status, as long as that describes it.
func (t transition) facts() rulebook.Facts {
	object, stamps, status := t.object, t.object.Annotations, &t.object.Status
	approved := stamps[porchv1alpha2.ApprovedTreeAnnotation]
	facts := rulebook.Facts{
		Hold:         cmp.Or(t.old.Annotations[porchv1alpha2.HoldAnnotation], stamps[porchv1alpha2.HoldAnnotation]),
		Superseded:   stamps[porchv1alpha2.SupersededAnnotation],
		Tree:         status.Tree,
		ApprovedTree: cmp.Or(approved, status.Tree),
		Unsettled:    approved == "",
		PendingEdit:  pendingEdit(object),
		ProposedBy:   stamps[porchv1alpha2.ProposedByAnnotation],
		Dependents:   t.dependents,
		Authors:      slices.Concat(status.Authors, revision.Editors(object), revision.OnBehalfOf(stamps)),
	}
	// Git knows whether the object's creator also made the revision, or only adopted it.
	if status.Authors == nil {
		facts.Authors = append(facts.Authors, stamps[porchv1alpha2.CreatedByAnnotation])
	}
	if !contentSettled(object) {
		return facts
	}
	if rendered := revision.Condition(object,
		porchv1alpha2.ConditionRendered); rendered.Reason == porchv1alpha2.ReasonRenderFailed {
		facts.RenderFailure = fmt.Errorf("the render failed: %s", rendered.Message)
	}
	validated := revision.Condition(object, porchv1alpha2.ConditionValidated)
	if validated.Status == metav1.ConditionFalse && status.ValidatedWith == t.policy.ValidatorsID() {
		facts.ValidatorFailure = errors.New(validated.Message)
	}
	for _, open := range revision.OpenFindings(object) {
		found := finding.Finding{File: open.File, Resource: open.Resource, Field: open.Field, Message: open.Message}
		facts.Findings = append(facts.Findings, found.String())
	}
	facts.Erased = status.OutdatedFiles
	// A render that is still to come may meet the gates.
	if status.Lifecycle == t.old.Spec.Lifecycle {
		conditions := make([]kptfile.Condition, len(status.PackageConditions))
		for i, condition := range status.PackageConditions {
			conditions[i] = kptfile.Condition(condition)
		}
		facts.UnmetGates = engine.UnmetGates(revision.Gates(object), conditions)
	}
	return facts
}

// pendingEdit describes an edit that an approval must not run ahead of: one that the approver cannot foresee.
func pendingEdit(object *porchv1alpha2.PackageRevision) string {
	ready, editors := revision.Condition(object, porchv1alpha2.ConditionReady), revision.Editors(object)
	byOthers := len(editors) > 0 && editors[len(editors)-1] != object.Annotations[porchv1alpha2.ApprovedByAnnotation]
	switch operation := revision.PendingOperation(object); {
	case contentSettled(object):
	case awaitsRender(object):
		return "the content is being rendered"
	case ready.Reason == porchv1alpha2.ReasonFailed:
		return ready.Message
	case operation != nil && byOthers:
		return fmt.Sprintf("the subpackage operation on %q", operation.SubpackageDir)
	case object.Annotations[porchv1alpha2.RebaseAnnotation] != "" && byOthers:
		return "a rebase"
	case object.Annotations[porchv1alpha2.ApprovedTreeAnnotation] != "":
		return "the reviewed tree is about to change"
	}
	return ""
}

// awaitsRender leaves out an edit to the spec, which the engine carries out in order, before the transition.
func awaitsRender(object *porchv1alpha2.PackageRevision) bool {
	return slices.ContainsFunc([]string{object.Status.RenderingPrrResourceVersion, revision.RenderRequest(object)},
		func(request string) bool { return request != "" && !revision.IsMetadataRequest(request) })
}

// contentSettled reports whether the status describes the content, with no edit waiting to change it.
func contentSettled(object *porchv1alpha2.PackageRevision) bool {
	return object.Status.Tree != "" && len(revision.Pending(object)) == 0 && revision.PendingOperation(object) == nil &&
		object.Annotations[porchv1alpha2.RebaseAnnotation] == "" && !awaitsRender(object)
}
