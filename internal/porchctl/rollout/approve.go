// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lifecycle"
)

// whileDrafting paces the looks at a wave whose drafts are not all finished.
const whileDrafting = 250 * time.Millisecond

// Draft is a finished draft or proposal, with the only content that its approval may publish.
type Draft struct{ Name, Tree string }

// Wave is what a wave has for an approver.
type Wave struct {
	Drafts []Draft
	// Left says, for each site that is neither published nor among the Drafts, what keeps it.
	Left []string
	// Drafting says that more drafts are about to be finished.
	Drafting bool
}

// Awaiting returns what may be approved in a wave now. It fails if the wave may publish nothing, and says why.
func Awaiting(ctx context.Context, c *cluster.Client, set *Set, wave string) (Wave, error) {
	names := make([]string, len(set.Spec.Rollout.Waves))
	for i, w := range set.Spec.Rollout.Waves {
		names[i] = w.Name
	}
	index, status := slices.Index(names, wave), set.Status.Rollout
	switch {
	case index < 0:
		return Wave{}, fmt.Errorf("%s has no wave %q; it has %s", set.Name, wave, strings.Join(names, ", "))
	case status == nil || status.Target == nil || index >= len(status.Waves) || status.Waves[index].Name != wave:
		return Wave{}, errors.New("the rollout has not started")
	}
	var variants configv1alpha1.PackageVariantList
	err := c.Kube.List(ctx, &variants, client.InNamespace(set.Namespace), client.MatchingLabels{
		configv1alpha2.PackageVariantSetLabel: string(set.UID), configv1alpha2.WaveLabel: wave,
	})
	if err != nil {
		return Wave{}, err
	}
	counts, closed := status.Waves[index], whyClosed(set, index)
	found := Wave{Drafting: counts.Phase == configv1alpha2.WaveProgressing && counts.Started == 0 && closed == nil}
	for i := range variants.Items {
		if variant := &variants.Items[i]; variant.Annotations[configv1alpha2.RollingBackAnnotation] != "" {
			found.add(variant, func(string) bool { return true })
		} else if closed == nil {
			found.add(variant, func(tree string) bool {
				// A draft that an earlier target left behind is not the wave's.
				return tree == status.Target.Tree || status.Stable != nil && tree == status.Stable.Tree ||
					variant.Annotations[configv1alpha2.PinnedAnnotation] != ""
			})
		}
	}
	if found.Drafting = found.Drafting || counts.Phase == configv1alpha2.WaveRollingBack &&
		len(found.Drafts)+len(found.Left) == 0; len(found.Drafts)+len(found.Left) > 0 || found.Drafting {
		return found, nil
	}
	return found, closed
}

// whyClosed is nil if the wave may publish more than a rollback.
func whyClosed(set *Set, index int) error {
	status := set.Status.Rollout
	switch wave := status.Waves[index]; {
	case set.Spec.Rollout.Paused:
		return fmt.Errorf("the rollout is paused; run `porchctl rollout resume %s` first", set.Name)
	case wave.Phase == configv1alpha2.WavePending:
		return fmt.Errorf("wave %s has not started: %s", wave.Name, status.WaitingFor)
	case wave.Phase == configv1alpha2.WaveOutsideWindow,
		status.Phase != configv1alpha2.RolloutProgressing && status.Phase != configv1alpha2.RolloutCompleted:
		return fmt.Errorf("wave %s may publish nothing now: %s", wave.Name, status.WaitingFor)
	}
	return nil
}

func (w *Wave) add(variant *configv1alpha1.PackageVariant, wanted func(upstreamTree string) bool) {
	ready := meta.FindStatusCondition(variant.Status.Conditions, configv1alpha1.ConditionReady)
	switch settled := variant.Settled(); {
	case ready == nil || ready.ObservedGeneration != variant.Generation || ready.Reason == configv1alpha1.ReasonPending:
		w.Drafting, w.Left = true, append(w.Left, variant.Name+": it is still being drafted")
	case !wanted(variant.Status.UpstreamTree):
	case settled == nil:
		w.Left = append(w.Left, variant.Name+": "+ready.Message)
	case !settled.Lifecycle.IsPublished():
		w.Drafts = append(w.Drafts, Draft{Name: settled.Name, Tree: settled.Tree})
	}
}

// awaitDrafts is Awaiting, once the drafts that are under way are finished or the client's time is up.
func awaitDrafts(ctx context.Context, c *cluster.Client, name, wave string) (Wave, error) {
	for began := time.Now(); ; {
		set, err := getCurrent(ctx, c, name)
		if err != nil {
			return Wave{}, err
		}
		found, err := Awaiting(ctx, c, set, wave)
		if err != nil || !found.Drafting || !c.Wait || c.Timeout > 0 && time.Since(began) > c.Timeout {
			return found, err
		}
		select {
		case <-ctx.Done():
			return Wave{}, ctx.Err()
		case <-time.After(whileDrafting):
		}
	}
}

// Outcome is what became of one approval.
type Outcome struct {
	Err error
	// AwaitingMerge is why the Git host has not carried it out yet, or empty.
	AwaitingMerge string
}

// Approve proposes and approves drafts as the user. It carries on after a failure, and has an outcome for each.
func Approve(ctx context.Context, c *cluster.Client, drafts []Draft, message string) []Outcome {
	outcomes, lanes := make([]Outcome, len(drafts)), make([]string, len(drafts))
	for i, draft := range drafts {
		lanes[i] = draft.Name
	}
	for i, done := range lifecycle.InLanes(lanes, func(i int) error {
		return retry.RetryOnConflict(cluster.ConflictBackoff, func() (err error) {
			outcomes[i].AwaitingMerge, err = approve(ctx, c, drafts[i], message)
			return err
		})
	}) {
		outcomes[i].Err = <-done
	}
	return outcomes
}

func approve(ctx context.Context, c *cluster.Client, draft Draft, message string) (awaitingMerge string, _ error) {
	rev, err := c.GetSettled(ctx, draft.Name)
	if err == nil && rev.Wanted == porchv1alpha2.LifecycleDraft {
		if err = (lifecycle.Request{}).Propose(ctx, c, rev); err == nil {
			rev, err = c.GetSettled(ctx, draft.Name)
		}
	}
	if err != nil {
		return "", err
	}
	err = lifecycle.Request{Message: message}.Publish(ctx, c, rev, draft.Tree)
	return rev.AwaitingMerge, err
}
