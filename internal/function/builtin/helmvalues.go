// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/helm/chart"
	"github.com/porch-operator/porch/internal/yamldoc"
)

var (
	// valuesFields are where a resource may have its values, in the order that they are tried.
	valuesFields = []string{"data.[values.yaml]", "stringData.[values.yaml]", "data", "stringData", "spec", "values"}
	// notText matches what helm --set does not take for a string.
	notText = regexp.MustCompile(`^(true|false|null|0|-?[1-9][0-9]{0,17})$`)
)

// helmValues returns the layers that go on top of a chart's values, lowest first.
func (in *invocation) helmValues(values helm.Values) ([]chart.Values, error) {
	var layers []chart.Values
	for _, name := range values.Files {
		file, exists := in.pkg.Files[name]
		if !exists || file.Mode == content.Symlink {
			return nil, fmt.Errorf("values file %s is not a file of the package", name)
		}
		layers = append(layers, chart.Values{Origin: name, File: name, YAML: []byte(content.Text(file.Data))})
	}
	if values.HasInline() {
		text, err := yamldoc.Encode(&values.Inline)
		if err != nil {
			return nil, err
		}
		inline := chart.Values{Origin: "valuesInline", File: resource{in.config}.path(), YAML: []byte(text)}
		switch values.Merge {
		case helm.Replace:
			layers = []chart.Values{inline}
		case helm.Merge:
			layers = slices.Insert(layers, 0, inline)
		default:
			layers = append(layers, inline)
		}
	}
	for _, from := range values.From {
		text, err := in.valuesFrom(from)
		if err != nil {
			return nil, fmt.Errorf("valuesFrom %s: %w", from.Reference, err)
		}
		layer := chart.Values{Origin: "valuesFrom " + from.String(), YAML: []byte(text)}
		if item, err := in.referenced(from.Reference); err == nil {
			layer.File = item.path()
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// valuesFrom returns the text of a values file.
func (in *invocation) valuesFrom(from helm.ValuesFrom) (string, error) {
	item, err := in.referenced(from.Reference)
	if errors.Is(err, errNoResource) && from.Optional {
		return "", nil
	} else if err != nil {
		return "", err
	}
	fields := valuesFields
	if from.FieldPath != "" {
		fields = []string{from.FieldPath}
	}
	for _, field := range fields {
		segments := splitFieldPath(field)
		found := lookupPath(item.node, segments, false)
		switch {
		case len(found) == 0:
			continue
		case len(found) > 1:
			return "", fmt.Errorf("fieldPath %s matches %d fields", field, len(found))
		case item.kind() == kindSecret && segments[0] == yaml.DataField:
			return "", errors.New("a Secret's data is encoded; put the values in stringData")
		}
		isText := item.kind() == kindConfigMap || item.kind() == kindSecret
		return valuesText(found[0], from.TargetPath, isText)
	}
	if from.Optional || from.FieldPath == "" && item.kind() == kindConfigMap {
		return "", nil
	}
	return "", fmt.Errorf("%s has no field %s; name the one with the values in fieldPath", item,
		strings.Join(fields, " or "))
}

// valuesText makes a values file of a field. Where all fields are text, as in a ConfigMap, they are read as by helm
// --set.
func valuesText(field *yaml.Node, target string, isText bool) (string, error) {
	switch {
	case target == "" && yamldoc.IsNull(field):
		return "", nil
	case target == "" && field.Kind == yaml.ScalarNode:
		return field.Value, nil
	case isText && field.Kind == yaml.ScalarNode:
		field = typedAsSet(field.Value)
	case isText:
		entries := yamldoc.Map()
		for key, value := range yamldoc.Fields(field) {
			entries = yamldoc.Set(entries, typedAsSet(yamldoc.Text(value)), splitFieldPath(key.Value)...)
		}
		field = entries
	}
	if target != "" {
		field = yamldoc.Set(nil, field, splitFieldPath(target)...)
	}
	return yamldoc.Encode(field)
}

func typedAsSet(text string) *yaml.Node {
	if notText.MatchString(text) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yamldoc.TagOf(text), Value: text}
	}
	return yamldoc.String(text)
}

var errNoResource = errors.New("the package has no such resource, or .krmignore or the step's selectors hide it")

// referenced finds a resource by its name, or else where the last render found it: a later function may have renamed
// it.
func (in *invocation) referenced(ref helm.Reference) (resource, error) {
	is := func(want, got string) bool { return want == "" || want == got }
	candidates := slices.DeleteFunc(slices.Clone(in.items), func(item resource) bool {
		return !is(ref.APIVersion, item.apiVersion()) || !is(ref.Kind, item.kind()) ||
			item.annotation(helm.ChartAnnotation) != "" ||
			ref.Kind == "" && (item.kind() == "Kptfile" || item.kind() == helm.ConfigKind)
	})
	place := func(item resource) string {
		if file := item.file(); file != nil {
			return fmt.Sprintf("%s#%d", file.Path, file.Index)
		}
		return "?"
	}
	key := helm.ValuesNote + strings.Join(slices.DeleteFunc([]string{ref.Kind, ref.Namespace, ref.Name},
		func(part string) bool { return part == "" }), ".")
	matches := slices.DeleteFunc(slices.Clone(candidates), func(item resource) bool {
		return item.name() != ref.Name || !is(ref.Namespace, item.namespace())
	})
	if len(matches) == 0 {
		matches = slices.DeleteFunc(candidates, func(item resource) bool { return place(item) != in.pkg.Notes[key] })
	}
	switch len(matches) {
	case 0:
		return resource{}, errNoResource
	case 1:
		in.notes[key] = place(matches[0])
		return matches[0], nil
	}
	return resource{}, fmt.Errorf("it matches both %s and %s; give its kind or namespace", matches[0], matches[1])
}
