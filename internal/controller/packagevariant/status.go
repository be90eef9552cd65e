// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/revision"
)

// Bounds on what a package's author or a function can put into a status.
const (
	maxSteps     = 50
	maxResults   = 10
	maxConflicts = 10
	maxText      = 512
)

// invalid stalls the variant.
func invalid(mistakes string) error {
	return reconciling.NeedsEdit(configv1alpha1.ReasonValidationError, "%s", mistakes)
}

func failed(format string, args ...any) error {
	return reconciling.Waits(configv1alpha1.ReasonError, format, args...)
}

// pending has one message for all steps, so that a draft's progress costs one status write.
func pending(name string) error {
	return reconciling.Waits(configv1alpha1.ReasonPending, "waiting for %s", name)
}

// stuck tells why a revision has not got where it is going.
func stuck(rev *revisions.Revision) error {
	if rev.Failure != "" {
		return failed("%s: %s", rev.Name, rev.Failure)
	}
	return pending(rev.Name)
}

var catalogErrors = []reconciling.Rule{
	{Is: revisions.ErrBehind, Cure: reconciling.Watch, Reason: configv1alpha1.ReasonPending},
	{Is: revisions.ErrWentBack, Cure: reconciling.Watch, Reason: configv1alpha1.ReasonWaitingForUpstream},
	{Is: revisions.ErrTagMoved, Cure: reconciling.Watch, Reason: configv1alpha1.ReasonOpenFindings},
	{Is: revisions.ErrUnnamedBranch, Cure: reconciling.Watch, Reason: configv1alpha1.ReasonError},
	{Is: revisions.ErrNoRepository, Cure: reconciling.Watch, Reason: configv1alpha1.ReasonError},
	{Is: revisions.ErrNotServed, Cure: reconciling.Watch, Reason: configv1alpha1.ReasonError},
}

func classify(err error) *reconciling.Trouble {
	trouble := reconciling.Classify(err, configv1alpha1.ReasonError, catalogErrors...)
	if trouble != nil && trouble.Reason == configv1alpha1.ReasonPending {
		trouble.LookAgain = whilePending
	}
	return trouble
}

// isFailure tells trouble, which may be nil, from a wait.
func isFailure(trouble *reconciling.Trouble) bool {
	return trouble != nil && (trouble.Reason == configv1alpha1.ReasonError || trouble.Cure == reconciling.Edit)
}

// StalledCondition is the Stalled condition of a variant or a set. It is False if there is no message.
func StalledCondition(reason, message string) metav1.Condition {
	if message == "" {
		return metav1.Condition{
			Type: configv1alpha1.ConditionStalled, Status: metav1.ConditionFalse, Reason: configv1alpha1.ReasonValid,
			Message: "all validation checks passed",
		}
	}
	return metav1.Condition{
		Type: configv1alpha1.ConditionStalled, Status: metav1.ConditionTrue, Reason: reason, Message: message,
	}
}

// SetConditions sets the conditions of a variant or a set, at a generation.
func SetConditions(into *[]metav1.Condition, generation int64, conditions ...metav1.Condition) {
	for _, condition := range conditions {
		condition.ObservedGeneration, condition.Message = generation, content.Clip(condition.Message,
			revision.MaxMessage)
		meta.SetStatusCondition(into, condition)
	}
}

// conclude turns the pass's outcome into a status and a decision to retry.
func (p *pass) conclude(ctx context.Context, passErr error) (ctrl.Result, error) {
	trouble, mistakes := classify(passErr), ""
	ready := metav1.Condition{Type: configv1alpha1.ConditionReady, Status: metav1.ConditionFalse}
	switch {
	case trouble == nil:
		ready.Status, ready.Reason = metav1.ConditionTrue, configv1alpha1.ReasonNoErrors
		ready.Message = "successfully ensured downstream package variant"
	case trouble.Cure == reconciling.Edit:
		ready.Reason, ready.Message = configv1alpha1.ReasonError, "invalid packagevariant object"
		mistakes = trouble.Error()
	default:
		ready.Reason, ready.Message = trouble.Reason, trouble.Error()
	}
	p.status.ObservedGeneration = p.variant.Generation
	stalled := StalledCondition(configv1alpha1.ReasonValidationError, mistakes)
	// A Repository may well be next in the same apply.
	if isFailure(trouble) && trouble.Cure == reconciling.Watch && !errors.Is(passErr, revisions.ErrNoRepository) {
		stalled = StalledCondition(ready.Reason, ready.Message)
	}
	SetConditions(&p.status.Conditions, p.variant.Generation, stalled, ready)

	written, err := p.variants.WriteStatus(ctx, p.variant, func(object *configv1alpha1.PackageVariant) (bool, error) {
		changed := !equality.Semantic.DeepEqual(object.Status, p.status)
		object.Status = p.status
		return changed, nil
	})
	before := meta.FindStatusCondition(p.variant.Status.Conditions, configv1alpha1.ConditionReady)
	if written != nil && isFailure(trouble) && (before == nil || before.Reason != configv1alpha1.ReasonError) {
		p.event(corev1.EventTypeWarning, "Failed", trouble.Error())
	}
	return reconciling.Result(trouble, err)
}

func (p *pass) event(kind, reason, note string) {
	p.Recorder.Eventf(p.variant, nil, kind, reason, "Reconcile", "%s", content.Clip(note, objects.MaxEventNote))
}

// describeTarget fills in what a target's content says.
func describeTarget(target *configv1alpha1.DownstreamTarget, rev *revisions.Revision, description engine.Description) {
	clip := func(text string) string { return content.Clip(text, maxText) }
	target.MergeConflictCount, target.OpenFindings = description.Merge.Total, description.OpenFindings
	for _, c := range description.Merge.Conflicts[:min(len(description.Merge.Conflicts), maxConflicts)] {
		target.MergeConflicts = append(target.MergeConflicts, porchv1alpha2.MergeConflict{
			File: clip(c.File), Resource: clip(c.Resource), Field: clip(c.Field), Base: clip(c.Base), Local: clip(
				c.Local), Upstream: clip(c.Upstream),
		})
	}
	render := &target.RenderStatus
	if rev.RenderFailure != "" {
		// The Kptfile's steps may be those of an earlier render.
		render.Err, render.Result.ExitCode = content.Clip(rev.RenderFailure, revision.MaxMessage), 1
		return
	}
	for _, step := range description.Steps[:min(len(description.Steps), maxSteps)] {
		item := porchv1alpha1.Result{Image: clip(step.Image), Stderr: clip(step.Stderr), ExitCode: step.ExitCode}
		for _, result := range step.Results[:min(len(step.Results), maxResults)] {
			item.Results = append(item.Results, newResultItem(result))
		}
		render.Result.Items = append(render.Result.Items, item)
	}
}

func newResultItem(result function.Result) porchv1alpha1.ResultItem {
	item := porchv1alpha1.ResultItem{
		Message: content.Clip(result.Message, maxText), Severity: content.Clip(result.Severity, maxText),
	}
	if result.File != nil {
		item.File = &porchv1alpha1.File{Path: content.Clip(result.File.Path, maxText), Index: result.File.Index}
	}
	return item
}
