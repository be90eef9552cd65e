// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package telemetry

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/rollout"
)

var (
	rolloutsDesc = prometheus.NewDesc("porch_rollouts",
		"PackageVariantSets that have a rollout, by its phase. Only the leader reports them.", []string{"phase"}, nil)
	milestones = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "porch_rollout_events_total",
		Help: "Starts, completions, failures and rollbacks of rollouts, by the reason of their event.",
	}, []string{byReason})
)

// Rollout counts a milestone.
func Rollout(reason string) { milestones.WithLabelValues(reason).Inc() }

// ReportRollouts adds the sets' phases. The process that reconciles sets calls it once.
func ReportRollouts(cache client.Reader, elected <-chan struct{}) {
	// A counter that first appears at 1 shows no increase.
	for _, reason := range rollout.Reasons {
		milestones.WithLabelValues(reason)
	}
	metrics.Registry.MustRegister(rollouts{cache: cache, elected: elected})
}

type rollouts struct {
	cache   client.Reader
	elected <-chan struct{}
}

func (rollouts) Describe(descs chan<- *prometheus.Desc) { descs <- rolloutsDesc }

func (r rollouts) Collect(out chan<- prometheus.Metric) {
	select {
	case <-r.elected:
	default:
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), collectTimeout)
	defer cancel()
	var sets configv1alpha2.PackageVariantSetList
	if err := r.cache.List(ctx, &sets, client.UnsafeDisableDeepCopy); err != nil {
		out <- prometheus.NewInvalidMetric(rolloutsDesc, err)
		return
	}
	phases := map[configv1alpha2.RolloutPhase]int{configv1alpha2.RolloutCompleted: 0}
	for i := range sets.Items {
		if status := sets.Items[i].Status.Rollout; status != nil {
			phases[status.Phase]++
		}
	}
	for phase, count := range phases {
		out <- prometheus.MustNewConstMetric(rolloutsDesc, prometheus.GaugeValue, float64(count), string(phase))
	}
}
