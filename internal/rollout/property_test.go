// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/rollout"
)

const (
	waveCount = 3
	soak      = 2 * time.Minute
	parallel  = 2
)

// witness knows, without the planner's help, what each plan may order.
type witness struct {
	*fleet
	// failed are the trees that a site was seen to fail with, or that were undone, and that nobody has retried.
	failed map[string]bool
	// proven has, for each wave and tree, when all its sites were first seen healthy with it.
	proven map[string]time.Time
}

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func newWitness(t *testing.T, seed uint64) *witness {
	random := rand.New(rand.NewPCG(seed, 0))
	spec := "{timeout: 100h, onFailure: " + pick(random, "Pause", "Rollback") + ", waves: ["
	waves := make([]string, waveCount)
	for i := range waves {
		waves[i] = fmt.Sprintf("{name: w%d, repositorySelector: {matchLabels: {wave: w%[1]d}}, soak: %s, "+
			"maxParallel: %d, approval: %s}", i, soak, parallel, pick(random, "Automatic", "Automatic", "Manual"))
	}
	spec += strings.Join(waves, ",") + "]}"
	w := &witness{newFleet(t, spec, 0, 1, 1, 1, 2, 2), map[string]bool{}, map[string]time.Time{}}
	w.random = random
	return w
}

// disturb does one of the things that people and sites do to a rollout.
func (w *witness) disturb() {
	switch status := w.status(); w.random.IntN(150) {
	case 0, 1:
		w.release(w.random.IntN(2) == 0)
	case 2:
		w.join(w.random.IntN(waveCount+1) - 1)
	case 3:
		if len(w.sites) > 2 {
			w.leave(w.random.IntN(len(w.sites)))
		}
	case 4:
		w.template++
	case 5:
		w.given.Paused = true
	case 6, 7, 8, 9, 10:
		w.given.Paused, w.in.Problem = false, ""
	case 11:
		if rollout.CheckRetry(status) == nil {
			w.ask(&w.in.Retry)
			delete(w.failed, status.Target.Tree)
		}
	case 12:
		if rollout.CheckUndo(status) == nil {
			w.ask(&w.in.Undo)
			w.failed[status.Target.Tree] = true
		}
	case 13:
		w.in.Problem = "a wrong expression"
	}
}

func (w *witness) done(s *site, tree string) bool {
	return s.Stage == rollout.Published && s.runs == tree && s.Health == rollout.Healthy && !s.Stale
}

func (w *witness) members(wave int) []*site {
	return slices.DeleteFunc(slices.Clone(w.sites), func(s *site) bool { return s.Wave != wave })
}

func (w *witness) observe(status *rollout.Status) {
	tree := status.Target.Tree
	for wave := range waveCount {
		key := fmt.Sprint(wave, tree)
		pending := slices.ContainsFunc(w.members(wave), func(s *site) bool { return !w.done(s, tree) })
		if _, known := w.proven[key]; !known && !pending {
			w.proven[key] = w.in.Now
		}
	}
	if failure := status.Failure(); failure != nil {
		w.failed[tree] = true
	}
}

// check is about an order that gives a site a revision, or publishes one.
func (w *witness) check(s *site, order rollout.Order, status *rollout.Status) {
	tree := order.Pin.Tree
	w.Expect(w.failed[tree]).To(BeFalse(), "the failed %s spreads to %s", tree, s.Name)
	w.Expect(order.Action != rollout.Approve || w.in.Spec.Waves[s.Wave].Automatic).To(BeTrue())
	if order.Returning {
		w.Expect(tree).To(Equal(status.Stable.Tree))
		return
	}
	w.Expect(s.Wave).NotTo(Equal(rollout.NoWave))
	w.Expect(w.given.Paused || w.in.Problem != "").To(BeFalse(), "%s goes on while the rollout is held", s.Name)
	stable := status.Stable != nil && tree == status.Stable.Tree
	if stable && s.New {
		return
	}
	w.Expect(tree).To(Equal(w.in.Selected.Tree))
	for _, other := range w.sites {
		if other.Wave == rollout.NoWave {
			continue
		}
		reports := other.Stage == rollout.Published && other.runs == tree && other.Health == rollout.Failed &&
			!other.Stale
		w.Expect(reports && !stable && other.PublishedAt.After(timeOrZero(status))).
			To(BeFalse(), "%s spreads from %s", tree, other.Name)
		if other.Wave < s.Wave {
			w.Expect(w.done(other, tree)).To(BeTrue(), "%s is ahead of %s", s.Name, other.Name)
			w.Expect(stable || w.in.Now.Sub(w.proven[fmt.Sprint(other.Wave, tree)]) >= soak).To(BeTrue())
		}
	}
}

func timeOrZero(status *rollout.Status) time.Time {
	if status.RetriedAt == nil {
		return time.Time{}
	}
	return status.RetriedAt.Time
}

func (w *witness) step() {
	plan, again := w.plan(), w.plan()
	w.Expect(again.Next.IsZero() || !plan.Next.IsZero() && !plan.Next.After(again.Next)).To(BeTrue())
	again.Next = plan.Next
	if !reflect.DeepEqual(again, plan) {
		w.Expect(again).To(BeComparableTo(plan), "a restart after the status was stored changes the plan")
	}
	w.observe(&plan.Status)
	var started [waveCount]int
	for i, order := range plan.Orders {
		s := w.sites[i]
		moves := order.Pin != nil && (s.Has == nil || s.Has.Tree != order.Pin.Tree || order.Update && s.Stale)
		if moves || order.Action != rollout.Hold {
			if w.check(s, order, &plan.Status); !order.Returning && !s.New {
				started[s.Wave]++
			}
		}
	}
	w.Expect(slices.Max(started[:])).To(BeNumerically("<=", parallel))
	for i, order := range plan.Orders {
		// A crash leaves some of the orders undone.
		if w.random.IntN(10) > 0 {
			w.carryOut(w.sites[i], order)
			w.work(w.sites[i], order.Action == rollout.Offer)
		}
	}
	w.in.Now = w.in.Now.Add(time.Duration(w.random.IntN(40_000)) * time.Millisecond)
}

func TestNoSiteIsAheadOfItsWaveAndNoFailedRevisionSpreads(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWitness(t, seed)
			for range 400 {
				w.step()
				w.disturb()
			}
			// Whatever has happened, a good revision gets everywhere.
			w.given.Paused, w.in.Problem = false, ""
			w.sites = slices.DeleteFunc(w.sites, func(s *site) bool { return s.Wave == rollout.NoWave })
			w.join(0)
			w.step()
			w.release(false)
			for range 150 {
				w.step()
			}
			w.Expect(w.status().Phase).To(Equal(configv1alpha2.RolloutCompleted))
			w.Expect(w.running()).To(HaveEach(w.in.Selected.Tree))
			for _, reason := range w.events {
				seen[reason] = true
			}
		})
	}
	NewWithT(t).Expect(seen).To(HaveLen(len(rollout.Reasons)), "the runs are to reach every milestone")
}
