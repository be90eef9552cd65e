// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package apis is what a client needs to treat the two versions of PackageRevision as one: a view of an object of
// either, and the requests that differ between them. It links no engine, so porchctl and the controllers share it.
package apis

import (
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
)

// The fields that select revisions on both APIs.
const (
	RepositoryField = "spec.repository"
	PackageField    = "spec.packageName"
	WorkspaceField  = "spec.workspaceName"
	LifecycleField  = "spec.lifecycle"
)

// InPackage selects the revisions of one package.
func InPackage(repository, pkg string) client.MatchingFields {
	return client.MatchingFields{RepositoryField: repository, PackageField: pkg}
}

// Mapper knows the kinds of both APIs and Repository. It saves discovery, which is slow in a large cluster and fails
// while the aggregated API is down.
func Mapper() *meta.DefaultRESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for kind, resource := range map[schema.GroupVersionKind]string{
		configv1alpha1.SchemeGroupVersion.WithKind("Repository"):              "repositories",
		porchv1alpha1.SchemeGroupVersion.WithKind("PackageRevision"):          "packagerevisions",
		porchv1alpha2.SchemeGroupVersion.WithKind("PackageRevision"):          "packagerevisions",
		porchv1alpha1.SchemeGroupVersion.WithKind("PackageRevisionResources"): "packagerevisionresources",
	} {
		plural := kind.GroupVersion().WithResource(resource)
		mapper.AddSpecific(kind, plural, plural, meta.RESTScopeNamespace)
	}
	return mapper
}

// Draft is a revision to create.
type Draft struct {
	// Metadata needs no name.
	Metadata metav1.ObjectMeta
	Name     revision.Name
	Source   porchv1alpha2.PackageSource
}

// ErrNeedsV1alpha2 marks a request that v1alpha1 has no fields for.
var ErrNeedsV1alpha2 = errors.New("needs the v1alpha2 API")

// V1alpha1 returns the object that creates the draft on that API.
func (d Draft) V1alpha1() (*porchv1alpha1.PackageRevision, error) {
	task, err := TaskIn(d.Name.Repository, d.Source)
	if err != nil {
		return nil, err
	}
	return &porchv1alpha1.PackageRevision{ObjectMeta: d.Metadata, Spec: porchv1alpha1.PackageRevisionSpec{
		RepositoryName: d.Name.Repository,
		PackageName:    d.Name.Package,
		WorkspaceName:  d.Name.Workspace,
		Lifecycle:      porchv1alpha1.LifecycleDraft,
		Tasks:          []porchv1alpha1.Task{task},
	}}, nil
}

// V1alpha2 returns the object that creates the draft on that API, under its derived name.
func (d Draft) V1alpha2() *porchv1alpha2.PackageRevision {
	d.Metadata.Name = d.Name.String()
	return &porchv1alpha2.PackageRevision{ObjectMeta: d.Metadata, Spec: porchv1alpha2.PackageRevisionSpec{
		RepositoryName: d.Name.Repository,
		PackageName:    d.Name.Package,
		WorkspaceName:  d.Name.Workspace,
		Lifecycle:      porchv1alpha2.LifecycleDraft,
		Source:         &d.Source,
	}}
}
