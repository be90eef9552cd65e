// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package chain runs a function in the first runtime that knows its image: a builtin, a configured binary, a pod.
package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/binary"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/rules"
)

// Pods is the pod runtime.
type Pods interface {
	Resolve(ctx context.Context, tenant string, image function.Image, tuning rules.Pod) (evaluator.Resolved, error)
}

// Options configure a Chain. A runtime that is nil is left out.
type Options struct {
	Builtins function.Runtime
	Binaries *binary.Directory
	// Runner and PodEvaluator are other servers, which are asked in this order before Pods.
	Runner, PodEvaluator evaluator.Evaluator
	Pods                 Pods

	DefaultImagePrefix string
	Rules              rules.Source
	Allowed            rules.AllowList
	// Timeout is that of a function whose rule has none.
	Timeout time.Duration
	// MaxBytes bounds a ResourceList.
	MaxBytes   int
	CacheBytes int
	// Observe, if set, is told of each step that a runtime other than the builtins took.
	Observe func(runtime string, failed bool)
	// CannotStart, if set, is told of each function that did not get to run, as when its image cannot be pulled.
	CannotStart func(ctx context.Context, request evaluator.Request, cause error)
}

// Chain is a function.Runtime for the manager, and an evaluator.Evaluator for the function runner.
type Chain struct {
	options Options
	cache   *cache
}

// New returns a Chain, which is safe for concurrent use.
func New(options Options) *Chain {
	if options.Observe == nil {
		options.Observe = func(string, bool) {}
	}
	if options.CannotStart == nil {
		options.CannotStart = func(context.Context, evaluator.Request, error) {}
	}
	return &Chain{options: options, cache: newCache(options.CacheBytes)}
}

// builtin fails with function.ErrUnknownImage, and leaves the call as it is, if the step is for a later runtime.
func (c *Chain) builtin(ctx context.Context, plan rules.Plan, call function.Call) (function.Output, error) {
	switch {
	case plan.Start == rules.AtBinary && c.standsIn(plan.BinaryPath):
		call.Image, call.Tag = plan.Image.String(), ""
		return c.options.Builtins.Run(ctx, call)
	case c.options.Builtins == nil || plan.Start > rules.AtBuiltin:
		return function.Output{}, fmt.Errorf("%w: %s is configured not to run as a builtin",
			function.ErrUnknownImage, plan.Image)
	case plan.Start == rules.AtStart:
		return c.options.Builtins.Run(ctx, call)
	}
	call.Image, call.Tag = function.DefaultImagePrefix+"/"+plan.BuiltinName, plan.Image.Tag
	output, err := c.options.Builtins.Run(ctx, call)
	if errors.Is(err, function.ErrUnknownImage) {
		call.Tag = "latest"
		output, err = c.options.Builtins.Run(ctx, call)
	}
	output.Image = plan.Image.String()
	return output, err
}

// standsIn reports whether a builtin may run in place of a program, because nobody has that. Upstream Porch's own
// FunctionConfigs, which outlive a takeover, name the programs of its image. A runner decides this for itself.
func (c *Chain) standsIn(program string) bool {
	return c.options.Builtins != nil && c.options.Runner == nil && c.options.Binaries.Lacks(program)
}

// link is one runtime after the builtins.
type link struct {
	name string
	// restricted says that the allow list applies.
	restricted bool
	resolve    func(context.Context) (evaluator.Resolved, error)
}

func (c *Chain) links(plan rules.Plan, request evaluator.Request) []link {
	var links []link
	if c.options.Binaries != nil && request.ExecPath != "" {
		links = append(links, link{name: "binary", resolve: func(context.Context) (evaluator.Resolved, error) {
			return c.options.Binaries.Resolve(plan.Image, request.ExecPath)
		}})
	}
	// Another server keeps its own cache, since only it knows what an image stands for.
	remote := func(name string, server evaluator.Evaluator, restricted bool) {
		if server != nil {
			links = append(links, link{name, restricted, func(context.Context) (evaluator.Resolved, error) {
				return evaluator.Resolved{Evaluator: server, Image: plan.Image}, nil
			}})
		}
	}
	remote("runner", c.options.Runner, plan.Start != rules.AtBinary)
	remote("pod-evaluator", c.options.PodEvaluator, true)
	if c.options.Pods != nil {
		links = append(links, link{"pod", true, func(ctx context.Context) (evaluator.Resolved, error) {
			return c.options.Pods.Resolve(ctx, request.Tenant, plan.Image, plan.Pod)
		}})
	}
	return links
}

// external goes on from the builtins, which declined with the given error. A failure does not fall through.
func (c *Chain) external(
	ctx context.Context, plan rules.Plan, request evaluator.Request, declined error,
) (evaluator.Response, error) {
	if size := len(request.ResourceList); size > c.options.MaxBytes {
		return evaluator.Response{}, fmt.Errorf("the input is too large: %d bytes, and the limit is %d", size,
			c.options.MaxBytes)
	}
	request.Image, request.SkipBuiltins = plan.Image, true
	request.Timeout = cmp.Or(plan.Timeout, request.Timeout, c.options.Timeout)
	if plan.Start == rules.AtBinary {
		request.ExecPath = plan.BinaryPath
	}
	for _, next := range c.links(plan, request) {
		if err := c.options.Allowed.Check(plan.Image); next.restricted && err != nil {
			return evaluator.Response{}, err
		}
		response, err := c.try(ctx, next, request, !plan.NoCache)
		if !errors.Is(err, function.ErrUnknownImage) {
			return response, err
		}
		declined = fmt.Errorf("%w; %s", declined,
			strings.TrimPrefix(err.Error(), function.ErrUnknownImage.Error()+": "))
	}
	err := fmt.Errorf("%w; and function pods are off here", declined)
	c.options.CannotStart(ctx, request, err)
	return evaluator.Response{}, err
}

func (c *Chain) try(
	ctx context.Context, next link, request evaluator.Request, cacheable bool,
) (response evaluator.Response, err error) {
	found := false
	defer func() {
		if errors.Is(err, function.ErrUnknownImage) {
			return
		}
		c.options.Observe(next.name, err != nil || response.ExitCode != 0)
		if ctx.Err() == nil && (!found || function.IsUnavailable(err)) {
			c.options.CannotStart(ctx, request, err)
		}
	}()
	resolved, err := next.resolve(ctx)
	if found = err == nil; !found {
		return response, err
	}
	evaluate := func() (evaluator.Response, error) { return resolved.Evaluate(ctx, request) }
	if cacheable && resolved.Fingerprint != "" {
		var hit bool
		if response, hit, err = c.cache.do(keyOf(resolved, request), evaluate); hit {
			next.name = "cache"
		}
	} else {
		response, err = evaluate()
	}
	response.Image = cmp.Or(response.Image, resolved.Image.String())
	return response, err
}
