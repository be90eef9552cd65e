// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/expression"
)

const (
	varObject     = "object"
	varPackage    = "packageName"
	varRepository = "repositoryName"

	commitField  = "commitExpr"
	healthyField = "healthyExpr"
	failedField  = "failedExpr"
	nameField    = "object.nameExpr"
	statusField  = "commitStatusExpr"
)

var (
	overObject  = expression.NewLanguage(ext.Strings(), cel.OptionalTypes(), cel.Variable(varObject, expression.Object))
	overPackage = expression.NewLanguage(ext.Strings(),
		cel.Variable(varPackage, cel.StringType), cel.Variable(varRepository, cel.StringType))
)

func invalid(field string, err error) error {
	if err == nil {
		return nil
	}
	return &Unreadable{configv1alpha1.ReasonInvalidExpression, fmt.Errorf("%s: %w", field, err)}
}

// Check returns an *Unreadable for a mistake in spec.health that shows without an object.
func Check(repository *configv1alpha1.Repository) error {
	check := func(field, source string, language *expression.Language, want *cel.Type) error {
		if source == "" {
			return nil
		}
		return invalid(field, language.Check(source, want))
	}
	spec := repository.Spec.Health
	if spec.Object == nil {
		return check(statusField, spec.CommitStatusExpr, overPackage, cel.StringType)
	}
	if kind := PlaceOf(repository).Kind; spec.CommitExpr == "" && agents[kind.GroupKind()] == nil {
		return invalid(commitField, fmt.Errorf("it has no default for a %s", kind.Kind))
	}
	return cmp.Or(
		check(nameField, spec.Object.NameExpr, overPackage, cel.StringType),
		check(commitField, spec.CommitExpr, overObject, cel.StringType),
		check(healthyField, spec.HealthyExpr, overObject, cel.BoolType),
		check(failedField, spec.FailedExpr, overObject, cel.BoolType))
}

// NameOf returns the name of a package's object, or the start of the names of its commit statuses.
func NameOf(repository *configv1alpha1.Repository, pkg string) (string, error) {
	spec := repository.Spec.Health
	field, name, source := statusField, spec.CommitStatus, spec.CommitStatusExpr
	if spec.Object != nil {
		field, name, source = nameField, spec.Object.Name, spec.Object.NameExpr
	}
	if name != "" {
		return name, nil
	}
	name, err := overPackage.Text(source, expression.Variables{varPackage: pkg, varRepository: repository.Name})
	if err == nil && name == "" {
		err = errors.New("the result is empty")
	}
	return name, invalid(field, err)
}

// expressions evaluates a Repository's own on one object.
type expressions struct {
	*configv1alpha1.Health
	object *unstructured.Unstructured
	// absent names the fields that were looked for in vain. An agent may be yet to write one, or it may be misspelt.
	absent string
	err    error
}

func evaluate[T string | bool](
	e *expressions, field, source string, with func(string, expression.Variables) (T, error),
) (result T) {
	if source == "" {
		return result
	}
	result, err := with(source, expression.Variables{varObject: e.object.Object})
	// CEL has no type for these errors.
	if err != nil && (strings.HasPrefix(err.Error(), "no such key") ||
		strings.HasPrefix(err.Error(), "index out of bounds")) {
		e.absent += fmt.Sprintf("; %s: %v", field, err)
	} else if e.err == nil {
		e.err = invalid(field, err)
	}
	return result
}

// amend lets each expression that is set replace its own default, and no other.
func (e *expressions) amend(defaults reading) []report {
	applied, reports := defaults.applied, defaults.reports
	switch {
	case len(reports) > 0:
	case e.HealthyExpr == "":
		reports = []report{{reason: synced, words: onlyApplied}}
	default:
		reports = []report{{reason: progressing, words: "has it, and healthyExpr is false"}}
	}
	if e.CommitExpr != "" {
		applied = []string{evaluate(e, commitField, e.CommitExpr, overObject.Text)}
	}
	var decisive []report
	others := make([]report, 0, len(reports))
	for _, r := range reports {
		if e.CommitExpr != "" {
			r.commits = applied
		}
		switch {
		case r.reason == failed && e.FailedExpr == "":
			decisive = append(decisive, r)
			continue
		case r.reason == failed:
			r.reason = progressing
		case r.reason == healthy && e.HealthyExpr != "":
			r.reason, r.words = synced, "has applied it, and healthyExpr is false"
		}
		others = append(others, r)
	}
	if evaluate(e, failedField, e.FailedExpr, overObject.Holds) {
		decisive = []report{
			{reason: failed, commits: others[len(others)-1].commits, words: "has failed, by failedExpr"},
		}
	}
	if evaluate(e, healthyField, e.HealthyExpr, overObject.Holds) {
		decisive = append(decisive, report{reason: healthy, commits: applied, words: isHealthy})
	}
	return append(decisive, others...)
}
