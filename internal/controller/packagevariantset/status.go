// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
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
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/controller/packagevariant"
	"github.com/porch-operator/porch/internal/revision"
)

const maxNamedProblems = 10

func (p *pass) writeStatus(ctx context.Context) error {
	before := p.set.Status
	status := configv1alpha2.PackageVariantSetStatus{
		Conditions: slices.Clone(before.Conditions), ObservedGeneration: p.set.Generation,
		Upstream: p.upstream, Failed: p.failedTargets,
	}
	var blocked []string
	for _, name := range slices.Sorted(maps.Keys(p.children)) {
		if why := count(&status, p.children[name]); why != "" {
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
	packagevariant.SetConditions(&status.Conditions, p.set.Generation, stalled, ready)
	setBlocked(&status, blocked)

	written, err := p.sets.WriteStatus(ctx, p.set, func(object set) (bool, error) {
		changed := !equality.Semantic.DeepEqual(object.Status, status)
		object.Status = status
		return changed, nil
	})
	if written != nil && message != "" && !meta.IsStatusConditionTrue(before.Conditions, stalled.Type) {
		note := revision.Clip(message, objects.MaxEventNote)
		p.Recorder.Eventf(p.set, nil, corev1.EventTypeWarning, p.reason, "Reconcile", "%s", note)
	}
	return err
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
func count(status *configv1alpha2.PackageVariantSetStatus, child *configv1alpha1.PackageVariant) (blocked string) {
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
	case child.Status.Upstream != status.Upstream:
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
