// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package telemetry

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/porch-operator/porch/internal/store/git"
)

// No label takes a name, a URL or anything else that users choose: those go on spans.
const (
	operationLabel = "operation"
	outcomeLabel   = "outcome"
)

var (
	factory = promauto.With(metrics.Registry)
	// secondsBuckets reach from 5 ms to about 5 minutes.
	secondsBuckets = prometheus.ExponentialBuckets(0.005, 2.5, 13)

	syncSeconds = factory.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "porch_sync_duration_seconds",
		Help:    "Time of a Repository's full sync, from the fetch to the last object discovered.",
		Buckets: secondsBuckets,
	}, []string{outcomeLabel})
	renderSeconds = factory.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "porch_render_duration_seconds",
		Help:    "Time to run all pipelines of a package.",
		Buckets: secondsBuckets,
	}, []string{outcomeLabel})
	gitSeconds = factory.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "porch_git_duration_seconds",
		Help:    "Time of one fetch, push or clone.",
		Buckets: secondsBuckets,
	}, []string{operationLabel, outcomeLabel})
	batchSize = factory.NewHistogram(prometheus.HistogramOpts{
		Name:    "porch_git_push_batch_size",
		Help:    "Changes that went in one push.",
		Buckets: prometheus.ExponentialBuckets(1, 2, 9),
	})
	conflicts = factory.NewCounter(prometheus.CounterOpts{
		Name: "porch_git_push_conflicts_total",
		Help: "Pushes that lost a race with another writer.",
	})
)

// Sync times a full sync, until the function that it returns is called.
func Sync(ctx context.Context) (context.Context, func(error)) { return timed(ctx, "sync", syncSeconds) }

// Render times a render, until the function that it returns is called.
func Render(ctx context.Context) (context.Context, func(error)) {
	return timed(ctx, "render", renderSeconds)
}

func timed(ctx context.Context, name string, seconds *prometheus.HistogramVec) (context.Context, func(error)) {
	began := time.Now()
	ctx, span := tracer().Start(ctx, name)
	return ctx, func(err error) {
		outcome := git.OutcomeSuccess
		if err != nil {
			outcome = git.OutcomeError
		}
		seconds.WithLabelValues(string(outcome)).Observe(time.Since(began).Seconds())
		end(span, err)
	}
}

// Git records an exchange with a Git server. A push shows in the trace of each change that it carried.
func Git(e git.Exchange) {
	gitSeconds.WithLabelValues(string(e.Operation), string(e.Outcome)).Observe(e.Duration.Seconds())
	attributes := []attribute.KeyValue{
		namespaceKey.String(e.Namespace), attribute.String("vcs.repository.url.full", e.URL),
	}
	if e.Operation == git.OperationPush {
		batchSize.Observe(float64(len(e.Callers)))
		attributes = append(attributes, attribute.Int("porch.batch_size", len(e.Callers)))
	}
	if e.Outcome == git.OutcomeConflict {
		conflicts.Inc()
	}
	callers := e.Callers
	if len(callers) == 0 {
		callers = []context.Context{context.Background()}
	}
	for _, ctx := range callers {
		_, span := tracer().Start(ctx, "git "+string(e.Operation),
			trace.WithSpanKind(trace.SpanKindClient), trace.WithTimestamp(e.Began), trace.WithAttributes(attributes...))
		end(span, e.Err, trace.WithTimestamp(e.Began.Add(e.Duration)))
	}
}
