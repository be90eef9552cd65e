// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"github.com/google/cel-go/cel"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/expression"
)

const (
	varRepoDefault    = "repoDefault"
	varPackageDefault = "packageDefault"
	varUpstream       = "upstream"
	varRepository     = "repository"
	varTarget         = "target"
)

var templates = expression.NewLanguage(
	cel.Variable(varRepoDefault, cel.StringType),
	cel.Variable(varPackageDefault, cel.StringType),
	cel.Variable(varUpstream, expression.Object),
	cel.Variable(varRepository, expression.Object),
	cel.Variable(varTarget, expression.Object),
)

type variables = expression.Variables

// exposed is all that an expression sees of an object.
func exposed(object metav1.Object) variables {
	return variables{
		"name": object.GetName(), "namespace": object.GetNamespace(), "labels": object.GetLabels(),
		"annotations": object.GetAnnotations(),
	}
}

func evaluate(source configv1alpha2.Expression, vars variables) (string, error) {
	return templates.Text(string(source), vars)
}
