// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"cmp"
	"fmt"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

// Reasons of a rollout's events.
const (
	ReasonStarted     = "RolloutStarted"
	ReasonWaveStarted = "WaveStarted"
	ReasonCompleted   = "RolloutCompleted"
	ReasonFailed      = "RolloutFailed"
	ReasonRollingBack = "RollbackStarted"
	ReasonRolledBack  = "RolledBack"
)

// Reasons lists them.
var Reasons = []string{
	ReasonStarted, ReasonWaveStarted, ReasonCompleted, ReasonFailed, ReasonRollingBack, ReasonRolledBack,
}

// Event is a milestone.
type Event struct {
	Reason, Note string
	Warning      bool
}

// Events returns the milestones between two statuses. The first may be nil.
func Events(before, after *Status) (events []Event) {
	if after == nil || after.Target == nil {
		return nil
	}
	before = cmp.Or(before, &Status{})
	add := func(happened, warning bool, reason, format string, args ...any) {
		if happened {
			events = append(events, Event{Reason: reason, Note: fmt.Sprintf(format, args...), Warning: warning})
		}
	}
	entered := func(phase configv1alpha2.RolloutPhase) bool { return after.Phase == phase && before.Phase != phase }
	target, failure := after.Target.Name, after.Failure()
	isNew := !same(before.Target, after.Target) || !before.RetriedAt.Equal(after.RetriedAt)

	add(isNew && failure == nil && !same(after.Target, after.Stable), false, ReasonStarted, "Rolling out %s", target)
	started := map[string]bool{}
	for _, w := range before.Waves {
		started[w.Name] = w.StartedAt != nil && w.CompletedAt == nil && !isNew
	}
	for _, w := range after.Waves {
		add(w.StartedAt != nil && w.CompletedAt == nil && !started[w.Name], false, ReasonWaveStarted,
			"Wave %s has started with %s, at %d site(s)", w.Name, target, w.Sites)
	}
	// The end of a mistake completes nothing anew, and a site with no wave keeps no revision from becoming stable.
	stabilised := same(after.Stable, after.Target) && !same(before.Stable, after.Stable) && before.Target != nil
	add(stabilised || entered(configv1alpha2.RolloutCompleted) && before.Phase != configv1alpha2.RolloutBlocked, false,
		ReasonCompleted, "Every wave has %s", target)
	if failure == nil {
		add(entered(configv1alpha2.RolloutFailed), true, ReasonFailed, "%s", after.WaitingFor)
		return events
	}
	add(isNew || before.Failure() == nil, true, ReasonFailed, "%s failed: %s", target, failure.Message)
	if after.Stable != nil {
		add(entered(configv1alpha2.RolloutRollingBack), true, ReasonRollingBack, "Returning from %s to %s", target,
			after.Stable.Name)
		add(entered(configv1alpha2.RolloutRolledBack), true, ReasonRolledBack, "The sites are back at %s",
			after.Stable.Name)
	}
	return events
}
