// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

// site is one thing that a target selected.
type site struct {
	// Downstream holds repoDefault and packageDefault.
	configv1alpha1.Downstream
	target variables
}

// expansion evaluates a template for one site. It keeps the first error, and evaluates nothing after that.
type expansion struct {
	vars variables
	err  error
}

// expand returns a variant's spec, but for its upstream. findRepository returns nil for one that is missing.
func expand(template *configv1alpha2.PackageVariantTemplate, s site, upstream variables,
	findRepository func(name string) *configv1alpha1.Repository,
) (configv1alpha1.PackageVariantSpec, error) {
	spec := configv1alpha1.PackageVariantSpec{Downstream: &s.Downstream}
	if template == nil {
		return spec, nil
	}
	e := &expansion{vars: variables{
		varRepoDefault: s.Repo, varPackageDefault: s.Package, varUpstream: upstream, varTarget: s.target,
	}}
	downstream := ptr.Deref(template.Downstream, configv1alpha2.DownstreamTemplate{})
	if s.Repo = e.text("downstream.repoExpr", downstream.RepoExpr, cmp.Or(downstream.Repo, s.Repo)); e.err != nil {
		return spec, e.err
	}
	repository := findRepository(s.Repo)
	if repository == nil {
		return spec, fmt.Errorf("repository %q could not be loaded: there is none of that name", s.Repo)
	}
	e.vars[varRepository] = exposed(repository)
	s.Package = e.text("downstream.packageExpr", downstream.PackageExpr, cmp.Or(downstream.Package, s.Package))

	spec.AdoptionPolicy, spec.DeletionPolicy, spec.ConflictPolicy = template.AdoptionPolicy, template.DeletionPolicy,
		template.ConflictPolicy
	spec.Labels = e.textMap("labelExprs", template.Labels, template.LabelExprs)
	spec.Annotations = e.textMap("annotationExprs", template.Annotations, template.AnnotationExprs)
	if template.PackageContext != nil {
		spec.PackageContext = e.packageContext(template.PackageContext)
	}
	for i, injector := range template.Injectors {
		name := e.text(fmt.Sprintf("injectors[%d].nameExpr", i), injector.NameExpr, injector.Name)
		spec.Injectors = append(spec.Injectors, configv1alpha1.InjectionSelector{
			InjectionKind: injector.InjectionKind, Name: name,
		})
	}
	if pipeline := template.Pipeline; pipeline != nil {
		spec.Pipeline = &configv1alpha1.Pipeline{
			Mutators:   e.functions("pipeline.mutators", pipeline.Mutators),
			Validators: e.functions("pipeline.validators", pipeline.Validators),
		}
	}
	return spec, e.err
}

// text gives the literal if there is no expression.
func (e *expansion) text(field string, expression configv1alpha2.Expression, literal string) string {
	if expression == "" || e.err != nil {
		return literal
	}
	result, err := evaluate(expression, e.vars)
	if err != nil {
		e.err = fmt.Errorf("template.%s: %w", field, err)
	}
	return result
}

func (e *expansion) textMap(
	field string, literal map[string]string, entries []configv1alpha2.MapExpr,
) map[string]string {
	result := map[string]string{}
	maps.Copy(result, literal)
	for i, entry := range entries {
		key := e.text(fmt.Sprintf("%s[%d].keyExpr", field, i), entry.KeyExpr, entry.Key)
		result[key] = e.text(fmt.Sprintf("%s[%d].valueExpr", field, i), entry.ValueExpr, ptr.Deref(entry.Value, ""))
	}
	return result
}

func (e *expansion) packageContext(template *configv1alpha2.PackageContextTemplate) *configv1alpha1.PackageContext {
	data, keys := e.textMap("packageContext.dataExprs", template.Data, template.DataExprs),
		slices.Clone(template.RemoveKeys)
	for i, expression := range template.RemoveKeyExprs {
		keys = append(keys, e.text(fmt.Sprintf("packageContext.removeKeyExprs[%d]", i), expression, ""))
	}
	slices.Sort(keys)
	return &configv1alpha1.PackageContext{Data: data, RemoveKeys: slices.Compact(keys)}
}

func (e *expansion) functions(field string, templates []configv1alpha2.FunctionTemplate) []configv1alpha1.Function {
	functions := make([]configv1alpha1.Function, len(templates))
	for i, template := range templates {
		functions[i] = template.Function
		functions[i].ConfigMap = e.textMap(fmt.Sprintf("%s[%d].configMapExprs", field, i), template.ConfigMap,
			template.ConfigMapExprs)
	}
	return functions
}
