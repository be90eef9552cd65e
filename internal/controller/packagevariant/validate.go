// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"fmt"
	"slices"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// Mistakes are the things wrong with a spec.
type Mistakes []string

// AddIf notes a mistake.
func (m *Mistakes) AddIf(wrong bool, format string, args ...any) {
	if wrong {
		*m = append(*m, fmt.Sprintf(format, args...))
	}
}

// CheckSelection checks how an upstream's revision is chosen.
func (m *Mistakes) CheckSelection(upstream *configv1alpha1.Upstream) {
	m.AddIf(upstream.Latest && (upstream.Revision != 0 || upstream.WorkspaceName != ""),
		"spec.upstream.latest excludes spec.upstream.revision and spec.upstream.workspaceName")
	m.AddIf(upstream.Revision < store.Unnumbered,
		"spec.upstream.revision must be positive, or -1 for the head of the branch")
}

// Validate checks what can be told from a spec alone.
func Validate(spec *configv1alpha1.PackageVariantSpec) Mistakes {
	var m Mistakes
	m.checkPackages(spec.Upstream, spec.Downstream)
	m.CheckPolicies("spec", spec.AdoptionPolicy, spec.DeletionPolicy)
	if packageContext := spec.PackageContext; packageContext != nil {
		for _, key := range []string{"name", "package-path"} {
			_, set := packageContext.Data[key]
			m.AddIf(set, "spec.packageContext.data must not contain the key %q", key)
			m.AddIf(slices.Contains(packageContext.RemoveKeys, key),
				"spec.packageContext.removeKeys must not contain the key %q", key)
		}
	}
	for _, key := range []string{
		porchv1alpha2.OnBehalfOfAnnotation, porchv1alpha2.SupersededAnnotation, porchv1alpha2.RebaseAnnotation,
		porchv1alpha2.ApprovedByRolloutAnnotation,
	} {
		_, set := spec.Annotations[key]
		m.AddIf(set, "spec.annotations must not contain the key %q", key)
	}
	for i, injector := range spec.Injectors {
		m.AddIf(injector.Name == "", "spec.injectors[%d].name must not be empty", i)
	}
	return m
}

// CheckPolicies checks the policies below a field.
func (m *Mistakes) CheckPolicies(
	field string, adoption configv1alpha1.AdoptionPolicy, deletion configv1alpha1.DeletionPolicy,
) {
	m.AddIf(adoption != "" && adoption != configv1alpha1.AdoptionPolicyAdoptNone &&
		adoption != configv1alpha1.AdoptionPolicyAdoptExisting,
		`%s.adoptionPolicy field can only be "adoptNone" or "adoptExisting"`, field)
	m.AddIf(deletion != "" && deletion != configv1alpha1.DeletionPolicyDelete &&
		deletion != configv1alpha1.DeletionPolicyOrphan,
		`%s.deletionPolicy can only be "orphan" or "delete"`, field)
}

func (m *Mistakes) checkPackages(upstream *configv1alpha1.Upstream, downstream *configv1alpha1.Downstream) {
	const missing = "missing required field spec.%s"
	if m.AddIf(upstream == nil, missing, "upstream"); upstream != nil {
		m.AddIf(upstream.Repo == "", missing, "upstream.repo")
		m.AddIf(upstream.Package == "", missing, "upstream.package")
		m.CheckSelection(upstream)
	}
	if m.AddIf(downstream == nil, missing, "downstream"); downstream != nil {
		m.AddIf(downstream.Repo == "", missing, "downstream.repo")
		m.AddIf(downstream.Package == "", missing, "downstream.package")
	}
	if len(*m) > 0 {
		return
	}
	m.AddIf(upstream.Repo == downstream.Repo && upstream.Package == downstream.Package,
		"spec.downstream is the upstream package itself")
	err := revision.Name{Repository: downstream.Repo, Key: store.Key{
		Package: downstream.Package, Workspace: workspacePrefix + "1",
	}}.Check()
	m.AddIf(err != nil, "spec.downstream: repo %q and %v", downstream.Repo, err)
}
