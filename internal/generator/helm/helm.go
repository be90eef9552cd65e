// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package helm says how a package holds Helm charts: the functions' config, the marks on their output, and the
// notes in the Kptfile. Package chart runs a chart, and package fetch downloads one.
package helm

import (
	"slices"

	"github.com/Masterminds/semver/v3"
)

// The functions, by the last part of their image.
const (
	RenderFunction = "render-helm-chart"
	PullFunction   = "pull-helm-chart"
)

// ChartFile makes a folder a chart.
const ChartFile = "Chart.yaml"

// Prefix starts every annotation that is ours, on a resource or in a Kptfile.
const Prefix = "helm.porch.kpt.dev/"

// The marks of a generated resource.
const (
	ChartAnnotation = Prefix + "chart"
	// ReleaseAnnotation is <namespace>/<name>.
	ReleaseAnnotation = Prefix + "release"
)

// Notes are annotations of the Kptfile. These keys are completed by a name.
const (
	// LockNote holds a Lock.
	LockNote = Prefix + "chart."
	// RandomNote holds what a release's unrepeatable functions returned.
	RandomNote = Prefix + "random."
	// ValuesNote holds where a valuesFrom resource is, for when a later function renames it.
	ValuesNote = Prefix + "values."
)

// Pick returns the version that is wanted, or else the newest in that semver range.
// An empty range is any version but a pre-release.
func Pick(wanted string, versions ...string) (string, bool) {
	if wanted == "" {
		wanted = "*"
	}
	if slices.Contains(versions, wanted) {
		return wanted, true
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return "", false
	}
	for _, version := range NewestFirst(versions) {
		if constraint.Check(semver.MustParse(version)) {
			return version, true
		}
	}
	return "", false
}

// NewestFirst sorts versions, and leaves out what is not one.
func NewestFirst(texts []string) []string {
	var versions []*semver.Version
	for _, text := range texts {
		if version, err := semver.NewVersion(text); err == nil {
			versions = append(versions, version)
		}
	}
	slices.SortStableFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	sorted := make([]string, len(versions))
	for i, version := range versions {
		sorted[i] = version.Original()
	}
	return sorted
}

// Newer returns the versions after one, newest first. As for Pick, a pre-release counts only after another.
func Newer(than string, versions []string) []string {
	return slices.DeleteFunc(NewestFirst(versions), func(version string) bool {
		_, later := Pick(">"+than, version)
		return !later
	})
}
