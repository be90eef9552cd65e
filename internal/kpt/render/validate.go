// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/yamldoc"
)

var documentStart = regexp.MustCompile(`(?m)^---`)

// Validator is a step that is not in the package.
type Validator struct {
	kptfile.Function
	// Config is a resource in YAML or JSON, in place of a ConfigMap.
	Config []byte
}

// Validate runs every validator on a rendered package, and changes no file. A validator fails by its exit code, or
// with a result of severity error. It returns an error only if ctx ends.
func (r Renderer) Validate(ctx context.Context, files content.Files, validators []Validator) (Rendering, error) {
	t := &tree{Layout: krm.LayoutOf(files), files: files}
	resources, err := t.applicable()
	if err != nil {
		return Rendering{Files: files, Failure: boundedError{err}}, nil
	}
	state := &run{runtime: r.Runtime, limits: r.limits(), tree: t, deployment: r.Deployment}
	for _, validator := range validators {
		record := kptfile.Step{Name: validator.Name, Image: validator.Image, Validator: true}
		if err := state.validate(ctx, validator, resources, &record); err != nil {
			if record.ExitCode == 0 && len(record.Results) == 0 {
				record.ExecutionError = err.Error()
			}
			record.ExitCode = max(record.ExitCode, 1)
			state.failure = errors.Join(state.failure, fmt.Errorf("%s: %w", record.Label(), err))
		}
		state.steps = append(state.steps, record)
	}
	rendering := Rendering{Files: files, Steps: kptfile.BoundSteps(state.steps)}
	if state.failure != nil {
		rendering.Failure = boundedError{state.failure}
	}
	return rendering, ctx.Err()
}

func (r *run) validate(ctx context.Context, validator Validator, resources []*resource, record *kptfile.Step) error {
	root, s := &pkg{dir: krm.Root}, step{Function: validator.Function, validator: true}
	if err := r.tree.prepare(root, &s); err != nil {
		return err
	}
	if validator.Config != nil {
		file, err := new(yamldoc.Parser).Parse("config.yaml", validator.Config)
		if err != nil || len(file.Documents) != 1 {
			return errors.Join(errors.New("config must be one resource"), err)
		}
		s.config = file.Documents[0].Node
	}
	if _, err := r.step(ctx, &exchange{tree: r.tree, pkg: root, step: s, resources: resources}, record); err != nil {
		return err
	}
	if len(kptfile.ErrorResults(record.Results)) > 0 {
		return exitError(function.Output{ExitCode: 1, Results: record.Results})
	}
	return nil
}

// applicable returns every resource that an agent might apply. The author chooses .krmignore and the files' names, so
// neither hides one. Only a generator's input is left out, since its output stands for it.
func (t *tree) applicable() ([]*resource, error) {
	var resources []*resource
	isInput := generators.InputsOf(t.files).Reads
	for _, name := range t.files.Paths() {
		switch stored := t.files[name]; {
		case t.HoldsResources(name):
			file, err := t.parser.Parse(name, stored.Data)
			if err != nil {
				return nil, err
			}
			found, err := resourcesOf(name, file)
			if err != nil {
				return nil, err
			}
			resources = append(resources, found...)
		case stored.Mode == content.Symlink:
			if target := string(stored.Data); leavesPackage(name, target) {
				return nil, fmt.Errorf("%s is a symlink to %q, outside the package, which validators cannot read", name,
					target)
			}
		case !isInput(name):
			resources = append(resources, hiddenResources(name, stored.Data)...)
		}
	}
	return resources, nil
}

func leavesPackage(name, target string) bool {
	return path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(name), target))
}

// hiddenResources reads each document by itself, as kubectl applies those that come before a broken one.
func hiddenResources(name string, data []byte) (resources []*resource) {
	for _, text := range documentStart.Split(content.Text(data), -1) {
		file, err := new(yamldoc.Parser).Parse(name, []byte(text))
		if err != nil {
			continue
		}
		for _, doc := range file.Documents {
			for _, n := range krm.Unwrap(doc.Node) {
				if yamldoc.Text(n, krm.KeyAPIVersion) != "" && krm.IDOf(n).Kind != "" {
					resources = append(resources, &resource{node: n, file: name, index: len(resources)})
				}
			}
		}
	}
	return resources
}
