// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/rollout"
)

// site is a variant, its package and its agent.
type site struct {
	rollout.Site
	// template is the one that the variant has, and runs the tree that the package was last published from.
	template, runsTemplate int
	runs                   string
	approved               bool
}

// fleet stands in for a set, and for everything that carries its plans out.
type fleet struct {
	*WithT
	random   *rand.Rand
	given    configv1alpha2.Rollout
	in       rollout.Input
	sites    []*site
	template int
	// bad are the trees that fail wherever they run.
	bad      map[string]bool
	releases int
	joined   int
	events   []string
}

func newFleet(t *testing.T, spec string, waves ...int) *fleet {
	f := &fleet{WithT: NewWithT(t), random: rand.New(rand.NewPCG(1, 1)), bad: map[string]bool{}}
	f.Expect(yaml.UnmarshalStrict([]byte(spec), &f.given)).To(Succeed())
	f.in.Now = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)
	for _, wave := range waves {
		f.join(wave)
	}
	f.release(false)
	return f
}

func (f *fleet) join(wave int) *site {
	f.joined++
	s := &site{Site: rollout.Site{Name: fmt.Sprintf("site-%d", f.joined), Wave: wave, New: true}}
	f.sites = append(f.sites, s)
	return s
}

func (f *fleet) release(bad bool) {
	f.releases++
	name := fmt.Sprintf("v%d", f.releases)
	f.in.Selected, f.bad[name] = &rollout.Revision{Name: name, Tree: name}, bad
}

func (f *fleet) ask(annotation *string) {
	*annotation = rollout.Request(f.status().Target, fmt.Sprint(f.random.Int()))
}

func (f *fleet) status() *rollout.Status { return f.in.Before }

// plan makes one, and stores it as the API server would.
func (f *fleet) plan() rollout.Plan {
	var mistakes []error
	f.in.Spec, mistakes = rollout.Parse(&f.given)
	f.Expect(mistakes).To(BeEmpty())
	f.in.Sites = nil
	for _, s := range f.sites {
		s.Stale = s.Exists && s.template != f.template
		f.in.Sites = append(f.in.Sites, s.Site)
	}
	plan := rollout.Make(f.in)
	for _, event := range rollout.Events(f.in.Before, &plan.Status) {
		f.events = append(f.events, event.Reason)
	}
	f.in.Before = plan.Status.DeepCopy()
	return plan
}

func (f *fleet) carryOut(s *site, order rollout.Order) {
	s.Returning, s.approved = order.Returning, order.Action == rollout.Approve
	if order.Pin != nil && (s.Has == nil || s.Has.Tree != order.Pin.Tree || order.Update && s.Stale) {
		if s.Exists, s.Has, s.Stage = true, order.Pin, rollout.Unknown; order.Update {
			s.template = f.template
		}
	}
}

// work takes a site one step on. A person approves if they are at hand.
func (f *fleet) work(s *site, person bool) {
	switch {
	case !s.Exists:
	case s.Stage == rollout.Unknown && s.runs == s.Has.Tree && s.runsTemplate == s.template:
		s.Stage = rollout.Published
	case s.Stage < rollout.Drafted:
		s.Stage++
	case s.Stage == rollout.Drafted && (s.approved || person):
		s.Stage, s.PublishedAt, s.New = rollout.Published, f.in.Now.Truncate(time.Second), false
		s.runs, s.runsTemplate, s.Health = s.Has.Tree, s.template, rollout.Pending
	case s.Stage == rollout.Published && s.Health == rollout.Pending:
		if s.Health = rollout.Healthy; f.bad[s.runs] {
			s.Health = rollout.Failed
		}
	}
}

// run lets everything happen that needs no person, and no time.
func (f *fleet) run() *rollout.Status {
	for range 10 * (len(f.sites) + 1) {
		for i, order := range f.plan().Orders {
			f.carryOut(f.sites[i], order)
			f.work(f.sites[i], false)
		}
	}
	return f.status()
}

func (f *fleet) after(span time.Duration) *rollout.Status {
	f.in.Now = f.in.Now.Add(span)
	return f.run()
}

func (f *fleet) running() []string {
	trees := make([]string, len(f.sites))
	for i, s := range f.sites {
		trees[i] = s.runs
	}
	return trees
}

func (f *fleet) leave(i int) { f.sites = slices.Delete(f.sites, i, i+1) }
