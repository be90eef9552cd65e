// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// ValuesFile holds the values of an imported chart.
const ValuesFile = "values.yaml"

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

// ImportOptions describe the package that a chart becomes.
type ImportOptions struct {
	// ImagePrefix is where its pipeline says that the function is.
	ImagePrefix string
	// StoreSecrets sets templateOptions.storeGeneratedSecrets.
	StoreSecrets bool
}

// ImportChart returns a package that holds a chart, a values file, and the pipeline that renders them.
func ImportChart(name string, chart Pulled, o ImportOptions) (content.Files, error) {
	dir := path.Join(DefaultChartHome, name)
	files := krm.Graft(content.Files{
		krm.IgnoreFile: {Data: []byte(DefaultChartHome + "/\n/" + ValuesFile + "\n")},
		ValuesFile: {
			Data: fmt.Appendf(nil, "# Values that differ from the chart's own, which are in %s/values.yaml.\n\n", dir),
		},
		chartConfigFile: {Data: []byte(importedConfig)},
	}, dir, chart.Files)

	step := yamldoc.Map(krm.KeyImage, o.ImagePrefix+"/"+RenderFunction+":v0.2", krm.KeyConfigPath, chartConfigFile)
	kptfile := krm.NewKptfile(name)
	kptfile = krm.SetAnnotation(kptfile, LockKey(dir), chart.Lock.Note())
	kptfile = yamldoc.Set(kptfile, yamldoc.Map("description", "The Helm chart "+name), krm.KeyInfo)
	kptfile = yamldoc.Set(kptfile, yamldoc.List(step, krm.KustomizationStep(o.ImagePrefix)), krm.KeyPipeline,
		krm.KeyMutators)

	release := notInReleaseName.ReplaceAllString(strings.ToLower(name), "-")
	release = strings.Trim(release[:min(len(release), maxReleaseName)], "-")
	return files, errors.Join(
		krm.CreateFile(files, krm.KptfileName, kptfile),
		krm.CreateFile(files, krm.ContextFile, krm.PackageContext(krm.KeyName, "example")),
		krm.EditStored(files, chartConfigFile, func(n *yaml.Node) *yaml.Node {
			return yamldoc.EditItems(n, func(entry *yaml.Node) *yaml.Node {
				args := yamldoc.Map(krm.KeyName, name, keyVersion, chart.Lock.Version, "repo", chart.Lock.Repo)
				entry = yamldoc.Set(entry, args, keyChartArgs)
				if o.StoreSecrets {
					yes := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagBool, Value: krm.Enabled}
					entry = yamldoc.Set(entry, yes, keyOptions, keyStoreSecrets)
				}
				return yamldoc.Set(entry, yamldoc.String(release), keyOptions, "releaseName")
			}, keyHelmCharts)
		}),
	)
}
