// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chain

import (
	"context"
	"errors"
	"fmt"
	"path"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/resourcelist"
	"github.com/porch-operator/porch/internal/function/rules"
	"github.com/porch-operator/porch/internal/generator/helm"
)

// Evaluate implements evaluator.Evaluator.
func (c *Chain) Evaluate(ctx context.Context, request evaluator.Request) (evaluator.Response, error) {
	if request.Tenant != "" && len(validation.IsDNS1123Label(request.Tenant)) > 0 {
		return evaluator.Response{}, fmt.Errorf("%w: the tenant %q is not the name of a namespace",
			evaluator.ErrBadRequest, request.Tenant)
	}
	ctx = function.WithTenant(ctx, request.Tenant)
	plan, err := c.options.Rules.Plan(ctx, request.Image)
	if err != nil {
		return evaluator.Response{}, err
	}
	err = fmt.Errorf("%w: %s", function.ErrUnknownImage, plan.Image)
	if request.ExecPath != "" && c.standsIn(request.ExecPath) {
		plan.Start, plan.BinaryPath, request.SkipBuiltins = rules.AtBinary, request.ExecPath, false
	}
	// The Helm builtins work on a package's files, which a request does not carry.
	if name := path.Base(plan.Image.Name); !request.SkipBuiltins && name != helm.RenderFunction &&
		name != helm.PullFunction {
		var response evaluator.Response
		if response, err = c.evaluateBuiltin(ctx, plan, request.ResourceList); !errors.Is(err,
			function.ErrUnknownImage) {
			return response, err
		}
	}
	return c.external(ctx, plan, request, err)
}

func (c *Chain) evaluateBuiltin(ctx context.Context, plan rules.Plan, input []byte) (evaluator.Response, error) {
	// Input that cannot be read matters only if the image is a builtin, which a call without items finds out.
	list, inputErr := resourcelist.Decode(input)
	call := function.Call{Image: plan.Image.String(), Items: list.Items, Config: list.Config}
	if plan.Image.Constraint() != nil {
		call.Image, call.Tag = plan.Image.Name, plan.Image.Tag
	}
	output, err := c.builtin(ctx, plan, call)
	if inputErr != nil && !errors.Is(err, function.ErrUnknownImage) {
		return evaluator.Response{}, fmt.Errorf("%w: the input is not a ResourceList: %w",
			evaluator.ErrBadRequest, inputErr)
	}
	response := evaluator.Response{Image: output.Image, Log: []byte(output.Stderr), ExitCode: output.ExitCode}
	if err == nil {
		response.ResourceList, err = resourcelist.List{
			Items: output.Items, Config: list.Config, Results: output.Results,
		}.Encode()
	}
	return response, err
}
