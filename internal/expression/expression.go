// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package expression evaluates the CEL that users write in our objects.
package expression

import (
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/utils/lru"
)

const (
	// costLimit bounds one evaluation. A look-up costs about 1, and joining strings a tenth of their length.
	costLimit = 100_000
	// maxResultBytes is the most that Kubernetes allows all annotations of an object.
	maxResultBytes = 256 << 10
	cachedPrograms = 1024
)

// Variables are what an expression sees, in the form that CEL takes.
type Variables = map[string]any

// Object is the type of a variable that holds JSON.
var Object = cel.MapType(cel.StringType, cel.DynType)

// Language is the expressions that see the same variables. It compiles each once.
type Language struct {
	environment func() (*cel.Env, error)
	programs    *lru.Cache
}

// NewLanguage takes the variables and the extensions.
func NewLanguage(options ...cel.EnvOption) *Language {
	return &Language{programs: lru.New(cachedPrograms), environment: sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(append(options, cel.HomogeneousAggregateLiterals(), cel.DefaultUTCTimeZone(true))...)
	})}
}

type program struct {
	cel.Program
	gives *cel.Type
}

func (l *Language) compile(source string) (program, error) {
	if known, ok := l.programs.Get(source); ok {
		return known.(program), nil
	}
	env, err := l.environment()
	if err != nil {
		return program{}, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		return program{}, issues.Err()
	}
	compiled := program{gives: ast.OutputType()}
	if compiled.Program, err = env.Program(ast, cel.CostLimit(costLimit)); err == nil {
		l.programs.Add(source, compiled)
	}
	return compiled, err
}

// Check finds the mistakes that show without an evaluation.
func (l *Language) Check(source string, want *cel.Type) error {
	compiled, err := l.compile(source)
	if err == nil && !compiled.gives.IsAssignableType(want) {
		return wrongType(want, compiled.gives.TypeName())
	}
	return err
}

func wrongType(want *cel.Type, got string) error {
	return fmt.Errorf("the result must be a %s, not %s", want, got)
}

func evaluate[T string | bool](l *Language, source string, vars Variables, want *cel.Type) (value T, _ error) {
	compiled, err := l.compile(source)
	if err != nil {
		return value, err
	}
	result, _, err := compiled.Eval(vars)
	if err != nil {
		return value, err
	}
	value, ok := result.Value().(T)
	if !ok {
		return value, wrongType(want, result.Type().TypeName())
	}
	return value, nil
}

// Text evaluates an expression that must give a string.
func (l *Language) Text(source string, vars Variables) (string, error) {
	text, err := evaluate[string](l, source, vars, cel.StringType)
	if len(text) > maxResultBytes {
		return "", fmt.Errorf("the result is longer than the limit of %d bytes", maxResultBytes)
	}
	return text, err
}

// Holds evaluates an expression that must give a bool.
func (l *Language) Holds(source string, vars Variables) (bool, error) {
	return evaluate[bool](l, source, vars, cel.BoolType)
}
