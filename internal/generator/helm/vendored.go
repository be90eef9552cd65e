// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	keyHelmCharts   = "helmCharts"
	keyChartArgs    = "chartArgs"
	keyOptions      = "templateOptions"
	keyVersion      = "version"
	keyDigest       = "digest"
	keyStoreSecrets = "storeGeneratedSecrets"

	chartConfigFile = "helm-chart.yaml"
	maxReleaseName  = 53
)

// VendoredChart is a chart of a package that can move to another version.
type VendoredChart struct {
	Release
	// Lock has the config's repo, even for a chart that was added by hand.
	Lock Lock
	// Source is empty if the package does not have the chart yet.
	Source Source
}

// FindChart returns the chart of that name in the root's pipeline, or the only one.
func FindChart(files content.Files, name string) (VendoredChart, error) {
	notes, charts := Terms.Annotations(krm.KptfileNode(files, krm.Root)), map[string]VendoredChart{}
	var all []string
	for _, r := range releasesOf(files) {
		if all = append(all, r.Chart.Name); name != "" && r.Chart.Name != name {
			continue
		}
		chart := VendoredChart{Release: r, Lock: ParseLock(notes[LockKey(r.Dir())])}
		chart.Lock.Repo = cmp.Or(r.Chart.Repo, charts[r.Dir()].Lock.Repo, chart.Lock.Repo)
		chart.Source, _ = r.Find(files)
		charts[r.Dir()] = chart
	}
	dirs := slices.Sorted(maps.Keys(charts))
	names := strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ", ")
	switch {
	case len(all) == 0:
		return VendoredChart{}, fmt.Errorf("the package's pipeline has no %s step with a chart", RenderFunction)
	case len(dirs) == 0:
		return VendoredChart{}, fmt.Errorf("the package has no chart %q, only %s", name, names)
	case len(dirs) > 1:
		return VendoredChart{}, fmt.Errorf("the package has several charts (%s); name one in helm.chart",
			strings.Join(dirs, ", "))
	case charts[dirs[0]].Lock.Repo == "":
		return VendoredChart{}, fmt.Errorf("the package does not say where %s came from; give its repo in the config "+
			"of %s", dirs[0], RenderFunction)
	}
	return charts[dirs[0]], nil
}

// PulledCharts returns the charts of the root's pipeline that FindChart would.
func PulledCharts(files content.Files) (charts []VendoredChart) {
	seen := map[string]bool{}
	for _, r := range releasesOf(files) {
		if chart, err := FindChart(files, r.Chart.Name); err == nil && !seen[chart.Dir()] {
			seen[chart.Dir()], charts = true, append(charts, chart)
		}
	}
	return charts
}

// ReplaceChart returns the package with another version of a chart, in its folder, its lock and its configs.
// Edits to the old chart's files are lost, which is a finding.
func ReplaceChart(files content.Files, old VendoredChart, chart Pulled) (content.Files, []finding.Finding, error) {
	replaced, err := Terms.Vendor(files, krm.Root, old.Dir(), chart.Files)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range old.Archives(files) {
		delete(replaced, name)
	}
	// The configs are about to pin the version itself.
	chart.Lock.Requested = ""
	pin := func(args *yaml.Node) *yaml.Node {
		if yamldoc.Text(args, krm.KeyName) != old.Chart.Name {
			return args
		}
		if yamldoc.Text(args, keyDigest) != "" {
			args = yamldoc.Set(args, yamldoc.String(chart.Lock.Digest), keyDigest)
		}
		return yamldoc.Set(args, yamldoc.String(chart.Lock.Version), keyVersion)
	}
	for _, step := range Terms.Steps(krm.KptfileNode(files, krm.Root)) {
		if name := yamldoc.Text(step, krm.KeyConfigPath); name != "" {
			err = cmp.Or(err, krm.EditStored(replaced, path.Clean(name), func(n *yaml.Node) *yaml.Node {
				pinEntry := func(entry *yaml.Node) *yaml.Node { return yamldoc.Edit(entry, pin, keyChartArgs) }
				return yamldoc.EditItems(yamldoc.Edit(n, pin, "data"), pinEntry, keyHelmCharts)
			}))
		}
	}
	err = cmp.Or(err, krm.EditStored(replaced, krm.KptfileName, func(n *yaml.Node) *yaml.Node {
		n = krm.SetAnnotation(n, LockKey(old.Dir()), chart.Lock.Note())
		n = yamldoc.Set(n, nil, krm.KeyMetadata, krm.KeyAnnotations, Terms.OutputNote())
		return yamldoc.EditItems(n, func(step *yaml.Node) *yaml.Node {
			if !Terms.Runs(yamldoc.Text(step, krm.KeyImage)) {
				return step
			}
			return yamldoc.Edit(step, pin, krm.KeyConfigMap)
		}, krm.KeyPipeline, krm.KeyMutators)
	}))
	return replaced, old.Lock.LostEdits(old.Dir(), old.Source.Files, chart.Lock), err
}

// releasesOf returns what the root's Helm steps name. A broken config is left for the render to report.
func releasesOf(files content.Files) []Release {
	var all []Release
	for _, config := range Terms.Configs(files, krm.Root) {
		releases, _ := ParseConfig(config)
		all = append(all, releases...)
	}
	return all
}
