// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	keyHelmCharts = "helmCharts"
	keyChartArgs  = "chartArgs"
	keyVersion    = "version"

	chartConfigFile = "helm-chart.yaml"
	valuesFile      = "values.yaml"
	maxReleaseName  = 53
)

// importedConfig gets the chart's own names set as nodes, so that they stay text.
const importedConfig = `apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHelmChart
metadata:
  name: helm-chart
  annotations:
    config.kubernetes.io/local-config: "true"
helmCharts:
- chartArgs: {}
  templateOptions:
    releaseName: app
    namespace: default
    includeCRDs: true
    skipTests: true
    values:
      valuesFiles:
      - values.yaml
`

var notInReleaseName = regexp.MustCompile(`[^a-z0-9]+`)

// ImportChart returns a package that holds a chart, a values file, and the pipeline that renders them.
func ImportChart(name string, chart helm.Pulled) (content.Files, error) {
	dir := path.Join(helm.DefaultChartHome, name)
	files := graft(content.Files{
		krmignoreName:   {Data: []byte(helm.DefaultChartHome + "/\n/" + valuesFile + "\n")},
		valuesFile:      {Data: fmt.Appendf(nil, "# Values that differ from the chart's own, which are in %s/values.yaml.\n\n", dir)},
		chartConfigFile: {Data: []byte(importedConfig)},
	}, dir, chart.Files)

	step := yamldoc.Map(keyImage, function.DefaultImagePrefix+"/"+helm.RenderFunction+":v0.2", "configPath", chartConfigFile)
	kptfile := yamldoc.Set(yamldoc.Map(keyAPIVersion, kptfileAPIVersion, keyKind, KptfileName), localMetadata(name), keyMetadata)
	kptfile = setAnnotation(kptfile, helm.LockKey(dir), chart.Lock.Note())
	kptfile = yamldoc.Set(kptfile, yamldoc.Map("description", "The Helm chart "+name), keyInfo)
	kptfile = yamldoc.Set(kptfile, yamldoc.List(step), keyPipeline, keyMutators)

	release := notInReleaseName.ReplaceAllString(strings.ToLower(name), "-")
	release = strings.Trim(release[:min(len(release), maxReleaseName)], "-")
	return files, errors.Join(
		createFile(files, KptfileName, kptfile),
		createFile(files, contextFile, packageContext(keyName, "example")),
		editStored(files, chartConfigFile, func(n *yaml.Node) *yaml.Node {
			return editItems(n, func(entry *yaml.Node) *yaml.Node {
				entry = yamldoc.Set(entry, yamldoc.Map(keyName, name, keyVersion, chart.Lock.Version, "repo", chart.Lock.Repo), keyChartArgs)
				return yamldoc.Set(entry, yamldoc.String(release), "templateOptions", "releaseName")
			}, keyHelmCharts)
		}),
	)
}

// VendoredChart is a chart of a package that can move to another version.
type VendoredChart struct {
	helm.Release
	// Lock has the config's repo, even for a chart that was added by hand.
	Lock helm.Lock
	// Source is empty if the package does not have the chart yet.
	Source helm.Source
}

// FindChart returns the chart of that name in the root's pipeline, or the only one.
func FindChart(files content.Files, name string) (VendoredChart, error) {
	notes, charts := notesOf(kptfileNode(files, rootDir)), map[string]VendoredChart{}
	var all []string
	for _, r := range releasesOf(files, rootDir) {
		if all = append(all, r.Chart.Name); name != "" && r.Chart.Name != name {
			continue
		}
		chart := VendoredChart{Release: r, Lock: helm.ParseLock(notes[helm.LockKey(r.Dir())])}
		chart.Lock.Repo = cmp.Or(r.Chart.Repo, charts[r.Dir()].Lock.Repo, chart.Lock.Repo)
		chart.Source, _ = r.Find(files)
		charts[r.Dir()] = chart
	}
	dirs := slices.Sorted(maps.Keys(charts))
	names := strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ", ")
	switch {
	case len(all) == 0:
		return VendoredChart{}, fmt.Errorf("the package's pipeline has no %s step with a chart", helm.RenderFunction)
	case len(dirs) == 0:
		return VendoredChart{}, fmt.Errorf("the package has no chart %q, only %s", name, names)
	case len(dirs) > 1:
		return VendoredChart{}, fmt.Errorf("the package has several charts (%s); name one in helm.chart", strings.Join(dirs, ", "))
	case charts[dirs[0]].Lock.Repo == "":
		return VendoredChart{}, fmt.Errorf("the package does not say where %s came from; give its repo in the config of %s", dirs[0], helm.RenderFunction)
	}
	return charts[dirs[0]], nil
}

// ReplaceChart returns the package with another version of a chart, in its folder, its lock and its configs.
// Edits to the old chart's files are lost, which is reported as a conflict.
func ReplaceChart(files content.Files, old VendoredChart, chart helm.Pulled) (content.Files, []Conflict, error) {
	replaced, err := vendor(files, rootDir, old.Dir(), chart.Files)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range old.Archives(files) {
		delete(replaced, name)
	}
	// The configs are about to pin the version itself.
	chart.Lock.Requested = ""
	pin := func(args *yaml.Node) *yaml.Node {
		if yamldoc.Text(args, keyName) != old.Chart.Name {
			return args
		}
		return yamldoc.Set(args, yamldoc.String(chart.Lock.Version), keyVersion)
	}
	for _, step := range helmSteps(kptfileNode(files, rootDir)) {
		if name := yamldoc.Text(step, "configPath"); name != "" {
			err = cmp.Or(err, editStored(replaced, path.Clean(name), func(n *yaml.Node) *yaml.Node {
				return editItems(editField(n, pin, "data"), func(entry *yaml.Node) *yaml.Node { return editField(entry, pin, keyChartArgs) }, keyHelmCharts)
			}))
		}
	}
	err = cmp.Or(err, editStored(replaced, KptfileName, func(n *yaml.Node) *yaml.Node {
		return editItems(setAnnotation(n, helm.LockKey(old.Dir()), chart.Lock.Note()), func(step *yaml.Node) *yaml.Node {
			if !isHelmFunction(yamldoc.Text(step, keyImage)) {
				return step
			}
			return editField(step, pin, "configMap")
		}, keyPipeline, keyMutators)
	}))
	var conflicts []Conflict
	if old.Lock.Edited(old.Source.Files) {
		values := versions[string]{base: old.Lock.Version, local: old.Lock.Version + " with local edits", upstream: chart.Lock.Version}
		conflicts = append(conflicts, newConflict(old.Dir(), "", "", values, false))
	}
	return replaced, conflicts, err
}

func helmSteps(kptfile *yaml.Node) []*yaml.Node {
	return slices.DeleteFunc(slices.Clone(yamldoc.Items(yamldoc.Get(kptfile, keyPipeline, keyMutators))), func(step *yaml.Node) bool {
		return !isHelmFunction(yamldoc.Text(step, keyImage))
	})
}

// releasesOf returns what the Helm steps of the package in dir name. A broken config is left for the render to report.
func releasesOf(files content.Files, dir string) []helm.Release {
	var all []helm.Release
	for _, step := range helmSteps(kptfileNode(files, dir)) {
		config := configMap(yamldoc.Map(), yamldoc.Get(step, "configMap"))
		if name := yamldoc.Text(step, "configPath"); name != "" {
			if file, err := new(yamldoc.Parser).Parse(name, files[path.Join(dir, name)].Data); err == nil && len(file.Documents) == 1 {
				config = file.Documents[0].Node
			}
		}
		releases, _ := helm.ParseConfig(config)
		all = append(all, releases...)
	}
	return all
}

// editStored is editFile for a file that is yet to be parsed.
func editStored(files content.Files, name string, edit func(*yaml.Node) *yaml.Node) error {
	file, err := new(yamldoc.Parser).Parse(name, files[name].Data)
	if err != nil {
		return err
	}
	return editFile(files, name, file, edit)
}

func editField(n *yaml.Node, edit func(*yaml.Node) *yaml.Node, at ...string) *yaml.Node {
	return yamldoc.Set(n, edit(yamldoc.Get(n, at...)), at...)
}

// editItems edits each element of a list, if there is one.
func editItems(n *yaml.Node, edit func(*yaml.Node) *yaml.Node, at ...string) *yaml.Node {
	return editField(n, func(list *yaml.Node) *yaml.Node {
		if !yamldoc.IsList(list) {
			return list
		}
		items := make([]*yaml.Node, len(list.Content))
		for i, item := range list.Content {
			items[i] = edit(item)
		}
		return yamldoc.WithContent(list, items)
	}, at...)
}
