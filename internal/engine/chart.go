// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/helm/fetch"
	"github.com/porch-operator/porch/internal/store"
)

// Chart is a Helm chart in a chart repository or an OCI registry. Version may be a range.
type Chart struct {
	Repo, Name, Version, Secret string
	// Digest is that of the archive which the user trusts, if they name one.
	Digest string
	// StoreSecrets lets an imported chart put the passwords that it generates into Git.
	StoreSecrets bool
}

// ChartOrigins are Origins that can also reach charts.
type ChartOrigins interface {
	// ChartCredentials reads the chart's Secret, or else the one that the package was imported with.
	ChartCredentials(ctx context.Context, chart Chart) (store.Credentials, error)
}

func (w *work) importChart(ctx context.Context, chart Chart) (origin, error) {
	pulled, err := w.pull(ctx, chart, helm.VendoredChart{})
	if err != nil {
		return origin{}, err
	}
	files, err := helm.ImportChart(chart.Name, pulled,
		helm.ImportOptions{ImagePrefix: function.DefaultImagePrefix, StoreSecrets: chart.StoreSecrets})
	return origin{files: files, chart: fmt.Sprintf("chart %s %s", chart.Name, pulled.Lock.Version)}, invalid(err)
}

func (w *work) upgradeChart(ctx context.Context, files content.Files, chart Chart) (change, error) {
	old, err := helm.FindChart(files, chart.Name)
	if err != nil {
		return change{}, refuse(Invalid, "copyFrom.helm: %w", err)
	}
	chart.Repo, chart.Name = old.Lock.Repo, old.Chart.Name
	pulled, err := w.pull(ctx, chart, old)
	if err != nil {
		return change{}, err
	}
	files, lost, err := helm.ReplaceChart(files, old, pulled)
	subject := fmt.Sprintf("Upgrade %s to chart %s %s", w.req.Package, chart.Name, pulled.Lock.Version)
	upgraded := newChange(subject, files)
	upgraded.findings = lost
	return upgraded, invalid(err)
}

func (w *work) pull(ctx context.Context, chart Chart, old helm.VendoredChart) (helm.Pulled, error) {
	request, err := w.engine.chartRequest(ctx, w.req.Origins, chart)
	if err != nil {
		return helm.Pulled{}, err
	}
	request.Previous, request.Dropped = old.Source, old.Lock.Dropped
	return w.engine.options.Charts.Pull(ctx, request)
}

func (e *Engine) chartRequest(ctx context.Context, from Origins, chart Chart) (fetch.Request, error) {
	origins, ok := from.(ChartOrigins)
	if !ok || e.options.Charts == nil {
		return fetch.Request{}, refuse(Invalid, "a Helm chart cannot be a source here")
	}
	credentials, err := origins.ChartCredentials(ctx, chart)
	if err != nil {
		return fetch.Request{}, fmt.Errorf("chart %s: %w", chart.Name, err)
	}
	return fetch.Request{
		Repo: chart.Repo, Name: chart.Name, Version: chart.Version, Digest: chart.Digest, Credentials: credentials,
	}, nil
}

// ChartVersions is a chart of a package, and the later versions that its repository has, or why that is not known.
type ChartVersions struct {
	Chart
	Newer []string
	Err   error
}

// NewerCharts asks the repository of each chart that a package has pulled.
func (e *Engine) NewerCharts(ctx context.Context, files content.Files, origins Origins) (all []ChartVersions) {
	for _, vendored := range helm.PulledCharts(files) {
		chart := Chart{Repo: vendored.Lock.Repo, Name: vendored.Chart.Name}
		chart.Version = cmp.Or(vendored.Lock.Version, vendored.Chart.Version)
		request, err := e.chartRequest(ctx, origins, chart)
		var versions []string
		if err == nil {
			versions, err = e.options.Charts.Versions(ctx, request)
		}
		chart.Repo = store.RedactURL(chart.Repo)
		all = append(all, ChartVersions{chart, helm.Newer(chart.Version, versions), err})
	}
	return all
}
