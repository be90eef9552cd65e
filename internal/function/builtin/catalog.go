// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/kustomize"
)

const (
	legacyPrefix = "gcr.io/kpt-fn"
	tagLatest    = "latest"
	tagUnstable  = "unstable"
)

// release is one behaviour of a function, and the versions that have it, oldest first.
type release struct {
	run      builtin
	versions []string
}

func as(run builtin, versions ...string) release { return release{run: run, versions: versions} }

// catalog lists each function's releases, oldest first.
var catalog = map[string][]release{
	"apply-patches":           {as(applyPatches, "v0.1.0")},
	"apply-replacements":      {as(applyReplacementsLeniently, "v0.1.1"), as(applyReplacements, "v0.1.5")},
	"apply-setters":           {as(applySetters, "v0.2.0", "v0.2.1", "v0.2.2")},
	"create-setters":          {as(createSetters, "v0.1.0")},
	"ensure-name-substring":   {as(ensureNameSubstring, "v0.1.1")},
	krm.KustomizationFunction: {as(generateKustomization, "v0.1.0")},
	"no-op":                   {as(func(context.Context, *invocation) error { return nil })},
	kustomize.Function:        {as(renderKustomize, "v0.1.0")},
	"search-replace":          {as(searchReplace, "v0.2.0", "v0.2.1")},
	"set-annotations":         {as(setAnnotations, "v0.1.4", "v0.1.5")},
	"set-image":               {as(setImage, "v0.1.1", "v0.1.2")},
	"set-labels":              {as(setCommonLabels, "v0.1.5"), as(setLabels, "v0.2.0", "v0.2.1", "v0.2.2")},
	"set-namespace":           {as(setEveryNamespace, "v0.4.1", "v0.4.2"), as(setNamespace, "v0.4.5")},
	"starlark":                {as(runStarlark, "v0.4.3", "v0.5.0", "v0.5.1", "v0.5.2", "v0.5.3", "v0.5.4", "v0.5.5")},
	"upsert-resource":         {as(upsertResource, "v0.2.0", "v0.2.1")},
	"validate-schema":         {as(validateSchema, "v0.1.0")},
}

// unversioned lists the functions that answer to any tag or digest.
var unversioned = map[string]builtin{helm.RenderFunction: renderHelmCharts, helm.PullFunction: pullHelmCharts}

// resolve returns the full reference of a step's image, even with an error, and the builtin for it.
func (r *runtime) resolve(image, tag string) (string, builtin, error) {
	ref := function.StepImage(image, tag, r.prefix)
	prefix, name := path.Split(ref.Name)
	releases := catalog[name]
	inCatalog := slices.Contains([]string{r.prefix + "/", function.DefaultImagePrefix + "/", legacyPrefix + "/"},
		prefix)
	if run := unversioned[name]; run != nil && inCatalog {
		return ref.String(), run, nil
	}
	if releases == nil || !inCatalog {
		return ref.String(), nil, fmt.Errorf("%w: %s is not a builtin function", function.ErrUnknownImage, ref)
	}
	if ref.Digest != "" {
		return ref.String(), nil, unknownVersion(ref, "a builtin has no digest", releases)
	}
	if run := byTag(releases, ref.Tag); run != nil {
		return ref.String(), run, nil
	}
	constraint := ref.Constraint()
	if constraint == nil {
		return ref.String(), nil, unknownVersion(ref, "this version is not built in", releases)
	}
	version, run := newest(releases, func(v string) bool { return constraint.Check(semver.MustParse(v)) })
	if run == nil {
		reason := fmt.Sprintf("no tag could be found matching the version constraint %q", tag)
		return ref.String(), nil, unknownVersion(ref, reason, releases)
	}
	ref.Tag = version
	return ref.String(), run, nil
}

func byTag(releases []release, tag string) builtin {
	if tag == tagLatest || tag == tagUnstable {
		return releases[len(releases)-1].run
	}
	_, run := newest(releases, func(version string) bool {
		return tag == version || tag == strings.TrimSuffix(version, path.Ext(version))
	})
	return run
}

func newest(releases []release, matches func(version string) bool) (string, builtin) {
	for _, candidate := range slices.Backward(releases) {
		for _, version := range slices.Backward(candidate.versions) {
			if matches(version) {
				return version, candidate.run
			}
		}
	}
	return "", nil
}

func unknownVersion(ref function.Image, reason string, releases []release) error {
	var tags []string
	for _, known := range releases {
		tags = append(tags, known.versions...)
	}
	tags = append(tags, tagLatest)
	return fmt.Errorf("%w: %s: %s; use one of %s", function.ErrUnknownImage, ref, reason, strings.Join(tags, ", "))
}
