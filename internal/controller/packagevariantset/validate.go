// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/packagevariant"
)

// checker gathers the mistakes of a spec.
type checker struct{ packagevariant.Mistakes }

// validateSet checks what all targets share.
func validateSet(spec *configv1alpha2.PackageVariantSetSpec) []string {
	var c checker
	if c.AddIf(spec.Upstream == nil, "spec.upstream is a required field"); spec.Upstream != nil {
		upstream := spec.Upstream
		c.AddIf(upstream.Package == "", "spec.upstream.package is a required field")
		c.AddIf(upstream.Repo == "", "spec.upstream.repo is a required field")
		c.AddIf(upstream.Revision == 0 && upstream.WorkspaceName == "" && !upstream.Latest,
			"either spec.upstream.revision or spec.upstream.workspaceName must be specified, or spec.upstream.latest")
		c.CheckSelection(upstream)
	}
	c.AddIf(len(spec.Targets) == 0, "must specify at least one item in spec.targets")
	return c.Mistakes
}

func validateTarget(field string, target *configv1alpha2.Target) []string {
	var c checker
	kinds := slices.DeleteFunc([]bool{target.Repositories != nil, target.RepositorySelector != nil,
		target.ObjectSelector != nil}, func(set bool) bool { return !set })
	c.AddIf(len(kinds) != 1, "%s must specify one of `repositories`, `repositorySelector`, or `objectSelector`", field)
	c.AddIf(target.Repositories != nil && len(target.Repositories) == 0,
		"%s.repositories must not be an empty list if specified", field)
	for i, repository := range target.Repositories {
		c.required(repository.Name, "%s.repositories[%d].name", field, i)
		for j, name := range repository.PackageNames {
			c.required(name, "%s.repositories[%d].packageNames[%d]", field, i, j)
		}
	}
	if own := target.Upstream; own != nil {
		c.AddIf(own.Revision == 0 && own.WorkspaceName == "" && !own.Latest,
			"%s.upstream must specify one of `revision`, `workspaceName` and `latest`", field)
		var selection packagevariant.Mistakes
		selection.CheckSelection(own)
		for _, mistake := range selection {
			c.AddIf(true, "%s", strings.ReplaceAll(mistake, "spec.", field+"."))
		}
	}
	c.selector(field+".repositorySelector", target.RepositorySelector)
	if selector := target.ObjectSelector; selector != nil {
		c.required(selector.APIVersion, "%s.objectSelector.apiVersion", field)
		c.required(selector.Kind, "%s.objectSelector.kind", field)
		c.selector(field+".objectSelector", &selector.LabelSelector)
	}
	if target.Template != nil {
		c.template(field+".template", target.Template)
	}
	return c.Mistakes
}

func (c *checker) required(value, field string, args ...any) {
	c.AddIf(value == "", field+" cannot be empty", args...)
}

func (c *checker) selector(field string, selector *metav1.LabelSelector) {
	_, err := metav1.LabelSelectorAsSelector(selector)
	c.AddIf(err != nil, "%s: %v", field, err)
}

// pair checks a literal and its expression.
func (c *checker) pair(field, name string, literal bool, expression configv1alpha2.Expression, required bool) {
	c.AddIf(literal && expression != "", "%s may specify only one of `%s` and `%[2]sExpr`", field, name)
	c.AddIf(required && !literal && expression == "", "%s must specify either `%s` or `%[2]sExpr`", field, name)
}

func (c *checker) entries(field string, entries []configv1alpha2.MapExpr) {
	for i, entry := range entries {
		c.pair(fmt.Sprintf("%s[%d]", field, i), "key", entry.Key != "", entry.KeyExpr, true)
		c.pair(fmt.Sprintf("%s[%d]", field, i), "value", entry.Value != nil, entry.ValueExpr, false)
	}
}

func (c *checker) template(field string, template *configv1alpha2.PackageVariantTemplate) {
	c.CheckPolicies(field, template.AdoptionPolicy, template.DeletionPolicy)
	if downstream := template.Downstream; downstream != nil {
		c.pair(field+".downstream", "repo", downstream.Repo != "", downstream.RepoExpr, false)
		c.pair(field+".downstream", "package", downstream.Package != "", downstream.PackageExpr, false)
	}
	c.entries(field+".labelExprs", template.LabelExprs)
	c.entries(field+".annotationExprs", template.AnnotationExprs)
	if template.PackageContext != nil {
		c.entries(field+".packageContext.dataExprs", template.PackageContext.DataExprs)
	}
	for i, injector := range template.Injectors {
		c.pair(fmt.Sprintf("%s.injectors[%d]", field, i), "name", injector.Name != "", injector.NameExpr, true)
	}
	if pipeline := template.Pipeline; pipeline != nil {
		c.functions(field+".pipeline.mutators", pipeline.Mutators)
		c.functions(field+".pipeline.validators", pipeline.Validators)
	}
}

func (c *checker) functions(field string, functions []configv1alpha2.FunctionTemplate) {
	for i, function := range functions {
		c.required(function.Image, "%s[%d].image", field, i)
		c.AddIf(strings.Contains(function.Name, "."), "%s[%d].name must not contain '.'", field, i)
		c.entries(fmt.Sprintf("%s[%d].configMapExprs", field, i), function.ConfigMapExprs)
	}
}
