// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

// warmUp is how long the sites' health may take to be read anew after a start.
const warmUp = 30 * time.Second

// wave is one wave in one plan. Its lists hold indexes of sites.
type wave struct {
	*planner
	*Wave
	status *configv1alpha2.WaveStatus

	members []int
	// waiting are yet to be given the change. underWay have it, and are not done.
	waiting, underWay []int
	failures          []string
	// open says that all earlier waves are complete.
	open bool
}

func (w *wave) reopen() {
	w.status.StartedAt, w.status.SoakingSince, w.status.CompletedAt = nil, nil, nil
}

func (p *planner) count() {
	for _, w := range p.waves {
		for _, i := range w.members {
			w.add(i)
		}
		w.status.Sites, w.status.Failed = int32(len(w.members)), int32(len(w.failures))
		switch {
		case len(w.failures) > 0:
			w.status.Phase = configv1alpha2.WaveFailed
		case w.status.CompletedAt != nil:
			w.status.Phase = configv1alpha2.WaveCompleted
		case w.status.StartedAt != nil:
			w.status.Phase = configv1alpha2.WaveProgressing
		default:
			w.status.Phase = configv1alpha2.WavePending
		}
	}
}

func (w *wave) add(i int) {
	site, status := &w.Sites[i], w.status
	started := site.at(w.Status.Target)
	if site.Stage == Drafted && (started || site.Returning) {
		status.AwaitingApproval++
	}
	// A health that flickers does not cost a finished wave another soak. Work that is left does.
	if (!started || site.Stage == Drafting || site.Stage == Drafted) && status.CompletedAt != nil &&
		w.Status.Failure() == nil {
		w.reopen()
	}
	if !started {
		w.waiting, status.SoakingSince = append(w.waiting, i), nil
		return
	}
	status.Started++
	if site.Stage == Published {
		if status.Published++; site.Health == Healthy {
			status.Healthy++
		}
		if site.reached(w.goal) {
			// The site may have been unwell between two plans.
			if status.Done++; status.SoakingSince != nil && status.CompletedAt == nil &&
				w.goal == configv1alpha2.WaitForHealthy && site.HealthSince.After(status.SoakingSince.Time) {
				status.SoakingSince = new(metav1.NewTime(site.HealthSince))
			}
			return
		}
		if failure := w.failure(site); failure != "" {
			w.failures = append(w.failures, site.Name+" "+failure)
		}
	}
	if w.underWay = append(w.underWay, i); site.Stage != Unknown && status.CompletedAt == nil {
		status.SoakingSince = nil
	}
}

// failure says how a published site that is not done has failed, or is empty.
func (w *wave) failure(site *Site) string {
	short := site.NotSyncedSince
	if w.goal == configv1alpha2.WaitForHealthy {
		short = site.NotHealthySince
	}
	switch retried := w.Status.RetriedAt; {
	case site.Health == Failed && (retried == nil || !latest(site.PublishedAt, site.HealthSince).Before(retried.Time)):
		return "reports a failure" + detail(site.HealthMessage)
	case site.Health == Unwatched, site.Health == Unreadable, w.status.StartedAt == nil:
	case w.elapsed(latest(site.PublishedAt, short, w.status.StartedAt.Time), w.Spec.timeout):
		return fmt.Sprintf("was not %s within %s%s", w.goal, brief(w.Spec.timeout), detail(site.HealthMessage))
	}
	return ""
}

// elapsed allows for times that are stored in whole seconds, and for a process that has just started.
func (p *planner) elapsed(since time.Time, span time.Duration) bool {
	return span == 0 || p.due(latest(since.Add(span+time.Second), p.Awake.Add(min(span, warmUp))))
}

// advance runs the first wave that is not complete.
func (p *planner) advance() {
	status := &p.Status
	status.Phase = configv1alpha2.RolloutProgressing
	if status.Target == nil {
		return
	}
	var current *wave
	for _, w := range p.waves {
		if w.open = true; !w.settle() {
			current = w
			break
		}
	}
	members := slices.ContainsFunc(p.waves, func(w *wave) bool { return len(w.members) > 0 })
	if current == nil && p.Problem == "" && members && !same(status.Target, status.Stable) {
		status.Previous, status.Stable, p.StableGone = status.Stable, status.Target, false
	}
	unfinished := slices.ContainsFunc(p.waves, func(w *wave) bool { return w.status.CompletedAt == nil })
	switch {
	case len(p.Sites) == 0:
		p.wait("the set has no sites")
	case current == nil, !unfinished && same(status.Target, status.Stable):
		status.Phase = configv1alpha2.RolloutCompleted
	case len(current.failures) > 0:
		status.Phase = configv1alpha2.RolloutFailed
		p.wait("wave %s is held until its sites recover, or the set changes: %s", current.Name,
			firstFew(current.failures))
	default:
		current.run()
	}
}

// settle reports whether the wave is complete, and its sites are still done.
func (w *wave) settle() bool {
	status := w.status
	switch {
	case len(w.waiting)+len(w.underWay) > 0:
		return false
	case status.CompletedAt != nil:
		return true
	case w.Problem != "":
		// The wave may have sites that are not seen.
		return false
	}
	// There is nothing to soak where nothing has changed.
	if len(w.members) > 0 && (status.StartedAt != nil || !same(w.Status.Target, w.Status.Stable)) {
		if status.SoakingSince == nil {
			status.SoakingSince = w.now()
		}
		if !w.elapsed(status.SoakingSince.Time, w.soak) {
			return false
		}
	}
	status.Phase, status.CompletedAt = configv1alpha2.WaveCompleted, w.now()
	return true
}

// run gives the change to as many sites as may be under way, and lets their drafts be published.
func (w *wave) run() {
	status := w.status
	if status.SoakingSince != nil && len(w.underWay) == 0 {
		status.Phase = configv1alpha2.WaveSoaking
		w.wait("wave %s soaks until %s", w.Name, stamp(status.SoakingSince.Add(w.soak).UTC()))
		return
	}
	if w.held() {
		return
	}
	if status.Phase = configv1alpha2.WaveProgressing; status.StartedAt == nil {
		status.StartedAt = w.now()
		// A site that is published already gives no more news before it runs out of time.
		w.elapsed(status.StartedAt.Time, w.Spec.timeout)
	}
	// There are more than the limit if something besides the rollout has made drafts.
	limit := w.limit(len(w.members))
	slices.SortStableFunc(w.underWay, func(a, b int) int { return w.rank(a) - w.rank(b) })
	var waits []string
	for place, i := range w.underWay {
		if waits = append(waits, w.describe(&w.Sites[i])); place < limit {
			w.Orders[i].Action = w.action(&w.Sites[i], false)
		}
	}
	for _, i := range w.waiting[:min(len(w.waiting), max(limit-len(w.underWay), 0))] {
		if w.Orders[i] = (Order{Pin: w.Status.Target, Update: true}); same(w.Sites[i].Has, w.Status.Target) {
			w.Orders[i].Pin = w.Sites[i].Has
		}
		waits = append(waits, w.Sites[i].Name+drafting)
	}
	if open, until := w.window.at(w.Now); !open && status.Published < status.Sites {
		w.due(until)
		status.Phase = configv1alpha2.WaveOutsideWindow
		w.wait("wave %s waits for its window, which opens at %s", w.Name, stamp(until))
		return
	}
	w.wait("wave %s: %s", w.Name, firstFew(waits))
}

// rank puts the sites that are published first.
func (w *wave) rank(i int) int {
	if w.Sites[i].Stage == Published {
		return 0
	}
	return 1
}

// action is for a site whose turn it is.
func (w *wave) action(site *Site, rollback bool) Action {
	if site.Stage != Drafted {
		return Hold
	}
	if !rollback {
		open, until := w.window.at(w.Now)
		if w.due(until); !open || w.blind(site) {
			return Hold
		}
	}
	if w.Automatic {
		return Approve
	}
	return Offer
}

// blind reports whether the wave could not tell that a revision breaks the site, because of a mistake.
func (w *Wave) blind(site *Site) bool {
	return site.Health == Unreadable && w.goal != configv1alpha2.WaitForPublished
}
