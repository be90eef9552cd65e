// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

const configAPIVersion = "fn.kpt.dev/v1alpha1"

func (in *invocation) hasConfig() bool {
	return in.config != nil && len(in.config.Content) > 0
}

func (in *invocation) hasConfigMap() bool {
	config := resource{in.config}
	return config.apiVersion() == "v1" && config.kind() == kindConfigMap
}

// decodeConfig reads a config of one of the kinds into typed, or the data of a ConfigMap into data.
// The first kind is the current one. A nil data means that the function takes no ConfigMap.
func (in *invocation) decodeConfig(typed, data any, kinds ...string) error {
	want := fmt.Sprintf("%s of %s", kinds[0], configAPIVersion)
	if data != nil {
		want = "ConfigMap or " + want
	}
	config := resource{in.config}
	switch {
	case !in.hasConfig():
		return fmt.Errorf("the function has no config: it takes one of kind %s", want)
	case data != nil && in.hasConfigMap():
		return in.decodeData(data)
	case config.apiVersion() == configAPIVersion && slices.Contains(kinds, config.kind()):
		return in.decode(in.config, typed)
	default:
		return fmt.Errorf("the config must be of kind %s, not %s of %s", want, config.kind(), config.apiVersion())
	}
}

// decodeData reads the config's data, if it has any. Any kind with data will do for a ConfigMap.
func (in *invocation) decodeData(into any) error {
	data := yamldoc.Get(in.config, "data")
	if data == nil && in.hasConfig() && !in.hasConfigMap() {
		return fmt.Errorf("the config must be of kind ConfigMap, not %s", resource{in.config}.kind())
	}
	if yamldoc.IsNull(data) {
		return nil
	}
	return in.decode(data, into)
}

func (in *invocation) decode(node *yaml.Node, into any) error {
	if err := node.Decode(into); err != nil {
		return fmt.Errorf("reading the config, %s: %w", resource{in.config}, err)
	}
	return nil
}

// sortedKeys makes the order of added keys, and of messages, the same in every run.
func sortedKeys[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}
