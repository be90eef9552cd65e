// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

// Status is all that a rollout remembers.
type Status = configv1alpha2.RolloutStatus

// Input is what a plan follows from.
type Input struct {
	Spec Spec
	// Before is the stored status, or nil.
	Before     *Status
	Generation int64
	// Retry and Undo are the values of the set's annotations.
	Retry, Undo string

	// Selected is the revision that spec.upstream selects. With nil, there is a Problem.
	Selected *Revision
	// StableGone says that the stable revision can no longer be given to a site.
	StableGone bool
	// Problem is a mistake of the set's, which may hide sites. Nothing goes forward until it is mended.
	Problem string
	// Sites are in the order in which a wave takes them.
	Sites []Site

	Now time.Time
	// Awake is when this process began to watch. What it has of the sites' health may be from long before.
	Awake time.Time
}

// Plan is to be stored, and then carried out.
type Plan struct {
	Status Status
	// Orders has one for each of Input.Sites.
	Orders []Order
	// Next is when the plan may change with nothing but time, or zero.
	Next time.Time
}

type planner struct {
	Input
	Plan
	waves []*wave
	// waits are what the rollout is waiting for.
	waits []string
}

// Make plans the next step.
func Make(in Input) Plan {
	p := &planner{Input: in, Plan: Plan{Orders: make([]Order, len(in.Sites))}}
	p.remember()
	p.aim()
	p.obey()
	p.count()
	p.noteFailure()
	p.keep()
	switch failure := p.Status.Failure(); {
	case failure != nil && failure.Rollback && p.stable() != nil:
		p.rollBack(failure)
	case failure != nil:
		p.halt(failure)
	default:
		p.advance()
	}
	p.tendOthers()
	p.sumUp()
	return p.Plan
}

// stable is the revision that a site can safely be given, or nil.
func (p *planner) stable() *Revision {
	if p.StableGone {
		return nil
	}
	return p.Status.Stable
}

func (p *planner) held() bool { return p.Spec.paused || p.Problem != "" }

func (p *planner) now() *metav1.Time { return new(metav1.NewTime(p.Now).Rfc3339Copy()) }

// due reports whether a time has come, and otherwise plans to look again then.
func (p *planner) due(at time.Time) bool {
	if at.After(p.Now) && (p.Next.IsZero() || at.Before(p.Next)) {
		p.Next = at
	}
	return !at.After(p.Now)
}

// keep orders every site to stay as it is.
func (p *planner) keep() {
	for i := range p.Sites {
		site := &p.Sites[i]
		returning := site.Returning && site.Stage != Published && same(site.Has, p.Status.Stable)
		p.Orders[i] = Order{Pin: site.Has, Returning: returning}
	}
}

func (p *planner) halt(failure *configv1alpha2.RolloutFailure) {
	p.Status.Phase = configv1alpha2.RolloutFailed
	cure := "Waiting for a newer revision, `porchctl rollout retry` or `porchctl rollout undo`"
	if p.stable() == nil {
		cure = "There is no stable revision to return to. Waiting for a newer revision, or `porchctl rollout retry`"
	}
	p.wait("%s failed: %s. %s", failure.Name, failure.Message, cure)
}

// rollBack takes all sites at once, also those that an earlier target reached.
func (p *planner) rollBack(failure *configv1alpha2.RolloutFailure) {
	var returning []string
	for _, w := range p.waves {
		if w.status.Phase = configv1alpha2.WavePending; w.status.StartedAt != nil {
			w.status.Phase = configv1alpha2.WaveRolledBack
		}
	}
	for i := range p.Sites {
		site, order := &p.Sites[i], &p.Orders[i]
		moves := site.Exists && site.Own == nil && !same(site.Has, p.Status.Stable)
		if moves {
			order.Pin, order.Returning = p.Status.Stable, true
		}
		if !order.Returning {
			continue
		}
		if returning = append(returning, site.Name); !moves {
			returning[len(returning)-1] = p.describe(site)
		}
		if site.Wave != NoWave {
			p.waves[site.Wave].status.Phase = configv1alpha2.WaveRollingBack
		}
	}
	if len(returning) > 0 {
		p.Status.Phase = configv1alpha2.RolloutRollingBack
		p.wait("%s failed: %s. Returning to %s: %s", failure.Name, failure.Message, p.Status.Stable.Name,
			firstFew(returning))
		return
	}
	p.Status.Phase = configv1alpha2.RolloutRolledBack
	p.wait("%s failed: %s. The sites are back at %s. Waiting for a newer revision, or `porchctl rollout retry`",
		failure.Name, failure.Message, p.Status.Stable.Name)
}

// tendOthers deals with the sites that do not wait for their wave: those that return, join or are pinned.
func (p *planner) tendOthers() {
	for i := range p.Sites {
		site, order := &p.Sites[i], &p.Orders[i]
		if site.Own != nil && site.Exists {
			order.Pin, order.Returning = site.Own, false
		}
		if site.Wave == NoWave {
			continue
		}
		w := p.waves[site.Wave]
		joins := site.New && same(site.Has, p.Status.Stable)
		switch {
		case order.Returning && same(site.Has, order.Pin):
			order.Action = w.action(site, true)
		case p.held():
		case site.Own != nil && (w.open || !site.Exists && p.stable() != nil):
			order.Pin, order.Update = site.Own, true
			fallthrough
		case site.Own != nil || joins:
			if same(site.Has, order.Pin) && (!order.Update || !site.Stale) {
				order.Action = w.action(site, false)
			}
		case !site.Exists && order.Pin == nil && p.stable() != nil:
			order.Pin, order.Update = p.Status.Stable, true
		}
	}
}

// sumUp puts what needs an edit first.
func (p *planner) sumUp() {
	status := &p.Status
	var unassigned []string
	for i := range p.Sites {
		switch site := &p.Sites[i]; {
		case site.Wave == NoWave:
			unassigned = append(unassigned, site.Name)
		case site.Own != nil:
			status.Pinned++
		}
	}
	if status.Unassigned = int32(len(unassigned)); len(unassigned) > 0 {
		p.wait("no wave selects %s", firstFew(unassigned))
	}
	if p.Problem != "" {
		p.waits = slices.Insert(p.waits, 0, p.Problem)
	}
	completed := status.Phase == configv1alpha2.RolloutCompleted
	going := status.Phase == configv1alpha2.RolloutProgressing
	switch {
	case p.Problem != "" && (completed || going), len(unassigned) > 0 && completed:
		status.Phase = configv1alpha2.RolloutBlocked
	case p.Spec.paused && going:
		status.Phase = configv1alpha2.RolloutPaused
		p.waits = slices.Insert(p.waits, 0, "paused, until `porchctl rollout resume`")
	case completed:
		status.CompletedGeneration = p.Generation
	}
	status.WaitingFor = strings.Join(p.waits, "; ")
}

func (p *planner) wait(format string, args ...any) {
	p.waits = append(p.waits, fmt.Sprintf(format, args...))
}
