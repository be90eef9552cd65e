// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package render runs the pipelines of a package, and writes what they change back into its files.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
)

const (
	breadthFirstAnnotation  = "kpt.dev/bfs-rendering"
	saveOnFailureAnnotation = "kpt.dev/save-on-render-failure"
)

// Renderer runs the pipelines of packages.
type Renderer struct {
	Runtime function.Runtime
	// Limits bound the result. The zero value means content.DefaultLimits.
	Limits content.Limits
	// Deployment says that the package is in a deployment repository, where a missing field is a finding.
	Deployment bool
	// Observe, if set, is called as a render starts, and the function that it returns as the render ends.
	Observe func(context.Context) (context.Context, func(error))
}

// Rendering is the outcome of a render.
type Rendering struct {
	// Files is the package with its new status. After a failure it has no other change,
	// unless the Kptfile asks for the output of the steps that succeeded.
	Files content.Files
	// Steps are as the status records them.
	Steps []kptfile.Step
	// Findings are what Files would lose or break. A failed render has them only if it keeps its output.
	Findings []finding.Finding
	// Failure is what is wrong with the package, or nil.
	Failure error
}

// Render runs the pipelines of a package and its subpackages. It returns an error only if ctx ends.
func (r Renderer) Render(ctx context.Context, files content.Files) (rendering Rendering, err error) {
	if r.Observe != nil {
		var done func(error)
		ctx, done = r.Observe(ctx)
		defer func() { done(errors.Join(err, rendering.Failure)) }()
	}
	run := r.run(ctx, files, false)
	if err := ctx.Err(); err != nil {
		return Rendering{}, err
	}
	steps, failure := kptfile.BoundSteps(run.steps), run.failure
	if failure == nil {
		rendered, err := run.finish(nil)
		if err == nil {
			run.check()
			return Rendering{Files: rendered, Steps: kptfile.BoundSteps(run.steps), Findings: run.report()}, nil
		}
		failure = err
	}
	failure = boundedError{failure}
	if run.tree != nil && run.savesOnFailure() {
		if partial, err := run.finish(failure); err == nil {
			return Rendering{Files: partial, Steps: steps, Findings: run.report(), Failure: failure}, nil
		}
	}
	if marked, err := kptfile.WriteStatus(files, steps, failure); err == nil && run.limits.Check(marked) == nil {
		files = marked
	}
	return Rendering{Files: files, Steps: steps, Failure: failure}, nil
}

// CheckLimits refuses a package that is too large to render.
func (r Renderer) CheckLimits(files content.Files) error { return r.limits().Check(files) }

func (r Renderer) limits() content.Limits { return cmp.Or(r.Limits, content.DefaultLimits) }

// run is the state of one render.
type run struct {
	runtime function.Runtime
	limits  content.Limits
	// tree is nil if the package could not be read.
	tree     *tree
	steps    []kptfile.Step
	findings []finding.Finding
	failure  error
	// kustomizations has the position in steps of each step that asks for one, by the directory of its package.
	kustomizations map[string]int
	// probe says that the output is only compared, and never stored.
	probe      bool
	deployment bool
}

func (r Renderer) run(ctx context.Context, files content.Files, probe bool) *run {
	state := &run{
		runtime: r.Runtime, limits: r.limits(), probe: probe, deployment: r.Deployment,
		kustomizations: map[string]int{},
	}
	if state.failure = state.limits.Check(files); state.failure != nil {
		return state
	}
	if state.tree, state.failure = readTree(files); state.failure != nil {
		return state
	}
	for _, p := range state.tree.packages {
		p.startGenerators()
	}
	defer state.finishGenerators()
	root := state.tree.packages[krm.Root]
	order := root.childrenFirst(nil)
	if krm.AnnotationOf(root.kptfile, breadthFirstAnnotation) == krm.Enabled {
		order = root.breadthFirst()
	}
	for _, p := range order {
		if state.failure = state.pipeline(ctx, p); state.failure != nil {
			break
		}
	}
	return state
}

func (r *run) savesOnFailure() bool {
	return krm.AnnotationOf(r.tree.packages[krm.Root].kptfile, saveOnFailureAnnotation) == krm.Enabled
}

// finish returns the package with the output so far and its status.
func (r *run) finish(failure error) (content.Files, error) {
	files, err := r.tree.write(failure != nil)
	if err == nil && failure == nil {
		err = r.keepKustomizations(files)
	}
	if err != nil {
		return nil, err
	}
	if files, err = kptfile.WriteStatus(files, kptfile.BoundSteps(r.steps), failure); err != nil {
		return nil, err
	}
	if err := r.limits.Check(files); err != nil {
		return nil, fmt.Errorf("after rendering: %w", err)
	}
	return files, nil
}

// Probe returns files after as much of their mutators as succeeds, and the failure of the first that does not.
// Validators change nothing, and are left out.
func (r Renderer) Probe(ctx context.Context, files content.Files) (content.Files, error) {
	run := r.run(ctx, files, true)
	if run.tree != nil {
		rendered, err := run.tree.write(false)
		if run.failure = cmp.Or(run.failure, err); err == nil {
			files = rendered
		}
	}
	if run.failure != nil {
		return files, boundedError{run.failure}
	}
	return files, nil
}

// maxFailure bounds the message of a failed render, which ends up in a Git commit and in a Kubernetes object.
const maxFailure = 4096

// boundedError has a short message, and still unwraps to its cause.
type boundedError struct{ error }

func (e boundedError) Error() string { return content.ClipMiddle(e.error.Error(), maxFailure) }

func (e boundedError) Unwrap() error { return e.error }
