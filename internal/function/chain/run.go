// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/resourcelist"
	"github.com/porch-operator/porch/internal/function/rules"
	"github.com/porch-operator/porch/internal/subprocess/turns"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Run implements function.Runtime. Anything but a builtin needs function.WithTenant.
func (c *Chain) Run(ctx context.Context, call function.Call) (function.Output, error) {
	plan, err := c.options.Rules.Plan(ctx, function.StepImage(call.Image, call.Tag, c.options.DefaultImagePrefix))
	if err != nil {
		return function.Output{}, err
	}
	output, err := c.builtin(ctx, plan, call)
	if !errors.Is(err, function.ErrUnknownImage) {
		return output, err
	}
	output, err = c.runExternal(ctx, plan, call, err)
	if output.Image == "" {
		output.Image = plan.Image.String()
	}
	if err != nil && !errors.Is(err, function.ErrUnknownImage) {
		err = fmt.Errorf("func eval %q failed: %w", output.Image, err)
	}
	return output, err
}

func (c *Chain) runExternal(
	ctx context.Context, plan rules.Plan, call function.Call, declined error,
) (function.Output, error) {
	tenant := function.Tenant(ctx)
	if tenant == "" {
		return function.Output{}, fmt.Errorf("%w, and this render is for no namespace", declined)
	}
	input, err := resourcelist.List{Items: withoutLastRender(call.Items), Config: call.Config}.Encode()
	if err != nil {
		return function.Output{}, err
	}
	resume := turns.Yield(ctx)
	response, err := c.external(ctx, plan, evaluator.Request{Tenant: tenant, ResourceList: input}, declined)
	err = cmp.Or(err, resume())
	output := function.Output{Image: response.Image, Stderr: string(response.Log), ExitCode: response.ExitCode}
	if err != nil {
		return output, err
	}
	list, err := resourcelist.Decode(response.ResourceList)
	output.Items, output.Results = list.Items, list.Results
	switch {
	case output.ExitCode != 0:
		return output, resourcelist.Failure(output.ExitCode, output.Results, output.Stderr)
	case err != nil:
		return output, fmt.Errorf("the output is not a KRM ResourceList: %w", err)
	case list.Items == nil && len(call.Items) > 0 && !call.Validator:
		// Taken at its word, a function that forgot to print would delete the package.
		return output, errors.New("the output is not a KRM ResourceList: it has no items")
	}
	return output, nil
}

// withoutLastRender hides the root Kptfile's record of the last render, which this one is about to replace.
// It holds the function's own results and stderr, so with it no input would ever be the same twice.
func withoutLastRender(items []*yaml.RNode) []*yaml.RNode {
	const internal, status, conditions = "internal.config.kubernetes.io/", "status", "conditions"
	root := slices.IndexFunc(items, func(item *yaml.RNode) bool {
		annotations := yamldoc.Get(item.YNode(), "metadata", "annotations")
		return yamldoc.Text(annotations, internal+"path") == "Kptfile" &&
			yamldoc.Text(annotations, internal+"package-path") == "/"
	})
	if root < 0 {
		return items
	}
	kptfile := items[root].YNode()
	others := slices.DeleteFunc(slices.Clone(yamldoc.Items(yamldoc.Get(kptfile, status, conditions))),
		func(condition *yaml.Node) bool {
			return yamldoc.Text(condition, "type") == "Rendered"
		})
	rest := yamldoc.Set(yamldoc.Get(kptfile, status), yamldoc.NilIfEmpty(yamldoc.List(others...)), conditions)
	items = slices.Clone(items)
	items[root] = yaml.NewRNode(yamldoc.Set(kptfile, yamldoc.NilIfEmpty(yamldoc.Set(rest, nil, "renderStatus")),
		status))
	return items
}
