// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

const (
	// NoWave is the wave of a site that none selects.
	NoWave         = -1
	defaultTimeout = 15 * time.Minute
)

// Spec is a set's rollout, checked and with its defaults.
type Spec struct {
	Waves    []Wave
	timeout  time.Duration
	rollback bool
	paused   bool
}

// Wave is one of a Spec.
type Wave struct {
	Name      string
	Automatic bool

	selector    labels.Selector
	goal        configv1alpha2.WaitFor
	soak        time.Duration
	maxParallel *intstr.IntOrString
	// window is nil if the wave may always publish.
	window *window
}

// Parse reports the mistakes that the CRD's schema cannot.
func Parse(given *configv1alpha2.Rollout) (Spec, []error) {
	spec := Spec{
		timeout: defaultTimeout, rollback: given.OnFailure == configv1alpha2.OnFailureRollback, paused: given.Paused,
	}
	var mistakes []error
	check := func(field string, err error) {
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("spec.rollout.%s: %w", field, err))
		}
	}
	if given.Timeout != nil {
		if spec.timeout = given.Timeout.Duration; spec.timeout <= 0 {
			check("timeout", errors.New("it must be longer than 0s"))
		}
	}
	for i, w := range given.Waves {
		wave := Wave{
			Name: w.Name, Automatic: w.Approval == configv1alpha2.ApprovalAutomatic, maxParallel: w.MaxParallel,
			goal: cmp.Or(w.WaitFor, configv1alpha2.WaitForHealthy), soak: cmp.Or(w.Soak, &metav1.Duration{}).Duration,
		}
		var err error
		wave.selector, err = metav1.LabelSelectorAsSelector(cmp.Or(w.RepositorySelector, &metav1.LabelSelector{}))
		check(fmt.Sprintf("waves[%d].repositorySelector", i), err)
		if err == nil && wave.selector.Empty() && i < len(given.Waves)-1 {
			check(fmt.Sprintf("waves[%d]", i), errors.New("it selects all the rest, and so must be the last"))
		}
		if w.Window != nil {
			wave.window, err = parseWindow(*w.Window)
			check(fmt.Sprintf("waves[%d].window", i), err)
		}
		spec.Waves = append(spec.Waves, wave)
	}
	return spec, mistakes
}

// WaveOf returns the first wave that selects a Repository with these labels, or NoWave.
func (s Spec) WaveOf(repository labels.Set) int {
	for i := range s.Waves {
		if s.Waves[i].selector.Matches(repository) {
			return i
		}
	}
	return NoWave
}

// limit is how many of the wave's sites may be under way.
func (w *Wave) limit(sites int) int {
	limit, err := intstr.GetScaledValueFromIntOrPercent(w.maxParallel, sites, false)
	if err != nil {
		return sites
	}
	return max(limit, 1)
}
