// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// CloneSubpackage returns parent with a clone of files in dir.
func CloneSubpackage(parent content.Files, dir string, files content.Files, upstream Lock) (content.Files, error) {
	name, err := subpackageName(dir)
	if err != nil {
		return nil, err
	}
	if owner := layoutOf(parent).owner(path.Join(dir, KptfileName)); owner != rootDir {
		return nil, fmt.Errorf("cannot clone subpackage into another subpackage: %q is in subpackage %q", dir, owner)
	}
	for _, existing := range parent.Paths() {
		if within(dir, existing) || within(existing, dir) {
			return nil, fmt.Errorf("cannot clone subpackage into parent: the package already has %q", existing)
		}
	}
	cloned, err := Clone(withoutStatus(files), CloneOptions{Name: name, Upstream: upstream})
	if err != nil {
		return nil, err
	}
	return graft(parent, dir, cloned), nil
}

// UpgradeSubpackage is Upgrade for the subpackage in dir, which takes the place of o.Local.
// It returns the whole parent, and conflicts with the parent's paths.
func (r Renderer) UpgradeSubpackage(ctx context.Context, parent content.Files, dir string, o UpgradeOptions) (content.Files, []Conflict, error) {
	if _, err := subpackageName(dir); err != nil {
		return nil, nil, err
	}
	if !layoutOf(parent).isPackage(dir) {
		return nil, nil, fmt.Errorf("subpackage %q not found in package", dir)
	}
	o.Base, o.Upstream, o.Local = withoutStatus(o.Base), withoutStatus(o.Upstream), parent.Sub(dir)
	o.Deployment = false // Only a root package gets its own context.
	files, conflicts, err := upgrade(o, func(probe content.Files) content.Files {
		// The pipelines around a subpackage change it too.
		return r.probe(ctx, graft(parent, dir, probe)).Sub(dir)
	})
	for i := range conflicts {
		conflicts[i].File = path.Join(dir, conflicts[i].File)
	}
	if err != nil {
		err = fmt.Errorf("subpackage %q: %w", dir, err)
	}
	return r.checked(ctx, graft(parent, dir, files), conflicts, err)
}

// subpackageName returns the Kptfile name of a subpackage in dir.
func subpackageName(dir string) (string, error) {
	name := strings.ReplaceAll(dir, "/", ".")
	var problem error
	if strings.Contains(dir, ".") {
		problem = errors.New(`it must not contain "."`)
	} else if problems := validation.IsDNS1123Subdomain(name); len(problems) > 0 {
		problem = fmt.Errorf(`with "/" replaced by "." it must be a DNS subdomain: %s`, problems[0])
	}
	if problem != nil {
		return "", fmt.Errorf("subpackageDir %q is invalid: %w", dir, problem)
	}
	return name, nil
}

// withoutStatus clears the status, which only a root package keeps. A broken Kptfile is left for the next step to report.
func withoutStatus(files content.Files) content.Files {
	cleared, err := editKptfile(files, func(n *yaml.Node) *yaml.Node { return yamldoc.Set(n, nil, keyStatus) })
	if err != nil {
		return files
	}
	return cleared
}

// graft returns parent with files as all that dir holds.
func graft(parent content.Files, dir string, files content.Files) content.Files {
	grafted := make(content.Files, len(parent)+len(files))
	maps.Copy(grafted, parent)
	maps.DeleteFunc(grafted, func(name string, _ content.File) bool { return within(dir, name) })
	for name, file := range files {
		grafted[dir+"/"+name] = file
	}
	return grafted
}
