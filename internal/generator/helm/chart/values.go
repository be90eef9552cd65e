// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chart

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

const (
	maxDropped = 200
	// maxNamed bounds the values that one warning lists.
	maxNamed = 5
)

func dotted(path []string) string { return strings.Join(path, ".") }

// defaults returns every value that a chart and its subcharts declare, the null ones too.
func defaults(c *helmchart.Chart) map[string]any {
	all := map[string]any{}
	for _, sub := range c.Dependencies() {
		all[sub.Name()] = defaults(sub)
		for _, dependency := range c.Metadata.Dependencies {
			if dependency.Name == sub.Name() {
				all[cmp.Or(dependency.Alias, dependency.Name)] = all[sub.Name()]
			}
		}
	}
	return loader.MergeMaps(all, c.Values)
}

// absent returns the outermost paths that values has and known lacks. An empty mapping, such as that of
// podAnnotations, is an invitation to add any key.
func absent(values, known map[string]any, at []string) [][]string {
	var paths [][]string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		path := append(slices.Clip(at), key)
		declared, exists := known[key]
		inner, _ := values[key].(map[string]any)
		if !exists {
			paths = append(paths, path)
		} else if declared, _ := declared.(map[string]any); len(declared) > 0 {
			paths = append(paths, absent(inner, declared, path)...)
		}
	}
	return paths
}

// mentions reports whether a template reads a value by its whole path, as it may one that values.yaml leaves out.
func mentions(c *helmchart.Chart, path string) bool {
	for _, file := range c.Templates {
		for _, after := range bytes.Split(file.Data, []byte(".Values."+path))[1:] {
			if len(after) == 0 || bytes.ContainsAny(after[:1], " \t\r\n.)|}") {
				return true
			}
		}
	}
	return slices.ContainsFunc(c.Dependencies(), func(sub *helmchart.Chart) bool {
		inner, own := strings.CutPrefix(path, sub.Name()+".")
		return (own || strings.HasPrefix(path, "global")) && mentions(sub, inner)
	})
}

var valuePath = regexp.MustCompile(`\.Values((?:\.\w+)+)`)

// mentioned returns the values that templates read by their whole path, each as an empty mapping.
func mentioned(c *helmchart.Chart) map[string]any {
	all := map[string]any{}
	for _, sub := range c.Dependencies() {
		all[sub.Name()] = mentioned(sub)
	}
	for _, file := range c.Templates {
		for _, match := range valuePath.FindAllSubmatch(file.Data, -1) {
			at := all
			for key := range strings.SplitSeq(string(match[1][1:]), ".") {
				inner, exists := at[key].(map[string]any)
				if !exists {
					inner = map[string]any{}
					at[key] = inner
				}
				at = inner
			}
		}
	}
	return all
}

func droppedValues(previous, next *helmchart.Chart) []string {
	paths := absent(loader.MergeMaps(mentioned(previous), defaults(previous)), defaults(next), nil)
	dropped := make([]string, len(paths))
	for i, path := range paths {
		dropped[i] = dotted(path)
	}
	return dropped
}

// stillDropped leaves out the values that a chart has again, or still reads.
func stillDropped(dropped []string, c *helmchart.Chart) []string {
	known := defaults(c)
	dropped = slices.DeleteFunc(dropped, func(path string) bool {
		_, declared := valueAt(known, strings.Split(path, "."))
		return declared || mentions(c, path)
	})
	slices.Sort(dropped)
	dropped = slices.Compact(dropped)
	return dropped[:min(len(dropped), maxDropped)]
}

func valueAt(values map[string]any, path []string) (any, bool) {
	value, exists := values[path[0]]
	if len(path) == 1 {
		return value, exists
	}
	inner, _ := value.(map[string]any)
	return valueAt(inner, path[1:])
}

// unknownValue is one that the user sets and the chart does not declare.
type unknownValue struct {
	path []string
	// dropped says that an earlier version had it.
	dropped bool
}

func unknownValues(c *helmchart.Chart, values map[string]any, dropped []string) []unknownValue {
	var unknown []unknownValue
	for _, path := range absent(values, defaults(c), nil) {
		name := dotted(path)
		value := unknownValue{path: path, dropped: slices.Contains(dropped, name)}
		// Helm itself reads tags and conditions, and hands globals on.
		helms := path[0] == "global" || path[0] == "tags" || isCondition(c, name)
		if value.dropped || !helms && !mentions(c, name) {
			unknown = append(unknown, value)
		}
	}
	return unknown
}

func isCondition(c *helmchart.Chart, path string) bool {
	return slices.ContainsFunc(c.Metadata.Dependencies, func(dependency *helmchart.Dependency) bool {
		return strings.Contains(","+strings.ReplaceAll(dependency.Condition, ",", ".,")+".", ","+path+".")
	})
}

func without(values map[string]any, path []string) map[string]any {
	rest := maps.Clone(values)
	if inner, ok := values[path[0]].(map[string]any); ok && len(path) > 1 {
		rest[path[0]] = without(inner, path[1:])
	} else {
		delete(rest, path[0])
	}
	return rest
}

// describeValue names what is set at a path or below it.
func describeValue(values map[string]any, path []string) string {
	names := leaves(values, path)
	if len(names) > maxNamed {
		names = append(names[:maxNamed], "...")
	}
	return strings.Join(names, ", ")
}

func leaves(values map[string]any, path []string) []string {
	value, _ := valueAt(values, path)
	inner, _ := value.(map[string]any)
	if len(inner) == 0 {
		return []string{dotted(path)}
	}
	var names []string
	for _, key := range slices.Sorted(maps.Keys(inner)) {
		names = append(names, leaves(values, append(slices.Clip(path), key))...)
	}
	return names
}
