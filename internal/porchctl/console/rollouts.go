// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/rollout"
	planner "github.com/porch-operator/porch/internal/rollout"
)

type rolloutCard struct {
	*rollout.Set
	Title string
	// State is empty until the operator has seen the set.
	State *configv1alpha2.RolloutStatus
	// Target names the revision that is rolled out.
	Target            string
	Waves             []waveCard
	MaySteer          bool
	CanUndo, CanRetry bool
}

type waveCard struct {
	configv1alpha2.WaveStatus
	Link link
}

func (s *server) rolloutsOf(v *visit, sets []*rollout.Set) (cards []*rolloutCard) {
	for _, set := range sets {
		if set.Spec.Rollout == nil {
			continue
		}
		card := &rolloutCard{
			Set: set, Title: set.Name, State: cmp.Or(set.Status.Rollout, &configv1alpha2.RolloutStatus{}),
			MaySteer: s.access.may(v.ctx, set.Namespace, toSteer),
		}
		if v.Several {
			card.Title = set.Namespace + "/" + set.Name
		}
		if target := card.State.Target; target != nil {
			card.Target = target.Name
			card.CanUndo, card.CanRetry = planner.CheckUndo(card.State) == nil, planner.CheckRetry(card.State) == nil
		}
		for _, wave := range card.State.Waves {
			sites := link("/fleet").With(scopeParam, set.Namespace).With("wave", wave.Name)
			card.Waves = append(card.Waves, waveCard{wave, sites})
		}
		cards = append(cards, card)
	}
	return cards
}

var steering = map[string]struct {
	do   func(context.Context, *cluster.Client, string) (*rollout.Set, error)
	done string
}{
	"pause":  {rollout.Pause, "Paused the rollout of %s."},
	"resume": {rollout.Resume, "Resumed the rollout of %s."},
	"retry":  {rollout.Retry, "The rollout of %s starts again."},
	"undo":   {rollout.Undo, "The rollout of %s is being undone."},
}

func (s *server) steer(v *visit) (outcome, error) {
	name, asked := v.PathValue("name"), v.PostFormValue("verb")
	step, known := steering[asked]
	if !known {
		return outcome{}, invalid("A rollout can be paused, resumed, retried or undone.")
	}
	if asked == "undo" || asked == "retry" {
		set, err := rollout.Get(v.ctx, v.client, name)
		if err != nil {
			return outcome{}, err
		}
		if now := set.Status.Rollout.Target; now == nil || now.Tree != v.PostFormValue("target") {
			return outcome{}, changedSince("The rollout has gone on to another revision.")
		}
	}
	_, err := step.do(v.ctx, v.client, name)
	return outcome{Text: fmt.Sprintf(step.done, name)}, err
}

// waveDrafts names, for each draft that a manual wave waits for, its rollout and wave.
type waveDrafts map[string]string

func awaitedIn(ctx context.Context, c *cluster.Client) (waveDrafts, error) {
	sets, err := rollout.List(ctx, c)
	awaited := waveDrafts{}
	for i := range sets {
		set := &sets[i]
		for _, wave := range cmp.Or(set.Status.Rollout, &configv1alpha2.RolloutStatus{}).Waves {
			automatic := slices.ContainsFunc(set.Spec.Rollout.Waves, func(w configv1alpha2.Wave) bool {
				return w.Name == wave.Name && w.Approval == configv1alpha2.ApprovalAutomatic
			})
			if automatic || wave.AwaitingApproval == 0 {
				continue
			}
			// A wave that may publish nothing now has no drafts to offer, and the fleet's page says why.
			found, _ := rollout.Awaiting(ctx, c, set, wave.Name)
			for _, one := range found.Drafts {
				awaited[set.Namespace+"/"+one.Name] = "wave " + wave.Name + " of the rollout " + set.Name
			}
		}
	}
	return awaited, cmp.Or(err, ctx.Err())
}
