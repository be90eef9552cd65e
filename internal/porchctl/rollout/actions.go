// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package rollout shows and steers the rollouts of PackageVariantSets. Its exported functions print nothing.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	planner "github.com/porch-operator/porch/internal/rollout"
)

// Set has a rollout.
type Set = configv1alpha2.PackageVariantSet

// List returns the sets that have a rollout. One that is new has no status.rollout.
func List(ctx context.Context, c *cluster.Client) ([]Set, error) {
	var list configv1alpha2.PackageVariantSetList
	err := c.Kube.List(ctx, &list, client.InNamespace(c.Namespace))
	return slices.DeleteFunc(list.Items, func(set Set) bool { return set.Spec.Rollout == nil }), err
}

// Get returns a set that has a rollout. If the client waits, its status is about all that was asked of it.
func Get(ctx context.Context, c *cluster.Client, name string) (*Set, error) {
	set, err := read(ctx, c, name)
	if err != nil {
		return nil, err
	}
	return settle(ctx, c, set)
}

func read(ctx context.Context, c *cluster.Client, name string) (*Set, error) {
	set := &Set{}
	if err := c.Kube.Get(ctx, c.Key(name), set); err != nil {
		return nil, err
	}
	return set, checkHasRollout(set)
}

func checkHasRollout(set *Set) error {
	if set.Spec.Rollout == nil {
		return fmt.Errorf("PackageVariantSet %s has no spec.rollout", set.Name)
	}
	return nil
}

func settle(ctx context.Context, c *cluster.Client, set *Set) (*Set, error) {
	if !c.Wait {
		return set, nil
	}
	set, err := c.AwaitSet(ctx, set, unseen)
	if err != nil {
		return nil, err
	}
	return set, checkHasRollout(set)
}

// unseen is empty once the operator has acted on the set as it is.
func unseen(set *Set) string {
	const waiting = "the operator has not acted on it yet"
	status := set.Status.Rollout
	summary := meta.FindStatusCondition(set.Status.Conditions, configv1alpha2.ConditionRolledOut)
	pending := func(key, handled string) bool { return set.Annotations[key] != "" && set.Annotations[key] != handled }
	switch {
	case set.Spec.Rollout == nil:
	case status == nil || summary == nil || summary.ObservedGeneration != set.Generation:
		return waiting
	case status.Phase == configv1alpha2.RolloutBlocked:
	case pending(configv1alpha2.RetryAnnotation, status.HandledRetry),
		pending(configv1alpha2.UndoAnnotation, status.HandledUndo):
		return waiting
	}
	return ""
}

// Pause keeps a rollout from drafting and publishing. Like those below, it returns the set as it is afterwards.
func Pause(ctx context.Context, c *cluster.Client, name string) (*Set, error) {
	return change(ctx, c, name, read, func(set *Set) error {
		set.Spec.Rollout.Paused = true
		return nil
	})
}

// Resume ends a pause.
func Resume(ctx context.Context, c *cluster.Client, name string) (*Set, error) {
	return change(ctx, c, name, read, func(set *Set) error {
		if status := set.Status.Rollout; !set.Spec.Rollout.Paused && status != nil && status.Failure() != nil {
			return fmt.Errorf("%s is not paused: %s has failed. To try it again, run `porchctl rollout retry %[1]s`",
				name, status.Target.Name)
		}
		set.Spec.Rollout.Paused = false
		return nil
	})
}

// Retry tries the revision that failed again, from the first wave.
func Retry(ctx context.Context, c *cluster.Client, name string) (*Set, error) {
	return request(ctx, c, name, configv1alpha2.RetryAnnotation, planner.CheckRetry)
}

// Undo returns the sites to the revision before the target, and keeps the target from being tried again.
func Undo(ctx context.Context, c *cluster.Client, name string) (*Set, error) {
	return request(ctx, c, name, configv1alpha2.UndoAnnotation, planner.CheckUndo)
}

func request(
	ctx context.Context, c *cluster.Client, name, annotation string, check func(*planner.Status) error,
) (*Set, error) {
	return change(ctx, c, name, Get, func(set *Set) error {
		status := set.Status.Rollout
		if status == nil || status.Target == nil {
			return errors.New("the rollout has not started")
		}
		value := planner.Request(status.Target, time.Now().UTC().Format(time.RFC3339Nano))
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, annotation, value)
		return check(status)
	})
}

// change takes no lock, since the status of a busy rollout changes all the time. A request names its target instead.
func change(
	ctx context.Context, c *cluster.Client, name string,
	get func(context.Context, *cluster.Client, string) (*Set, error), edit func(*Set) error,
) (*Set, error) {
	set, err := get(ctx, c, name)
	if err != nil {
		return nil, err
	}
	before := set.DeepCopy()
	if err := edit(set); err != nil {
		return nil, err
	}
	if err := c.Kube.Patch(ctx, set, client.MergeFrom(before), client.FieldOwner("porchctl")); err != nil {
		return nil, err
	}
	return settle(ctx, c, set)
}
