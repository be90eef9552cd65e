// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"context"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	whenVariable  = "resources"
	whenCostLimit = 1_000_000
)

var whenEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable(whenVariable, cel.ListType(cel.DynType)),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Sets(), ext.Lists(), ext.TwoVarComprehensions(),
	)
})

func compileWhen(expression string) (cel.Program, error) {
	env, err := whenEnvironment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	if !ast.OutputType().IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("the expression must give a bool, not %s", ast.OutputType())
	}
	return env.Program(ast, cel.CostLimit(whenCostLimit), cel.InterruptCheckFrequency(100))
}

func evaluateWhen(ctx context.Context, program cel.Program, items []*yaml.RNode) (bool, error) {
	resources := make([]any, len(items))
	for i, item := range items {
		resources[i] = celValue(item.YNode())
	}
	value, _, err := program.ContextEval(ctx, map[string]any{whenVariable: resources})
	if err != nil {
		return false, err
	}
	run, ok := value.Value().(bool)
	if !ok {
		return false, fmt.Errorf("the expression must give a bool, not %s", value.Type().TypeName())
	}
	return run, nil
}

// celValue converts n as Kubernetes would: keys and timestamps are text.
func celValue(n *yaml.Node) any {
	switch n.ShortTag() {
	case yaml.NodeTagNull, yaml.NodeTagBool, yaml.NodeTagInt, yaml.NodeTagFloat:
		var value any
		if n.Decode(&value) == nil {
			return value
		}
	}
	switch n.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for key, value := range yamldoc.Fields(n) {
			fields[key.Value] = celValue(value)
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = celValue(item)
		}
		return items
	default:
		return n.Value
	}
}
