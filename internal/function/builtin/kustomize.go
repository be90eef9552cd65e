// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"errors"
	"fmt"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/generator/kustomize"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// renderKustomize adds the resources of a kustomization. The renderer has set the earlier output aside.
func renderKustomize(ctx context.Context, in *invocation) error {
	dir, err := kustomize.ParseConfig(in.config)
	if err != nil {
		return err
	}
	input, err := kustomize.Gather(kustomize.InPackage(in.pkg.Files), dir)
	if err != nil {
		return err
	}
	layout := krm.LayoutOf(in.pkg.Files)
	for _, name := range input.Files.Paths() {
		if layout.HoldsResources(name) {
			return fmt.Errorf("%s is input of the kustomization, and would be published beside its output; "+
				"list it, or its folder, in %s", name, krm.IgnoreFile)
		}
	}
	printed, err := kustomize.Build(ctx, in.pool, input)
	if _, fault := errors.AsType[kustomize.Fault](err); fault {
		return fmt.Errorf("building %s: %w", dir, err)
	} else if err != nil {
		return interruptedError{err}
	}
	output, err := yamldoc.NewOutputParser().Parse("the output of "+dir, printed)
	if err != nil {
		return err
	}
	folder := kustomize.OutputDir(dir)
	for _, doc := range output.Documents {
		if err := krm.Check(doc.Node); err != nil {
			return fmt.Errorf("%s in the output of %s: %w", krm.IDOf(doc.Node), dir, err)
		}
		// A base may be a copy of another generator's output.
		n := krm.WithoutAnnotations(doc.Node, nil, generators.OwnsAnnotation)
		in.items = append(in.items, resource{kustomize.Terms.Place(n, folder, kustomize.PathAnnotation, dir)})
	}
	in.report(function.SeverityInfo, "kustomization %s gave %d resource(s) in %s", dir, len(output.Documents), folder)
	return nil
}
