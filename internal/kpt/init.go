// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package kpt makes kpt packages: an empty one, a clone, or a subpackage. The packages below it do one job each to a
// package that exists. All take files and return files, change nothing that they are given, and are safe to call at
// once.
package kpt

import (
	"errors"
	"fmt"
	"path"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const readme = `# %s

## Description

%s

## Usage

This is a [kpt](https://kpt.dev) package. Add Kubernetes resources as YAML files, and list the functions
that customize them under ` + "`pipeline`" + ` in the Kptfile. Porch runs those functions after every change.
`

// InitOptions describe a new package.
type InitOptions struct {
	Name, Description, Site string
	// Subpackage is the directory for the files; empty means the root.
	Subpackage string
	Keywords   []string
}

// Init returns an empty package: a Kptfile, a README and a package context.
// The root is always a package, so with a Subpackage it gets a Kptfile too.
func Init(o InitOptions) (content.Files, error) {
	if o.Name == "" {
		return nil, errors.New("a package needs a name")
	}
	dir := path.Clean(o.Subpackage)
	if err := content.CheckPath(path.Join(dir, krm.KptfileName)); err != nil {
		return nil, fmt.Errorf("subpackage: %w", err)
	}
	keywords := yamldoc.List()
	for _, keyword := range o.Keywords {
		keywords.Content = append(keywords.Content, yamldoc.String(keyword))
	}
	info := yamldoc.Set(yamldoc.Map("site", o.Site, "description", o.Description), yamldoc.NilIfEmpty(keywords),
		"keywords")
	manifest := krm.NewKptfile(o.Name)
	manifest = yamldoc.Set(manifest, yamldoc.NilIfEmpty(info), krm.KeyInfo)

	files := content.Files{path.Join(dir, "README.md"): {Data: fmt.Appendf(nil, readme, o.Name, o.Description)}}
	return files, errors.Join(
		krm.CreateFile(files, krm.KptfileName, manifest),
		krm.CreateFile(files, path.Join(dir, krm.KptfileName), manifest),
		krm.CreateFile(files, path.Join(dir, krm.ContextFile), krm.PackageContext(krm.KeyName, "example")),
	)
}
