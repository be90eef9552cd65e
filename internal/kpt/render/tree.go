// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"fmt"
	"path"
	"slices"

	"github.com/google/cel-go/cel"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// tree is a package and its subpackages, read for one render.
type tree struct {
	krm.Layout
	files    content.Files
	parser   yamldoc.Parser
	packages map[string]*pkg
	// parsed holds the files that hold resources.
	parsed map[string]*yamldoc.File
}

// pkg is one directory with a Kptfile.
type pkg struct {
	dir      string
	kptfile  *yaml.Node
	steps    []step
	children []*pkg
	// resources are the package's own, as of the last step that succeeded.
	resources []*resource
	// generations has one for each generator that the pipeline uses.
	generations []*generation
}

// step is a function of a pipeline, ready to run.
type step struct {
	kptfile.Function
	validator bool
	// where locates the step for messages.
	where string
	// config is the configuration as first read, and configFile its path from the root.
	config     *yaml.Node
	configFile string
	when       cel.Program
}

func readTree(files content.Files) (*tree, error) {
	t := &tree{
		Layout: krm.LayoutOf(files), files: files, packages: map[string]*pkg{}, parsed: map[string]*yamldoc.File{},
	}
	dirs := t.Packages()
	for _, dir := range dirs {
		t.packages[dir] = &pkg{dir: dir}
	}
	for _, name := range files.Paths() {
		if t.HoldsResources(name) {
			if err := t.readResources(name); err != nil {
				return nil, err
			}
		}
	}
	for _, dir := range dirs {
		if err := t.readPipeline(t.packages[dir]); err != nil {
			return nil, err
		}
		if dir != krm.Root {
			parent := t.packages[t.Owner(dir)]
			parent.children = append(parent.children, t.packages[dir])
		}
	}
	return t, nil
}

func (t *tree) readResources(name string) error {
	file, err := t.parser.Parse(name, t.files[name].Data)
	if err != nil {
		return err
	}
	resources, err := resourcesOf(name, file)
	t.parsed[name] = file
	owner := t.packages[t.Owner(name)]
	owner.resources = append(owner.resources, resources...)
	return err
}

func (t *tree) readPipeline(p *pkg) error {
	name := path.Join(p.dir, krm.KptfileName)
	file, err := krm.ReadKptfile(&t.parser, t.files, name)
	if err != nil {
		return err
	}
	p.kptfile = file.Documents[0].Node
	declared, err := kptfile.Decode(file.Documents[0])
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for i, spec := range slices.Concat(declared.Mutators, declared.Validators) {
		list := krm.KeyMutators
		validator := i >= len(declared.Mutators)
		if validator {
			list, i = krm.KeyValidators, i-len(declared.Mutators)
		}
		s := step{Function: spec, validator: validator, where: fmt.Sprintf("%s: pipeline.%s[%d]", name, list, i)}
		if err := t.prepare(p, &s); err != nil {
			return fmt.Errorf("%s: %w", s.where, err)
		}
		p.steps = append(p.steps, s)
	}
	return nil
}

func (t *tree) prepare(p *pkg, s *step) (err error) {
	if err := s.Validate(); err != nil {
		return err
	}
	if s.HasSelectors() && generator.IsFunction(s.Image, krm.KustomizationFunction) {
		return fmt.Errorf("%s takes no selectors; to leave a resource out, mark it as local config",
			krm.KustomizationFunction)
	}
	if s.When != "" {
		if s.when, err = compileWhen(s.When); err != nil {
			return fmt.Errorf("when: %w", err)
		}
	}
	switch {
	case s.ConfigPath != "":
		s.configFile = path.Join(p.dir, s.ConfigPath)
		if s.config, err = t.readConfig(p, s.configFile); err != nil {
			return fmt.Errorf("configPath %q: %w", s.ConfigPath, err)
		}
	case len(s.ConfigMap) > 0:
		s.config = krm.ConfigMap(yamldoc.Map(krm.KeyName, "function-input"), yamldoc.FromMap(s.ConfigMap))
	}
	return nil
}

// readConfig also reads a file that is hidden from the functions' input.
func (t *tree) readConfig(p *pkg, name string) (_ *yaml.Node, err error) {
	stored, exists := t.files[name]
	switch {
	case !exists:
		return nil, fmt.Errorf("the package has no file %s", name)
	case stored.Mode == content.Symlink:
		return nil, fmt.Errorf("%s is a symlink, and symlinks are not followed", name)
	case t.Owner(name) != p.dir:
		return nil, fmt.Errorf("the file must be in this package, not in subpackage %s", t.Owner(name))
	}
	file := t.parsed[name]
	if file == nil {
		if file, err = t.parser.Parse(name, stored.Data); err != nil {
			return nil, err
		}
	}
	if len(file.Documents) != 1 {
		return nil, fmt.Errorf("the file must hold one resource, not %d", len(file.Documents))
	}
	return file.Documents[0].Node, krm.Check(file.Documents[0].Node)
}

// gather appends the resources of p and then those of its descendants.
func (p *pkg) gather(resources []*resource) []*resource {
	resources = append(resources, p.resources...)
	for _, child := range p.children {
		resources = child.gather(resources)
	}
	return resources
}

// distribute makes resources all that p and its descendants hold.
func (t *tree) distribute(p *pkg, resources []*resource) {
	for _, member := range p.breadthFirst() {
		member.resources = nil
	}
	for _, r := range resources {
		owner := t.packages[t.Owner(r.file)]
		owner.resources = append(owner.resources, r)
	}
}

func (p *pkg) breadthFirst() []*pkg {
	order := []*pkg{p}
	for i := 0; i < len(order); i++ {
		order = append(order, order[i].children...)
	}
	return order
}

func (p *pkg) childrenFirst(order []*pkg) []*pkg {
	for _, child := range p.children {
		order = child.childrenFirst(order)
	}
	return append(order, p)
}
