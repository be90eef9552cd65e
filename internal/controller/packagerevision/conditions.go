// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// stall is trouble that the status names, and whose cure a watch brings.
var stall = reconciling.Waits

// refusalReasons has the causes that are not just Failed.
var refusalReasons = map[rulebook.Cause]string{
	rulebook.Held:             porchv1alpha2.ReasonPending,
	rulebook.Superseded:       porchv1alpha2.ReasonSuperseded,
	rulebook.RenderFailed:     porchv1alpha2.ReasonRenderFailed,
	rulebook.ValidationFailed: porchv1alpha2.ReasonValidationFailed,
	rulebook.OpenFindings:     porchv1alpha2.ReasonOpenFindings,
	rulebook.GateNotMet:       porchv1alpha2.ReasonGateNotMet,
	rulebook.ContentChanged:   porchv1alpha2.ReasonContentChanged,
	rulebook.Outdated:         porchv1alpha2.ReasonOutdated,
	rulebook.NotPermitted:     porchv1alpha2.ReasonNotPermitted,
	rulebook.AwaitingMerge:    porchv1alpha2.ReasonAwaitingMerge,
	rulebook.SelfApproval:     porchv1alpha2.ReasonSelfApproval,
}

// gitAnswers may be different once someone has seen to the server. Nothing tells us when.
var gitAnswers = []reconciling.Rule{
	{Is: store.ErrAuth, Cure: reconciling.Retry, Reason: porchv1alpha2.ReasonFailed},
	{Is: store.ErrRefused, Cure: reconciling.Retry, Reason: porchv1alpha2.ReasonFailed},
	{Is: store.ErrNotFound, Cure: reconciling.Retry, Reason: porchv1alpha2.ReasonFailed},
	{Is: store.ErrNoBranch, Cure: reconciling.Retry, Reason: porchv1alpha2.ReasonFailed},
}

func classify(err error) *reconciling.Trouble {
	if refusal := engine.AsRefusal(err); refusal != nil {
		reason := cmp.Or(refusalReasons[refusal.Cause], porchv1alpha2.ReasonFailed)
		return &reconciling.Trouble{Cure: reconciling.Edit, Reason: reason, Err: err}
	}
	return reconciling.Classify(err, porchv1alpha2.ReasonTransientRetry, gitAnswers...)
}

// setConditions works both conditions out from the pass, which ended in err.
func setConditions(object *porchv1alpha2.PackageRevision, p *pass, err error) {
	rendered := renderedCondition(p, err)
	ready := metav1.Condition{Status: metav1.ConditionTrue, Reason: porchv1alpha2.ReasonReady}
	movedFrom, _ := p.movedFrom()
	switch obstacle := p.obstacle(); {
	case err != nil:
		ready = failure(err)
	case movedFrom != "":
		ready.Status, ready.Reason = metav1.ConditionFalse, porchv1alpha2.ReasonTagMoved
		ready.Message = revision.MovedTag(*p.revision, movedFrom).Message
	case p.outcome.Refusal != nil:
		ready = failure(p.outcome.Refusal)
	case rendered.Status == metav1.ConditionFalse && !p.revision.State.IsPublished():
		ready = rendered
	case p.description != nil && p.description.KptfileError != nil:
		ready = metav1.Condition{Status: metav1.ConditionFalse, Reason: porchv1alpha2.ReasonFailed,
			Message: p.description.KptfileError.Error()}
	case obstacle != nil:
		ready = failure(obstacle)
	}
	revision.SetCondition(object, porchv1alpha2.ConditionReady, ready.Status, ready.Reason, ready.Message)
	if p.repository == nil && ready.Reason == porchv1alpha2.ReasonFailed {
		// Its Repository may well be next in the same apply.
		revision.SetStalled(&object.Status.Conditions, ready, false)
	}
	revision.SetCondition(object, porchv1alpha2.ConditionRendered, rendered.Status, rendered.Reason, rendered.Message)
}

// obstacle is what would keep a draft from being proposed, besides its render and its findings, which leave it Ready.
// A proposal has one only if it is superseded.
func (p *pass) obstacle() *rulebook.Refusal {
	if p.outcome == nil || p.revision.State.IsPublished() ||
		(p.revision.State != store.Draft && p.request.Superseded == "") {
		return nil
	}
	facts := rulebook.Facts{
		Hold: p.request.Hold, Superseded: p.request.Superseded, ValidatorFailure: p.outcome.Validation.Failure,
	}
	return rulebook.Decide(rulebook.Actor{}, store.Draft, store.Proposed, facts, rulebook.Policy{})
}

// setValidated records what the Repository's validators said. It is about status.tree, or else it is absent.
func setValidated(object *porchv1alpha2.PackageRevision, validation engine.Validation) {
	const kind = porchv1alpha2.ConditionValidated
	switch object.Status.ValidatedWith = validation.ValidatorsID; {
	case validation.ValidatorsID == "":
		meta.RemoveStatusCondition(&object.Status.Conditions, kind)
	case validation.Failure != nil:
		revision.SetCondition(object, kind, metav1.ConditionFalse, porchv1alpha2.ReasonValidationFailed,
			validation.Failure.Error())
	default:
		revision.SetCondition(object, kind, metav1.ConditionTrue, porchv1alpha2.ReasonValidated, "")
	}
}

func failure(err error) metav1.Condition {
	return metav1.Condition{Status: metav1.ConditionFalse, Reason: classify(err).Reason, Message: err.Error()}
}

func renderedCondition(p *pass, err error) metav1.Condition {
	if p.outcome == nil {
		return renderedAfterError(p, err)
	}
	failed := func(err error) metav1.Condition {
		return failure(&engine.Refusal{Cause: rulebook.RenderFailed, Err: err})
	}
	passed := metav1.Condition{Status: metav1.ConditionTrue, Reason: porchv1alpha2.ReasonRendered}
	switch verdict := p.verdict(); {
	case verdict.Failure != nil:
		return failed(verdict.Failure)
	case p.revision.State.IsPublished():
		return passed
	case p.request.Operation != nil && !p.outcome.OperationDone:
		return failure(p.outcome.Refusal)
	case verdict.Tree != "":
		return passed
	case p.description != nil && p.description.KptfileError != nil:
		return failed(p.description.KptfileError)
	}
	passed.Message = "Taken as found in Git; it is rendered when it is edited, requested or proposed"
	return passed
}

// renderedAfterError keeps what is known, as long as the content is what it is known about.
func renderedAfterError(p *pass, err error) metav1.Condition {
	object := p.object
	sameContent := p.revision == nil || p.revision.Tree == object.Status.Tree
	if hasVerdict(object) && sameContent && p.request.Operation == nil {
		return revision.Condition(object, porchv1alpha2.ConditionRendered)
	}
	if condition := failure(err); condition.Reason == porchv1alpha2.ReasonFailed {
		return condition
	}
	return metav1.Condition{Status: metav1.ConditionUnknown, Reason: porchv1alpha2.ReasonPending}
}

// verdict is about the revision's content. A published revision is never rendered, and keeps the verdict that it had.
func (p *pass) verdict() engine.Verdict {
	if p.outcome.Verdict.Tree == "" && p.request.Checked.Tree == p.revision.Tree {
		return p.request.Checked
	}
	return p.outcome.Verdict
}
