// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"errors"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function/script"
)

func runStarlark(ctx context.Context, in *invocation) error {
	var config struct {
		Source string `yaml:"source"`
	}
	if err := in.decodeConfig(&config, &config, "StarlarkRun"); err != nil {
		return err
	}
	if strings.TrimSpace(config.Source) == "" {
		return errors.New("the config must give the script as its source")
	}
	program := script.Script{Name: resource{in.config}.name(), Source: config.Source, Config: in.config}
	items := make([]*yaml.Node, len(in.items))
	for i, item := range in.items {
		items[i] = item.node
	}

	outcome, err := program.Run(ctx, in.pool, items)
	in.stderr = outcome.Printed
	if err != nil {
		return interruptedError{err}
	}
	if outcome.Failure != "" {
		return errors.New(outcome.Failure)
	}
	in.items = make([]resource, len(outcome.Items))
	for i, node := range outcome.Items {
		in.items[i] = resource{node}
	}
	return nil
}
