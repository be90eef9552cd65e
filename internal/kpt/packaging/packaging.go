// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package packaging makes a package of what users have already: a chart, a kustomization, or plain manifests. The same
// files always give the same package, so an upgrade can make both of its upstream revisions again.
package packaging

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/kustomize"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Kind is what a directory holds. Its text is for messages.
type Kind string

const (
	Package       Kind = "a package"
	Chart         Kind = "a Helm chart"
	Kustomization Kind = "a kustomization"
	Manifests     Kind = "plain manifests"
)

// KindOf goes by the files at the top of a directory.
func KindOf(tree Tree, dir string) (Kind, error) {
	names := append([]string{krm.KptfileName, helm.ChartFile}, konfig.RecognizedKustomizationFileNames()...)
	for _, name := range names {
		if file, err := tree.File(path.Join(dir, name)); file != nil || err != nil {
			return kindMarkedBy(name), err
		}
	}
	return Manifests, nil
}

// kindMarkedBy says what a file makes of its directory.
func kindMarkedBy(name string) Kind {
	switch {
	case krm.IsKptfile(name):
		return Package
	case path.Base(name) == helm.ChartFile:
		return Chart
	case kustomize.IsKustomization(name):
		return Kustomization
	}
	return Manifests
}

// Options describe the new package.
type Options struct {
	Name   string
	Limits content.Limits
	// Values become the values.yaml of a chart's package, and StoreSecrets lets it keep the passwords that it makes.
	Values       []byte
	StoreSecrets bool
}

// FromKustomization returns a package that builds the kustomization in dir. It has the files that the build reads, and
// no others.
func FromKustomization(tree Tree, dir string, o Options) (content.Files, error) {
	input, err := kustomize.Gather((&reader{tree: tree, limits: o.Limits}).follow, dir)
	if err != nil {
		return nil, err
	}
	files := krm.Graft(content.Files{krm.IgnoreFile: {Data: []byte("/" + kustomize.Home + "/\n")}},
		kustomize.Home, input.Files)
	step := yamldoc.Set(yamldoc.Map(krm.KeyImage, function.DefaultImagePrefix+"/"+kustomize.Function+":v0.1"),
		yamldoc.Map(kustomize.PathKey, path.Join(kustomize.Home, dir)), krm.KeyConfigMap)
	steps := yamldoc.List(step, krm.KustomizationStep(function.DefaultImagePrefix))
	return complete(files, yamldoc.Set(krm.NewKptfile(o.Name), steps, krm.KeyPipeline, krm.KeyMutators), o)
}

// complete adds the files that make a package.
func complete(files content.Files, kptfile *yaml.Node, o Options) (content.Files, error) {
	err := krm.CreateFile(files, krm.KptfileName, kptfile)
	if _, taken := files[krm.ContextFile]; !taken {
		err = errors.Join(err, krm.CreateFile(files, krm.ContextFile, krm.PackageContext(krm.KeyName, "example")))
	}
	return files, errors.Join(err, o.Limits.Check(files))
}

// FromPackage returns a tree that is a package already, under another name.
func FromPackage(tree Tree, o Options) (content.Files, error) {
	names, err := tree.Paths()
	if err != nil {
		return nil, err
	}
	files, err := (&reader{tree: tree, limits: o.Limits}).keep(names)
	if err != nil {
		return nil, err
	}
	return krm.EditKptfile(files, func(n *yaml.Node) *yaml.Node {
		return yamldoc.Set(n, yamldoc.String(o.Name), krm.KeyMetadata, krm.KeyName)
	})
}

// Choice means that a directory is nothing itself, and has directories to choose from.
type Choice struct {
	Kind Kind
	Dirs []string
}

func (c *Choice) Error() string {
	const shown = 8
	dirs := fmt.Sprintf("%q", c.Dirs[:min(len(c.Dirs), shown)])
	if len(c.Dirs) > shown {
		dirs += fmt.Sprintf(" and %d more", len(c.Dirs)-shown)
	}
	return fmt.Sprintf("it has no Kptfile, Chart.yaml or kustomization.yaml at its top, but %s in %s", c.Kind, dirs)
}

// choiceAmong returns a Choice if some of the paths make their directories of that kind.
func choiceAmong(names []string, kind Kind) error {
	var dirs []string
	for _, name := range names {
		if kindMarkedBy(name) == kind {
			dirs = append(dirs, path.Dir(name))
		}
	}
	if slices.Sort(dirs); len(dirs) > 0 {
		return &Choice{Kind: kind, Dirs: dirs}
	}
	return nil
}
