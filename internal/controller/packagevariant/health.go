// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/health"
)

// noteHealth gives the variant the verdict on what its site has published. A soak counts from the condition's time,
// so that starts anew with each reason and each revision.
func (d downstream) noteHealth() {
	const kind = porchv1alpha2.ConditionHealthy
	var next *metav1.Condition
	if repository := d.pkg.Repository; repository.Spec.Health != nil {
		subject, reason, message := d.verdict(repository)
		next = new(health.Condition(reason, subject+": "+message))
		next.ObservedGeneration = d.variant.Generation
		previous := meta.FindStatusCondition(d.status.Conditions, kind)
		if previous != nil && previous.Reason == reason && strings.HasPrefix(previous.Message, subject+": ") {
			next.LastTransitionTime = previous.LastTransitionTime
		}
	}
	d.status.NotHealthySince = shortOf(d.status.NotHealthySince, next, porchv1alpha2.ReasonHealthy)
	d.status.NotSyncedSince = shortOf(d.status.NotSyncedSince, next, porchv1alpha2.ReasonHealthy,
		porchv1alpha2.ReasonSynced)
	d.status.Conditions = reconciling.WithCondition(d.status.Conditions, kind, next)
}

// shortOf returns since when a site is known to have none of some reasons, or nil.
func shortOf(since *metav1.Time, healthy *metav1.Condition, reasons ...string) *metav1.Time {
	if healthy == nil || healthy.Status == metav1.ConditionUnknown || slices.Contains(reasons, healthy.Reason) {
		return nil
	}
	return cmp.Or(since, &healthy.LastTransitionTime)
}

func (d downstream) verdict(repository *configv1alpha1.Repository) (subject, reason, message string) {
	subject = "Repository " + repository.Name
	readable := meta.FindStatusCondition(repository.Status.Conditions, configv1alpha1.RepositoryHealthReadable)
	switch {
	case readable == nil:
		return subject, configv1alpha1.ReasonChecking, "spec.health is yet to be checked"
	case readable.Status != metav1.ConditionTrue:
		return subject, readable.Reason, "spec.health cannot be read: " + readable.Message
	case d.base == nil:
		return subject, porchv1alpha2.ReasonNotSynced, "nothing is published"
	case d.base.Healthy == nil || d.base.Revision.Tree != d.base.Tree():
		return d.base.Name, porchv1alpha2.ReasonNotSynced, "no verdict yet"
	}
	return d.base.Name, d.base.Healthy.Reason, d.base.Healthy.Message
}
