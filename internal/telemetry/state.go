// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package telemetry

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-base/metrics/legacyregistry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store/git"
	"github.com/porch-operator/porch/internal/version"
)

const collectTimeout = 10 * time.Second

// byReason is the label that has the reason of a condition.
const byReason = "reason"

var (
	repositoriesDesc = prometheus.NewDesc("porch_repositories",
		"Repositories of this shard, by the reason of Ready. Only its leader reports them.", []string{byReason}, nil)
	registeredDesc = prometheus.NewDesc("porch_registered_repositories",
		"Repositories of all shards. Only leaders report them.", nil, nil)
	revisionsDesc = prometheus.NewDesc("porch_package_revisions",
		"v1alpha2 PackageRevisions of this shard, by lifecycle and the reason of Ready. Only its leader reports them.",
		[]string{"lifecycle", byReason}, nil)
)

// ReportState adds the metrics that are read at each scrape. A process calls it once, before it serves them.
func ReportState(cache *git.Cache, locator *lookup.Locator, elected <-chan struct{}) {
	factory.NewGauge(prometheus.GaugeOpts{
		Name: "porch_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	gauge("porch_git_cache_remotes", "Remotes in the Git cache.", func() int64 { return int64(cache.Usage().Remotes) })
	gauge("porch_git_cache_disk_bytes", "Size of the Git cache on disk.", func() int64 {
		return cache.Usage().DiskBytes
	})
	gauge("porch_git_cache_memory_bytes", "Size of the Git objects in memory.", func() int64 {
		return cache.Usage().MemoryBytes
	})
	metrics.Registry.MustRegister(inventory{locator: locator, elected: elected})
	metrics.Registry = withAPIRequests{metrics.Registry}
}

// ReportCertificate adds the expiry of the serving certificate.
func ReportCertificate(expiry func() time.Time) {
	gauge("porch_certificate_expiry_timestamp_seconds", "When the serving certificate runs out.", func() int64 {
		return expiry().Unix()
	})
}

func gauge(name, help string, read func() int64) {
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
}

// inventory counts objects on the leader alone, so that a sum over pods counts each once.
type inventory struct {
	locator *lookup.Locator
	elected <-chan struct{}
}

func (inventory) Describe(descs chan<- *prometheus.Desc) {
	descs <- repositoriesDesc
	descs <- registeredDesc
	descs <- revisionsDesc
}

func (v inventory) Collect(out chan<- prometheus.Metric) {
	select {
	case <-v.elected:
	default:
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), collectTimeout)
	defer cancel()
	if err := v.collect(ctx, out); err != nil {
		out <- prometheus.NewInvalidMetric(repositoriesDesc, err)
	}
}

func (v inventory) collect(ctx context.Context, out chan<- prometheus.Metric) error {
	var all configv1alpha1.RepositoryList
	if err := v.locator.Cache.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	type state struct {
		lifecycle porchv1alpha2.Lifecycle
		reason    string
	}
	repositories := map[string]int{configv1alpha1.ReasonReady: 0}
	revisions := map[state]int{{porchv1alpha2.LifecyclePublished, porchv1alpha2.ReasonReady}: 0}
	for i := range all.Items {
		repository := &all.Items[i]
		if !v.locator.Owns(repository) {
			continue
		}
		repositories[readyReason(repository.Status.Conditions)]++
		objects, err := v.locator.Revisions(ctx, repository.Namespace, lookup.ByRepository, repository.Name)
		if err != nil {
			return err
		}
		for i := range objects {
			object := &objects[i]
			revisions[state{
				cmp.Or(object.Status.Lifecycle, object.Spec.Lifecycle), readyReason(object.Status.Conditions),
			}]++
		}
	}
	out <- prometheus.MustNewConstMetric(registeredDesc, prometheus.GaugeValue, float64(len(all.Items)))
	for reason, count := range repositories {
		out <- prometheus.MustNewConstMetric(repositoriesDesc, prometheus.GaugeValue, float64(count), reason)
	}
	for s, count := range revisions {
		out <- prometheus.MustNewConstMetric(revisionsDesc, prometheus.GaugeValue, float64(count),
			string(s.lifecycle), s.reason)
	}
	return nil
}

func readyReason(conditions []metav1.Condition) string {
	if ready := meta.FindStatusCondition(conditions, porchv1alpha2.ConditionReady); ready != nil {
		return ready.Reason
	}
	return porchv1alpha2.ReasonPending
}

// withAPIRequests adds the aggregated server's request metrics, which k8s.io/apiserver keeps in a registry of its own.
type withAPIRequests struct {
	metrics.RegistererGatherer
}

func (r withAPIRequests) Gather() ([]*dto.MetricFamily, error) {
	ours, err := r.RegistererGatherer.Gather()
	theirs, theirErr := legacyregistry.DefaultGatherer.Gather()
	theirs = slices.DeleteFunc(theirs, func(family *dto.MetricFamily) bool {
		return family.GetName() != "apiserver_request_total" && family.GetName() != "apiserver_request_duration_seconds"
	})
	return append(ours, theirs...), errors.Join(err, theirErr)
}
