// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"path"
	"strings"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/function"
)

// validateSchema is the check that ends every render, as a step that fails.
func validateSchema(_ context.Context, in *invocation) error {
	resources := make([]schema.Resource, len(in.items))
	for i, item := range in.items {
		file := path.Join(item.annotation(krm.PackagePathAnnotation), item.path())
		resources[i] = schema.Resource{File: strings.TrimPrefix(file, "/"), Node: item.node}
	}
	for _, found := range schema.Check(schema.Package{Resources: resources, Files: in.root,
		Deployment: in.deployment}) {
		result := function.Result{Severity: function.SeverityError}
		if found.File != "" {
			result.File, result.Field = &function.File{Path: found.File}, &function.Field{Path: found.Field}
		}
		// Whoever shows a result puts its file first.
		found.File = ""
		result.Message = found.String()
		in.results, in.exitCode = append(in.results, result), 1
	}
	return nil
}
