// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

const (
	// costLimit bounds one evaluation. A look-up costs about 1, and joining strings a tenth of their length.
	costLimit = 100_000
	// maxResultBytes is the most that Kubernetes allows all annotations of an object.
	maxResultBytes = 256 << 10
	cachedPrograms = 1024

	varRepoDefault    = "repoDefault"
	varPackageDefault = "packageDefault"
	varUpstream       = "upstream"
	varRepository     = "repository"
	varTarget         = "target"
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.MapType(cel.StringType, cel.DynType)
	return cel.NewEnv(
		cel.HomogeneousAggregateLiterals(),
		cel.DefaultUTCTimeZone(true),
		cel.Variable(varRepoDefault, cel.StringType),
		cel.Variable(varPackageDefault, cel.StringType),
		cel.Variable(varUpstream, object),
		cel.Variable(varRepository, object),
		cel.Variable(varTarget, object),
	)
})

// variables are what an expression sees, in the form that CEL takes.
type variables = map[string]any

// exposed is all that an expression sees of an object.
func exposed(object metav1.Object) variables {
	return variables{
		"name": object.GetName(), "namespace": object.GetNamespace(), "labels": object.GetLabels(),
		"annotations": object.GetAnnotations(),
	}
}

// programs maps an expression to its compiled form, which every target of a set shares.
var programs = lru.New(cachedPrograms)

func compile(expression configv1alpha2.Expression) (cel.Program, error) {
	if program, ok := programs.Get(expression); ok {
		return program.(cel.Program), nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(string(expression))
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	program, err := env.Program(ast, cel.CostLimit(costLimit))
	if err == nil {
		programs.Add(expression, program)
	}
	return program, err
}

func evaluate(expression configv1alpha2.Expression, vars variables) (string, error) {
	program, err := compile(expression)
	if err != nil {
		return "", err
	}
	result, _, err := program.Eval(vars)
	if err != nil {
		return "", err
	}
	text, ok := result.Value().(string)
	switch {
	case !ok:
		return "", fmt.Errorf("the result must be a string, not %s", result.Type().TypeName())
	case len(text) > maxResultBytes:
		return "", fmt.Errorf("the result is longer than the limit of %d bytes", maxResultBytes)
	}
	return text, nil
}
