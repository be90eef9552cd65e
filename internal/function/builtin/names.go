// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	modePrepend = "prepend"
	modeAppend  = "append"
)

// fixedNames are the kinds whose name has a meaning of its own.
var fixedNames = []groupKind{crdKind, apiServiceKind, namespaceKind, kptfileKind}

type substringConfig struct {
	Substring string      `yaml:"substring"`
	EditMode  string      `yaml:"editMode"`
	Fields    []fieldSpec `yaml:"additionalNameFields"`
}

func readSubstringConfig(in *invocation) (substringConfig, error) {
	var config substringConfig
	var data map[string]string
	if err := in.decodeConfig(&config, &data, "EnsureNameSubstring"); err != nil {
		return config, err
	}
	if in.hasConfigMap() {
		if len(data) != 1 {
			return config, errors.New("the ConfigMap must have exactly one key, prepend or append")
		}
		config.EditMode = sortedKeys(data)[0]
		config.Substring = data[config.EditMode]
	}
	config.EditMode = cmp.Or(config.EditMode, modePrepend)
	if config.EditMode != modePrepend && config.EditMode != modeAppend {
		return config, fmt.Errorf("the edit mode must be prepend or append, not %q", config.EditMode)
	}
	if config.Substring == "" {
		return config, errors.New("the config must give a substring")
	}
	return config, nil
}

func ensureNameSubstring(_ context.Context, in *invocation) error {
	config, err := readSubstringConfig(in)
	if err != nil {
		return err
	}
	specs := append([]fieldSpec{{Path: "metadata/name"}}, config.Fields...)
	moves := map[identity]identity{}
	for _, item := range in.items {
		// Porch and functions find the package context by its name.
		if slices.Contains(fixedNames, item.groupKind()) || item.name() == packageContextName {
			continue
		}
		before := item.identity()
		fields, err := findFields(item, specs)
		if err != nil {
			return err
		}
		for _, name := range fields {
			if name.value.Kind != yaml.ScalarNode {
				return fmt.Errorf("%s: %s must be a string", item, name.path)
			}
			if err := in.growth.add(len(config.Substring)); err != nil {
				return err
			}
			config.ensureIn(name.value)
		}
		if after := item.identity(); after != before {
			moves[before] = after
		}
	}
	followMoves(in.items, moves)
	return followRenames(in.items, moves)
}

func (c substringConfig) ensureIn(node *yaml.Node) {
	switch name := yamldoc.Text(node); {
	case strings.Contains(name, c.Substring):
	case c.EditMode == modeAppend:
		yamldoc.SetString(node, name+c.Substring)
	default:
		yamldoc.SetString(node, c.Substring+name)
	}
}
