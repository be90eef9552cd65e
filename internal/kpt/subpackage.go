// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
)

// CloneSubpackage returns parent with a clone of files in dir.
func CloneSubpackage(
	parent content.Files, dir string, files content.Files, upstream kptfile.Lock,
) (content.Files, error) {
	name, err := SubpackageName(dir)
	if err != nil {
		return nil, err
	}
	if owner := krm.LayoutOf(parent).Owner(path.Join(dir, krm.KptfileName)); owner != krm.Root {
		return nil, fmt.Errorf("cannot clone subpackage into another subpackage: %q is in subpackage %q", dir, owner)
	}
	for _, existing := range parent.Paths() {
		if krm.Within(dir, existing) || krm.Within(existing, dir) {
			return nil, fmt.Errorf("cannot clone subpackage into parent: the package already has %q", existing)
		}
	}
	cloned, err := Clone(kptfile.WithoutStatus(files), CloneOptions{Name: name, Upstream: upstream})
	if err != nil {
		return nil, err
	}
	return krm.Graft(parent, dir, cloned), nil
}

// SubpackageName returns the Kptfile name of a subpackage in dir.
func SubpackageName(dir string) (string, error) {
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
