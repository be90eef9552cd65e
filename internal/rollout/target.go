// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"errors"
	"slices"
	"strings"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

const maxFailures = 10

// remember takes the stored status over, wave by wave.
func (p *planner) remember() {
	if p.Before != nil {
		p.Status = *p.Before.DeepCopy()
	} else {
		// A request that was restored with the set is about another rollout.
		p.Status.HandledRetry, p.Status.HandledUndo = p.Retry, p.Undo
	}
	status, stored := &p.Status, p.Status.Waves
	status.Waves, status.Pinned = make([]configv1alpha2.WaveStatus, len(p.Spec.Waves)), 0
	for i := range p.Spec.Waves {
		w := &wave{planner: p, Wave: &p.Spec.Waves[i], status: &status.Waves[i]}
		w.status.Name = w.Name
		for _, was := range stored {
			if was.Name == w.Name {
				w.status.StartedAt, w.status.SoakingSince = was.StartedAt, was.SoakingSince
				w.status.CompletedAt = was.CompletedAt
			}
		}
		p.waves = append(p.waves, w)
	}
	for i := range p.Sites {
		if site := &p.Sites[i]; site.Wave != NoWave && site.Own == nil {
			p.waves[site.Wave].members = append(p.waves[site.Wave].members, i)
		}
	}
}

// aim makes the selected revision the target. A new one starts from the first wave.
func (p *planner) aim() {
	status := &p.Status
	if p.Selected == nil {
		return
	}
	if status.Target == nil {
		status.Stable = p.established()
	}
	if !same(status.Target, p.Selected) {
		p.startOver()
	}
	if status.Target = p.Selected; same(status.Stable, p.Selected) {
		status.Stable, p.StableGone = p.Selected, false
	}
}

// established is the stable revision of a fleet that was there before its rollout: what all of the last wave has.
func (p *planner) established() *Revision {
	for _, w := range slices.Backward(p.waves) {
		if len(w.members) == 0 {
			continue
		}
		first := p.Sites[w.members[0]].Has
		lacks := func(i int) bool { return !same(p.Sites[i].Has, first) || p.Sites[i].Stage != Published }
		if slices.ContainsFunc(w.members, lacks) {
			return nil
		}
		return first
	}
	return nil
}

func (p *planner) startOver() {
	p.Status.RetriedAt = nil
	for _, w := range p.waves {
		w.reopen()
	}
}

// Request returns a value for the annotation that asks for a retry or an undo. The nonce tells it from earlier ones.
func Request(target *Revision, nonce string) string { return target.Name + "/" + nonce }

// obey carries out the requests that are new, and are about the target.
func (p *planner) obey() {
	status := &p.Status
	asked := func(value string, handled *string) bool {
		isNew := value != "" && value != *handled
		if isNew {
			*handled = value
		}
		return isNew && status.Target != nil && strings.HasPrefix(value, Request(status.Target, ""))
	}
	if asked(p.Retry, &status.HandledRetry) && CheckRetry(status) == nil {
		status.Failures = slices.DeleteFunc(status.Failures, func(failure configv1alpha2.RolloutFailure) bool {
			return failure.Tree == status.Target.Tree
		})
		p.startOver()
		status.RetriedAt = p.now()
	}
	if asked(p.Undo, &status.HandledUndo) && CheckUndo(status) == nil {
		if same(status.Target, status.Stable) {
			status.Stable, status.Previous, p.StableGone = status.Previous, nil, false
		}
		if status.Failure() == nil {
			p.fail("someone undid it")
		}
		status.Failure().Rollback = true
	}
}

// CheckRetry says why there is nothing to retry.
func CheckRetry(status *Status) error {
	if status.Failure() == nil && status.Phase != configv1alpha2.RolloutFailed {
		return errors.New("the rollout has not failed")
	}
	return nil
}

// CheckUndo says why there is nothing to undo.
func CheckUndo(status *Status) error {
	switch failure := status.Failure(); {
	case status.Stable == nil, same(status.Target, status.Stable) && status.Previous == nil:
		return errors.New("no earlier revision has completed its waves, so there is none to return to")
	case failure != nil && failure.Rollback:
		return errors.New("it has been undone already")
	}
	return nil
}

// noteFailure stops a target that has failed at a site. The stable revision is never stopped, since it is what the
// sites would return to: its failure holds the waves only for as long as it lasts.
func (p *planner) noteFailure() {
	status := &p.Status
	for _, w := range p.waves {
		if len(w.failures) > 0 && status.Failure() == nil && !same(status.Target, status.Stable) {
			p.fail(firstFew(w.failures))
		}
	}
	if failure := status.Failure(); failure != nil && p.Spec.rollback {
		failure.Rollback = true
	}
}

func (p *planner) fail(message string) {
	status := &p.Status
	status.Failures = slices.Insert(status.Failures[:min(len(status.Failures), maxFailures-1)], 0,
		configv1alpha2.RolloutFailure{
			Name: status.Target.Name, Tree: status.Target.Tree, Message: message, Time: *p.now(),
		})
}
