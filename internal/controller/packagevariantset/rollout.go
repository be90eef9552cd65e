// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/rollout"
)

// rollOut gives each variant the revision that its wave has reached, and approves what the waves allow.
func (p *pass) rollOut(ctx context.Context, wanted map[string]variant) error {
	spec, mistakes := rollout.Parse(p.set.Spec.Rollout)
	for _, mistake := range mistakes {
		p.stall(configv1alpha1.ReasonValidationError, mistake.Error())
	}
	if len(mistakes) > 0 {
		return nil
	}
	in := rollout.Input{
		Spec: spec, Before: p.seen.Rollout, Generation: p.set.Generation, Awake: p.awake(),
		Retry: p.set.Annotations[configv1alpha2.RetryAnnotation],
		Undo:  p.set.Annotations[configv1alpha2.UndoAnnotation],
	}
	if err := p.findRevisions(ctx, &in); err != nil {
		return err
	}
	members, err := p.members(ctx, spec, wanted)
	if err != nil {
		return err
	}
	p.review(ctx, spec, members)
	for _, m := range members {
		in.Sites = append(in.Sites, m.Site)
	}
	if in.Now = time.Now(); len(p.problems) > 0 {
		in.Problem = firstFew(p.problems)
	}
	plan := rollout.Make(in)
	p.lookAgain(plan.Next)

	variants := map[string]variant{}
	for i, m := range members {
		if m.order = plan.Orders[i]; m.Exists || m.order.Pin != nil {
			if variants[m.Name], err = p.ordered(ctx, spec, m); err != nil {
				return err
			}
		}
	}
	if err := p.store(ctx, &plan.Status); err != nil {
		return err
	}
	p.converge(ctx, variants)
	p.decide(ctx, members)
	return nil
}

// findRevisions finds the target, and whether there is still a stable revision to return to.
func (p *pass) findRevisions(ctx context.Context, in *rollout.Input) (err error) {
	var stable *rollout.Revision
	if in.Before != nil && in.Before.Stable != nil {
		stable = in.Before.Stable
		now, _, err := p.pinnable(ctx, *pin(stable))
		if err != nil {
			return err
		}
		in.StableGone = now == nil || now.Tree != stable.Tree
	}
	// The set has a mistake that has been noted.
	if p.expected == nil {
		return nil
	}
	want := *p.set.Spec.Upstream
	in.Selected, in.Problem, err = p.pinnable(ctx, want)
	if in.Selected != nil && want.Latest && stable != nil && older(in.Selected, stable) {
		in.Selected, in.Problem = nil, fmt.Sprintf("spec.upstream.latest never goes back: the sites have %s, and the "+
			"latest revision is now %s; restore the tag, or set spec.upstream.workspaceName", stable.Name,
			in.Selected.Name)
	}
	return err
}

// ordered is a site's variant as the plan has it.
func (p *pass) ordered(ctx context.Context, spec rollout.Spec, m *member) (variant, error) {
	v, order := m.variant, m.order
	if v.returning = order.Returning; m.Wave != rollout.NoWave {
		v.wave = spec.Waves[m.Wave].Name
	}
	if order.Pin == nil {
		v.spec = withContent(v.spec, &m.child.Spec)
		v.spec.Upstream = m.child.Spec.Upstream
		return v, nil
	}
	v.spec.Upstream = pin(order.Pin)
	selected, err := p.selectUpstream(ctx, *v.spec.Upstream)
	if err != nil {
		return v, err
	}
	// The template's expressions are to see the revision that the site gets.
	var content *configv1alpha1.PackageVariantSpec
	if moves := m.Has == nil || m.Has.Tree != order.Pin.Tree; (order.Update || moves && !m.Stale) && v.from != nil {
		content = &m.spec
		if selected.mistake == nil && selected.Name != p.expected[m.Name] {
			if expanded, err := v.from(exposed(selected)); err == nil {
				content = &expanded
			}
		}
	} else {
		content = &m.child.Spec
	}
	v.spec = withContent(v.spec, content)
	return v, nil
}

// store writes what the rollout must remember before anything is done about it. That fails with a conflict if the set
// has changed since it was read. The counts can wait for the end of the pass.
func (p *pass) store(ctx context.Context, planned *rollout.Status) error {
	if p.rollout = planned; equality.Semantic.DeepEqual(memory(p.seen.Rollout), memory(planned)) {
		return nil
	}
	updated := p.set.DeepCopy()
	updated.Status = p.status()
	// Whoever waits for this generation is to see its variants.
	updated.Status.ObservedGeneration = p.seen.ObservedGeneration
	if err := p.sets.UpdateStatus(ctx, updated); err != nil {
		p.rollout = nil
		return fmt.Errorf("writing the status: %w", err)
	}
	p.announce(updated)
	p.set = updated
	return nil
}

// memory is the part of a status that the next plan cannot work out anew.
func memory(status *rollout.Status) *rollout.Status {
	if status == nil {
		return nil
	}
	kept := *status
	kept.Phase, kept.WaitingFor, kept.Pinned, kept.Unassigned, kept.Waves = "", "", 0, 0, nil
	for _, w := range status.Waves {
		kept.Waves = append(kept.Waves, configv1alpha2.WaveStatus{
			Name: w.Name, StartedAt: w.StartedAt, SoakingSince: w.SoakingSince, CompletedAt: w.CompletedAt,
		})
	}
	return &kept
}
