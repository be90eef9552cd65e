// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chart

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

const (
	schemaFile = "values.schema.json"
	// chartRoot is where a schema's relative references lead. It is no place on any disk.
	chartRoot     = "file:///"
	maxViolations = 10
)

// validate checks values against the schemas of a chart and its subcharts.
func (r *release) validate(c *helmchart.Chart, values map[string]any) error {
	violations, err := r.violations(c, values, nil)
	if err != nil || len(violations) == 0 {
		return err
	}
	slices.Sort(violations)
	if violations = slices.Compact(violations); len(violations) > maxViolations {
		violations = append(violations[:maxViolations], fmt.Sprintf("and %d more", len(violations)-maxViolations))
	}
	return fmt.Errorf("the values break %s: %s", schemaFile, strings.Join(violations, "; "))
}

func (r *release) violations(c *helmchart.Chart, values map[string]any, at []string) ([]string, error) {
	var all []string
	if c.Schema != nil {
		schema, err := schemaLoader{chart: c, release: r}.compile()
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", c.ChartFullPath(), schemaFile, err)
		}
		if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
			all = describeViolation(failure, at)
		}
	}
	for _, sub := range c.Dependencies() {
		if own, ok := values[sub.Name()].(map[string]any); ok {
			more, err := r.violations(sub, own, append(slices.Clip(at), sub.Name()))
			if err != nil {
				return nil, err
			}
			all = append(all, more...)
		}
	}
	return all, nil
}

func describeViolation(failure *jsonschema.ValidationError, at []string) []string {
	if len(failure.Causes) == 0 {
		problem := failure.ErrorKind.LocalizedString(message.NewPrinter(language.English))
		return []string{strings.TrimPrefix(dotted(slices.Concat(at, failure.InstanceLocation))+": "+problem, ": ")}
	}
	var all []string
	for _, cause := range failure.Causes {
		all = append(all, describeViolation(cause, at)...)
	}
	return all
}

// schemaLoader follows references to the files of one chart, and nowhere else.
type schemaLoader struct {
	chart   *helmchart.Chart
	release *release
}

func (l schemaLoader) compile() (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(l)
	return compiler.Compile(chartRoot + schemaFile)
}

func (l schemaLoader) Load(url string) (any, error) {
	name, inChart := strings.CutPrefix(url, chartRoot)
	if !inChart {
		l.skip(url)
		return true, nil
	}
	for _, file := range l.chart.Raw {
		if file.Name == name {
			schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(file.Data))
			root, _ := schema.(map[string]any)
			id, _ := root["$id"].(string)
			l.dropRemoteReferences(schema, strings.TrimSuffix(id, "#"))
			return schema, err
		}
	}
	return nil, fmt.Errorf("the chart has no file %q", name)
}

// dropRemoteReferences removes the references into a remote document, whose stand-in would lack the part that they
// name.
func (l schemaLoader) dropRemoteReferences(schema any, self string) {
	switch schema := schema.(type) {
	case []any:
		for _, item := range schema {
			l.dropRemoteReferences(item, self)
		}
	case map[string]any:
		reference, _ := schema["$ref"].(string)
		if url, part, _ := strings.Cut(reference, "#"); strings.HasPrefix(url, "http") &&
			strings.Contains(url, "://") && part != "" && url != self {
			l.skip(url)
			delete(schema, "$ref")
		}
		for _, value := range schema {
			l.dropRemoteReferences(value, self)
		}
	}
}

func (l schemaLoader) skip(url string) {
	warning := fmt.Sprintf("%s/%s refers to %s, and a render has no network, so the values that it covers are "+
		"not checked", l.chart.ChartFullPath(), schemaFile, url)
	if at, found := slices.BinarySearch(l.release.warnings, warning); !found {
		l.release.warnings = slices.Insert(l.release.warnings, at, warning)
	}
}
