// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
)

func (r *run) pipeline(ctx context.Context, p *pkg) error {
	if len(p.steps) == 0 {
		return nil
	}
	resources := p.gather(nil)
	defer func() { r.tree.distribute(p, resources) }()
	last := p.lastGeneratorStep()
	var early []attempt
	for i, s := range p.steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.validator && r.probe {
			continue
		}
		a := r.attempt(ctx, p, s, resources)
		if i < last && a.canWait() {
			if early = append(early, a); a.applied() {
				resources = a.output
			}
			continue
		}
		if err := r.record(a); err != nil {
			return withEarlierFailures(err, early)
		}
		if resources = a.output; i == last {
			var err error
			if resources, err = r.reachOutput(ctx, early, resources); err != nil {
				return err
			}
			early = nil
		}
	}
	return nil
}

// attempt is one run of a step.
type attempt struct {
	*exchange
	record kptfile.Step
	output []*resource
	err    error
}

func (r *run) attempt(ctx context.Context, p *pkg, s step, resources []*resource) attempt {
	image := function.StepImage(s.Image, s.Tag, function.DefaultImagePrefix).String()
	a := attempt{
		exchange: &exchange{tree: r.tree, pkg: p, step: s, resources: resources},
		record:   kptfile.Step{Name: s.Name, Image: image, Validator: s.validator, When: s.When},
	}
	a.output, a.err = r.step(ctx, a.exchange, &a.record)
	return a
}

// failure names the step that failed, or is nil.
func (a attempt) failure() error {
	if a.err == nil {
		return nil
	}
	label := a.record.Label()
	if a.step.configFile != "" {
		label += " with " + a.step.configFile
	}
	return fmt.Errorf("%s (%s): %w", a.step.where, label, a.err)
}

// record makes an attempt the one that counts for its step, and returns its failure.
func (r *run) record(a attempt) error {
	if a.err != nil && a.record.ExitCode == 0 {
		a.record.ExitCode, a.record.ExecutionError = 1, a.err.Error()
	}
	if r.steps = append(r.steps, a.record); a.err == nil {
		r.findErrors(a.pkg, a.record)
		r.noteKustomization(a)
	}
	return a.failure()
}

// step returns the resources as they are after one function, and fills in its record.
func (r *run) step(ctx context.Context, x *exchange, record *kptfile.Step) ([]*resource, error) {
	items := x.items()
	if x.step.when != nil {
		wanted, err := evaluateWhen(ctx, x.step.when, items)
		if err != nil {
			return nil, fmt.Errorf("when: %w", err)
		}
		if record.Skipped = !wanted; record.Skipped {
			return x.resources, nil
		}
	}
	output, err := r.call(ctx, x, items)
	record.Image = cmp.Or(output.Image, record.Image)
	record.ExitCode, record.Stderr, record.Results = output.ExitCode, output.Stderr, output.Results
	switch {
	case err != nil:
		return nil, err
	case output.ExitCode != 0:
		return nil, exitError(output)
	case x.step.validator:
		return x.resources, nil
	}
	resources, err := x.accept(output.Items, r.limits)
	if err != nil {
		return nil, err
	}
	if err := r.acceptGenerated(x, output); err != nil {
		return nil, err
	}
	return r.tree.withoutShadowed(keepMarks(x.selected, resources)), nil
}

func (r *run) call(ctx context.Context, x *exchange, items []*yaml.RNode) (function.Output, error) {
	if r.runtime == nil {
		return function.Output{}, function.ErrUnknownImage
	}
	call := function.Call{
		Image: x.step.Image, Tag: x.step.Tag, Items: items, Config: x.config(), Validator: x.step.validator,
		Deployment: r.deployment, Root: r.tree.files,
	}
	if g := x.generation(); g != nil {
		call.Package = function.Package{
			Files: krm.FilesOf(r.tree.files, x.pkg.dir), Notes: g.notes, Limits: r.limits, Probe: r.probe,
		}
	}
	return r.runtime.Run(ctx, call)
}

// exitError carries the function's own words.
func exitError(output function.Output) error {
	parts := []string{fmt.Sprintf("exit code %d", output.ExitCode)}
	results := kptfile.ErrorResults(output.Results)
	stderr := strings.TrimSpace(output.Stderr)
	if len(results) == 0 && stderr == "" {
		results = output.Results
	}
	for _, result := range results[:min(len(results), kptfile.MaxResults)] {
		if result.File != nil && result.File.Path != "" {
			result.Message = result.File.Path + ": " + result.Message
		}
		parts = append(parts, result.Message)
	}
	if stderr != "" && !slices.Contains(parts, stderr) {
		parts = append(parts, content.ClipMiddle(stderr, kptfile.MaxText))
	}
	if len(parts) == 1 {
		return errors.New(parts[0])
	}
	return errors.New(parts[0] + ": " + strings.Join(parts[1:], "; "))
}
