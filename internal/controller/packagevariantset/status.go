// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/controller/packagevariant"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/rollout"
	"github.com/porch-operator/porch/internal/telemetry"
)

const maxNamedProblems = 10

func (p *pass) writeStatus(ctx context.Context) error {
	status := p.status()
	written, err := p.sets.WriteStatus(ctx, p.set, func(object set) (bool, error) {
		changed := !equality.Semantic.DeepEqual(object.Status, status)
		object.Status = status
		return changed, nil
	})
	if written != nil {
		p.announce(written)
	}
	return err
}

// status is worked out from what the pass has seen so far.
func (p *pass) status() configv1alpha2.PackageVariantSetStatus {
	status := configv1alpha2.PackageVariantSetStatus{
		Conditions: slices.Clone(p.set.Status.Conditions), ObservedGeneration: p.set.Generation,
		Upstream: p.upstream, Failed: p.failedTargets,
	}
	var blocked []string
	for _, name := range slices.Sorted(maps.Keys(p.children)) {
		if why := count(&status, p.children[name], cmp.Or(p.expected[name], p.upstream)); why != "" {
			blocked = append(blocked, name+" "+why)
		}
	}
	message := firstFew(p.problems)
	ready := metav1.Condition{
		Type: configv1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: p.reason, Message: message,
	}
	if message == "" {
		ready.Status, ready.Reason = metav1.ConditionTrue, configv1alpha2.ReasonReconciled
		ready.Message = "package variants successfully reconciled"
	}
	stalled := packagevariant.StalledCondition(p.reason, message)
	status.Rollout = p.rolloutStatus(message)
	if message == "" && status.Rollout != nil && status.Rollout.Stalled() {
		stalled = packagevariant.StalledCondition(string(status.Rollout.Phase), status.Rollout.WaitingFor)
	}
	packagevariant.SetConditions(&status.Conditions, p.set.Generation, stalled, ready)
	setBlocked(&status, blocked)
	setRolledOut(&status)
	return status
}

// rolloutStatus keeps all that a rollout remembers, if a problem left the pass without a plan.
func (p *pass) rolloutStatus(problem string) *rollout.Status {
	if p.set.Spec.Rollout == nil {
		return nil
	}
	status := p.rollout
	if status == nil {
		status = cmp.Or(p.seen.Rollout.DeepCopy(), &rollout.Status{})
		if status.WaitingFor = problem; status.Failure() == nil {
			status.Phase = configv1alpha2.RolloutBlocked
		}
	}
	status.WaitingFor = content.Clip(status.WaitingFor, revision.MaxMessage)
	return status
}

func setRolledOut(status *configv1alpha2.PackageVariantSetStatus) {
	if status.Rollout == nil {
		meta.RemoveStatusCondition(&status.Conditions, configv1alpha2.ConditionRolledOut)
		return
	}
	condition := metav1.Condition{
		Type: configv1alpha2.ConditionRolledOut, Status: metav1.ConditionFalse, Reason: string(status.Rollout.Phase),
		Message: status.Rollout.WaitingFor,
	}
	if status.Rollout.Phase == configv1alpha2.RolloutCompleted {
		condition.Status, condition.Message = metav1.ConditionTrue, "every wave has "+status.Rollout.Target.Name
	}
	packagevariant.SetConditions(&status.Conditions, status.ObservedGeneration, condition)
}

// announce marks what a write has changed.
func (p *pass) announce(written set) {
	record := func(kind, reason, note string) {
		p.Recorder.Eventf(written, nil, kind, reason, "Reconcile", "%s", content.Clip(note, objects.MaxEventNote))
	}
	if len(p.problems) > 0 && !meta.IsStatusConditionFalse(p.set.Status.Conditions, configv1alpha1.ConditionReady) {
		record(corev1.EventTypeWarning, p.reason, firstFew(p.problems))
	}
	for _, milestone := range rollout.Events(p.set.Status.Rollout, written.Status.Rollout) {
		kind := corev1.EventTypeNormal
		if milestone.Warning {
			kind = corev1.EventTypeWarning
		}
		record(kind, milestone.Reason, milestone.Note)
		telemetry.Rollout(milestone.Reason)
	}
}

func firstFew(problems []string) string {
	message := strings.Join(problems[:min(len(problems), maxNamedProblems)], "; ")
	if more := len(problems) - maxNamedProblems; more > 0 {
		message += fmt.Sprintf("; and %d more", more)
	}
	return message
}

func setBlocked(status *configv1alpha2.PackageVariantSetStatus, blocked []string) {
	condition := metav1.Condition{
		Type: configv1alpha2.ConditionBlocked, Status: metav1.ConditionTrue,
		Reason: configv1alpha1.ReasonSuperseded, Message: firstFew(blocked),
	}
	if status.OpenFindings > 0 {
		condition.Reason = configv1alpha1.ReasonOpenFindings
	}
	if len(blocked) == 0 {
		meta.RemoveStatusCondition(&status.Conditions, condition.Type)
	} else {
		packagevariant.SetConditions(&status.Conditions, status.ObservedGeneration, condition)
	}
}

// count adds a variant to the status, and returns what blocks it, if anything does.
func count(
	status *configv1alpha2.PackageVariantSetStatus, child *configv1alpha1.PackageVariant, upstream string,
) (blocked string) {
	status.Variants++
	ready := meta.FindStatusCondition(child.Status.Conditions, configv1alpha1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != child.Generation {
		return ""
	}
	open, superseded := false, false
	for _, target := range child.Status.DownstreamTargets {
		superseded = superseded || target.Superseded
		open = open || (!target.Superseded && !target.Lifecycle.IsPublished())
	}
	if superseded {
		status.Superseded++
		blocked = "holds a superseded revision"
	}
	switch {
	case ready.Reason == configv1alpha1.ReasonError:
		status.Failed++
	case ready.Reason == configv1alpha1.ReasonOpenFindings:
		status.OpenFindings++
		blocked = "waits for open findings"
	case child.Status.Upstream != upstream && child.Annotations[configv1alpha2.RollingBackAnnotation] == "":
	case ready.Reason == configv1alpha1.ReasonWaitingForApproval,
		ready.Reason == configv1alpha1.ReasonSuperseded && open:
		status.AwaitingApproval++
	case ready.Status != metav1.ConditionTrue:
	case open:
		status.Ready++
		status.AwaitingApproval++
	default:
		status.Ready++
		status.Current++
	}
	return blocked
}
