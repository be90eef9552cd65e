// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/rollout"
)

// member is a site of a rollout in one pass.
type member struct {
	rollout.Site
	variant
	// child and repository may be nil.
	child      *configv1alpha1.PackageVariant
	repository *configv1alpha1.Repository
	// draft is nil unless the site is Drafted. verdict is nil unless a rollout might approve that.
	draft   *configv1alpha1.DownstreamTarget
	verdict *verdict
	order   rollout.Order
}

// members describes the sites to the planner.
func (p *pass) members(ctx context.Context, spec rollout.Spec, wanted map[string]variant) ([]*member, error) {
	// A variant that no target gives is about to be deleted, unless a mistake hides its target.
	if len(p.problems) > 0 {
		for name, child := range p.children {
			if _, ok := wanted[name]; !ok && child.Spec.Downstream != nil && child.Spec.Upstream != nil {
				pinned := child.Annotations[configv1alpha2.PinnedAnnotation] != ""
				wanted[name] = variant{spec: child.Spec, pinned: pinned}
			}
		}
	}
	members := make([]*member, 0, len(wanted))
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		m := &member{variant: wanted[name], child: p.children[name]}
		m.Name, m.Wave = name, rollout.NoWave
		repo := m.spec.Downstream.Repo
		if m.repository = p.repository(ctx, repo); m.repository != nil {
			m.Wave = spec.WaveOf(m.repository.Labels)
		} else if m.from != nil {
			p.fail(configv1alpha2.ReasonUnexpectedError,
				fmt.Sprintf("there is no Repository %q, so it is not known which wave %s is in", repo, name))
		}
		if err := p.findPins(ctx, m); err != nil {
			return nil, err
		}
		if m.child != nil {
			m.observe()
			m.observeHealth()
		}
		members = append(members, m)
	}
	return members, nil
}

func (p *pass) findPins(ctx context.Context, m *member) (err error) {
	if m.child != nil && m.child.Spec.Upstream != nil {
		if m.Has, _, err = p.pinnable(ctx, *m.child.Spec.Upstream); err != nil {
			return err
		}
	}
	if !m.pinned {
		return nil
	}
	var whyNot string
	if m.Own, whyNot, err = p.pinnable(ctx, *m.spec.Upstream); err == nil && m.Own == nil {
		p.fail(configv1alpha2.ReasonUpstreamNotFound, fmt.Sprintf("%s: %s", m.Name, whyNot))
		m.Own = m.Has
	}
	return err
}

func (m *member) observe() {
	child := m.child
	m.Exists, m.Stale = true, !sameContent(&child.Spec, &m.spec)
	m.Returning = child.Annotations[configv1alpha2.RollingBackAnnotation] != ""
	m.New = m.lastPublished() == ""
	ready := meta.FindStatusCondition(child.Status.Conditions, configv1alpha1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != child.Generation || !child.DeletionTimestamp.IsZero() {
		return
	}
	switch settled := child.Settled(); {
	case settled == nil:
		stalled := meta.FindStatusCondition(child.Status.Conditions, configv1alpha1.ConditionStalled)
		if stalled != nil && stalled.Status == metav1.ConditionTrue {
			m.Why = stalled.Message
		} else if ready.Reason != configv1alpha1.ReasonPending {
			m.Why = ready.Message
		}
		if slices.ContainsFunc(child.Status.DownstreamTargets, func(target configv1alpha1.DownstreamTarget) bool {
			return !target.Superseded && !target.Lifecycle.IsPublished()
		}) {
			m.Stage = rollout.Drafting
		}
	case m.Has == nil || child.Status.UpstreamTree != m.Has.Tree:
	case settled.Lifecycle.IsPublished():
		m.Stage, m.PublishedAt = rollout.Published, timeOf(settled.PublishedAt)
	default:
		m.Stage, m.draft = rollout.Drafted, settled
	}
}

// lastPublished is the workspace of the variant's last published revision, or empty.
func (m *member) lastPublished() string {
	for _, owned := range m.child.Status.OwnedPackages {
		if owned.Downstream == *m.spec.Downstream {
			return owned.LastPublished
		}
	}
	return ""
}

var healthByReason = map[string]rollout.Health{
	porchv1alpha2.ReasonNotSynced:   rollout.Pending,
	porchv1alpha2.ReasonProgressing: rollout.Pending,
	porchv1alpha2.ReasonSynced:      rollout.Synced,
	porchv1alpha2.ReasonHealthy:     rollout.Healthy,
	porchv1alpha2.ReasonFailed:      rollout.Failed,
}

func (m *member) observeHealth() {
	status := &m.child.Status
	healthy := meta.FindStatusCondition(status.Conditions, porchv1alpha2.ConditionHealthy)
	if healthy == nil {
		return
	}
	m.Health, m.HealthMessage = cmp.Or(healthByReason[healthy.Reason], rollout.Unreadable), healthy.Message
	m.HealthSince = healthy.LastTransitionTime.Time
	m.NotHealthySince, m.NotSyncedSince = timeOf(status.NotHealthySince), timeOf(status.NotSyncedSince)
}

func timeOf(stored *metav1.Time) time.Time { return cmp.Or(stored, &metav1.Time{}).Time }
