// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Generator is Helm as rendering and merging know it.
type Generator struct{}

// Terms are Helm's.
var Terms = generator.Terms{
	Function: RenderFunction, Helpers: []string{PullFunction}, ConfigKind: ConfigKind,
	Prefix: Prefix, Mark: ChartAnnotation, Source: "the chart", Settings: "the chart's values",
}

func (Generator) Terms() generator.Terms { return Terms }

// Origin is the release.
func (Generator) Origin(resource *yaml.Node) generator.Origin {
	release := krm.AnnotationOf(resource, ReleaseAnnotation)
	namespace, _, _ := strings.Cut(release, "/")
	name := fmt.Sprintf("chart %s (release %s)", krm.AnnotationOf(resource, ChartAnnotation), release)
	return generator.Origin{Name: name, Namespace: namespace}
}

func (Generator) Lifetime(note string) generator.Lifetime {
	switch {
	case strings.HasPrefix(note, LockNote):
		return generator.Lasting
	case strings.HasPrefix(note, RandomNote):
		return generator.Private
	}
	return generator.PerRender
}

// Input is the charts and the values.
func (Generator) Input(config *yaml.Node, _ content.Files) generator.Input {
	releases, _ := ParseConfig(config)
	input := generator.Input{
		Reads: func(name string) bool {
			return slices.ContainsFunc(releases, func(r Release) bool { return r.reads(name) })
		},
		HoldsValues: func(id krm.ID) bool {
			return slices.ContainsFunc(releases, func(r Release) bool { return r.takesValuesFrom(id) })
		},
	}
	for _, r := range releases {
		input.Values = append(input.Values, r.Options.Values.Files...)
		input.Versioned = append(input.Versioned, path.Join(r.Dir(), ChartFile))
	}
	return input
}

func (r Release) reads(name string) bool {
	isArchive := strings.HasPrefix(name, r.Dir()+"-") && path.Ext(name) == archiveSuffix
	return isArchive || krm.Within(r.Dir(), name) || slices.Contains(r.Options.Values.Files, name)
}

// takesValuesFrom allows for a function that has added to the resource's name.
func (r Release) takesValuesFrom(id krm.ID) bool {
	return id.Kind != krm.KptfileName && slices.ContainsFunc(r.Options.Values.From, func(from ValuesFrom) bool {
		return (from.Kind == "" || from.Kind == id.Kind) && strings.Contains(id.Name, from.Name)
	})
}

func (Generator) ElementIDs(field string) []func(*yaml.Node) string {
	type ids = []func(*yaml.Node) string
	switch field {
	case "valuesFiles", "apiVersions":
		return ids{func(n *yaml.Node) string { return yamldoc.Text(n) }}
	case "valuesFrom":
		return ids{krm.ByFields(krm.KeyKind, krm.KeyName, "fieldPath")}
	case keyHelmCharts:
		chart := func(n *yaml.Node) string { return yamldoc.Text(n, keyChartArgs, krm.KeyName) }
		release := krm.ByFields("releaseName", krm.KeyNamespace)
		return ids{chart, func(n *yaml.Node) string { return chart(n) + "," + release(yamldoc.Get(n, keyOptions)) }}
	}
	return nil
}
