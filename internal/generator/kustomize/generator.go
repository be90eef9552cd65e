// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package kustomize is the generator that builds a kustomization which a package holds.
package kustomize

import (
	"errors"
	"fmt"
	"path"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	// Function is the last part of the function's image.
	Function = "render-kustomize"
	// PathKey is the only key of its config.
	PathKey = "path"
	// Home is the folder in which an import puts the input.
	Home = "kustomize"

	prefix = "kustomize.porch.kpt.dev/"
	// PathAnnotation marks a generated resource with the folder that was built.
	PathAnnotation = prefix + PathKey
)

// Terms are kustomize's.
var Terms = generator.Terms{
	Function: Function, Prefix: prefix, Mark: PathAnnotation,
	Source: "the kustomization", Settings: "the kustomization",
}

// Generator is kustomize as rendering and merging know it.
type Generator struct{}

func (Generator) Terms() generator.Terms { return Terms }

// Origin is the folder that was built.
func (Generator) Origin(resource *yaml.Node) generator.Origin {
	return generator.Origin{Name: "kustomization " + krm.AnnotationOf(resource, PathAnnotation)}
}

func (Generator) Lifetime(string) generator.Lifetime { return generator.PerRender }

// Input is the files that the build reads, and no other file of their folders.
func (Generator) Input(config *yaml.Node, files content.Files) generator.Input {
	dir, err := ParseConfig(config)
	if err != nil {
		return generator.Input{}
	}
	input, err := Gather(InPackage(files), dir)
	if err != nil {
		return generator.Input{}
	}
	return generator.Input{Reads: func(name string) bool { _, ok := input.Files[name]; return ok }}
}

func (Generator) ElementIDs(string) []func(*yaml.Node) string { return nil }

// ParseConfig returns the folder that a step builds.
func ParseConfig(config *yaml.Node) (string, error) {
	data := yamldoc.Get(config, "data")
	for key := range yamldoc.Fields(data) {
		if key.Value != PathKey {
			return "", fmt.Errorf("the config has the unknown key %q; its only key is %s", key.Value, PathKey)
		}
	}
	given := yamldoc.Text(data, PathKey)
	if given == "" {
		return "", errors.New("the config needs the kustomization's folder, as in configMap: {path: kustomize/prod}")
	}
	dir := path.Clean(given)
	if IsKustomization(dir) {
		dir = path.Dir(dir)
	}
	return dir, nil
}

// OutputDir is where the resources of the kustomization in dir go.
func OutputDir(dir string) string { return generator.OutputDir(path.Base(path.Join(Home, dir))) }
