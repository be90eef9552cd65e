// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package telemetry holds the operator's Prometheus metrics and OpenTelemetry traces.
package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"

	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/porch-operator/porch/internal/version"
)

const namespaceKey = attribute.Key("k8s.namespace.name")

// StartTracing exports spans if the OTEL_* variables ask for that. The function that it returns sends the last ones.
func StartTracing(ctx context.Context) (flush func(context.Context) error, err error) {
	exporter, err := newExporter(ctx)
	if exporter == nil || err != nil {
		return func(context.Context) error { return nil }, err
	}
	self, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "porch-controllers"),
			attribute.String("service.version", version.String())),
		resource.WithHost(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(self))
	otel.SetTracerProvider(provider)
	otel.SetTextMapPropagator(propagation.TraceContext{})
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		log.Log.Info("Cannot export traces", "error", err.Error())
	}))
	return provider.Shutdown, nil
}

// newExporter returns nil if tracing is off. The exporters read the other variables themselves.
func newExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	otlp := func(setting string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+setting), os.Getenv("OTEL_EXPORTER_OTLP_"+setting))
	}
	switch kind := os.Getenv("OTEL_TRACES_EXPORTER"); {
	case kind == "none", kind == "" && otlp("ENDPOINT") == "",
		strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"):
		return nil, nil
	case kind != "" && kind != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; use otlp or none", kind)
	}
	switch protocol := otlp("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; use http/protobuf or grpc", protocol)
	}
}

func tracer() trace.Tracer { return otel.Tracer("github.com/porch-operator/porch") }

func end(span trace.Span, err error, options ...trace.SpanEndOption) {
	if err != nil {
		span.SetStatus(codes.Error, strings.ToValidUTF8(err.Error(), "?"))
	}
	span.End(options...)
}

// Reconciler gives each reconcile of a kind its own trace, and puts the trace's ID in its log lines.
func Reconciler(kind string, inner reconcile.Reconciler) reconcile.Reconciler {
	return reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		ctx, span := tracer().Start(ctx, "reconcile "+kind,
			trace.WithAttributes(namespaceKey.String(req.Namespace), attribute.String("porch.name", req.Name)))
		if span.IsRecording() {
			ctx = log.IntoContext(ctx, log.FromContext(ctx, "traceID", span.SpanContext().TraceID().String()))
		}
		result, err := inner.Reconcile(ctx, req)
		end(span, err)
		return result, err
	})
}

// Transport adds the requests that are made within a span to its trace. Watches and lease renewals are in none.
func Transport(inner http.RoundTripper) http.RoundTripper {
	return otelhttp.NewTransport(inner, otelhttp.WithFilter(func(request *http.Request) bool {
		return trace.SpanFromContext(request.Context()).IsRecording()
	}))
}

// Webhooks gives each admission request a span.
type Webhooks struct {
	webhook.Server
}

// Register implements webhook.Server.
func (w Webhooks) Register(path string, hook http.Handler) {
	name := otelhttp.WithSpanNameFormatter(func(string, *http.Request) string { return "admit " + path })
	w.Server.Register(path, otelhttp.NewHandler(hook, path, name))
}
