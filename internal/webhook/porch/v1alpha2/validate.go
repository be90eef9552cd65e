// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

const maxNamedDependents = 20

// validator refuses early what it can. The engine checks the content again, on the commit that it pushes.
type validator struct {
	Options
	client client.Client
}

func (v *validator) ValidateCreate(ctx context.Context, object *porchv1alpha2.PackageRevision) (admission.Warnings, error) {
	req, err := admission.RequestFromContext(ctx)
	if err != nil || v.fromOperator(req) {
		return nil, err
	}
	spec := object.Spec
	switch {
	case spec.SubpackageOperation != nil:
		return nil, errors.New("subpackage operations are not allowed at creation")
	case spec.Source != nil && spec.Lifecycle.IsPublished():
		return nil, fmt.Errorf("lifecycle must be Draft or Proposed on creation, got %s", spec.Lifecycle)
	}
	repository, err := v.repository(ctx, object)
	if err != nil {
		return nil, err
	}
	if err := v.checkRemotes(ctx, &porchv1alpha2.PackageRevision{}, object, req.UserInfo); err != nil {
		return nil, err
	}
	if err := v.checkUnique(ctx, object); err != nil {
		return nil, err
	}
	if spec.Source == nil {
		return nil, revision.NameOf(object).Check()
	}
	if git := repository.Spec.Git; git != nil && git.Branch == spec.WorkspaceName {
		return nil, fmt.Errorf("workspace uniqueness check failed: workspace %s is taken by the revision that follows the branch", git.Branch)
	}
	return credentialWarnings(spec.Source.CloneFrom), revision.NameOf(object).CheckNew()
}

func (v *validator) ValidateUpdate(ctx context.Context, old, object *porchv1alpha2.PackageRevision) (admission.Warnings, error) {
	req, err := admission.RequestFromContext(ctx)
	if err != nil || v.fromOperator(req) || equality.Semantic.DeepEqual(old.Spec, object.Spec) {
		return nil, err
	}
	if err := checkImmutable(old, object); err != nil {
		return nil, err
	}
	if err := v.checkRemotes(ctx, old, object, req.UserInfo); err != nil {
		return nil, err
	}
	operation := object.Spec.SubpackageOperation
	if operation != nil && !equality.Semantic.DeepEqual(old.Spec.SubpackageOperation, operation) && object.Spec.Lifecycle != porchv1alpha2.LifecycleDraft {
		return nil, errors.New("subpackage operations are only allowed on Draft packages")
	}
	repository, err := v.repository(ctx, object)
	if err != nil || old.Spec.Lifecycle == object.Spec.Lifecycle {
		return nil, err
	}
	return nil, v.checkTransition(ctx, transition{old: old, object: object, user: req.UserInfo, policy: repository.ApprovalPolicy()})
}

func (v *validator) ValidateDelete(ctx context.Context, object *porchv1alpha2.PackageRevision) (admission.Warnings, error) {
	req, err := admission.RequestFromContext(ctx)
	if err != nil || v.fromOperator(req) || lookup.Terminating(*object) {
		return nil, err
	}
	objection := v.checkNoDependents(ctx, object)
	if objection != nil {
		objection = fmt.Errorf("upstream reference validation failed: %w", objection)
	} else if object.Spec.Lifecycle == porchv1alpha2.LifecyclePublished {
		objection = errors.New("cannot delete Published package directly; transition to DeletionProposed first")
	} else {
		return nil, nil
	}
	// A cascade passes: it removes nothing from Git.
	if repository, err := v.Locator.DeliberateDelete(ctx, object); err != nil || repository == nil {
		return nil, err
	}
	return nil, objection
}

// repository reads uncached, since a policy or a rollback must hold from the moment that it is acknowledged.
func (v *validator) repository(ctx context.Context, object *porchv1alpha2.PackageRevision) (*configv1alpha1.Repository, error) {
	key := client.ObjectKey{Namespace: object.Namespace, Name: object.Spec.RepositoryName}
	repository := &configv1alpha1.Repository{}
	switch err := v.Locator.Live.Get(ctx, key, repository); {
	case apierrors.IsNotFound(err) || !repository.DeletionTimestamp.IsZero():
		return nil, fmt.Errorf("repository validation failed: repository %s not found", key)
	case err != nil:
		return nil, fmt.Errorf("repository validation failed: %w", err)
	case !repository.Migrated():
		return nil, fmt.Errorf("repository validation failed: repository %s not enabled for v1alpha2; annotate it with %s=true",
			key, configv1alpha1.MigrationAnnotation)
	}
	return repository, nil
}

func (v *validator) checkUnique(ctx context.Context, object *porchv1alpha2.PackageRevision) error {
	name := revision.NameOf(object)
	twins, err := v.Locator.Revisions(ctx, object.Namespace, lookup.ByName, name.String())
	for i := range twins {
		if twins[i].Name != object.Name && revision.NameOf(&twins[i]) == name {
			return fmt.Errorf("workspace uniqueness check failed: workspace %s already exists for package %s", name.Workspace, name.Package)
		}
	}
	return err
}

func checkImmutable(old, object *porchv1alpha2.PackageRevision) error {
	var field string
	switch {
	case old.Spec.RepositoryName != object.Spec.RepositoryName:
		field = "repository"
	case old.Spec.PackageName != object.Spec.PackageName:
		field = "packageName"
	case old.Spec.WorkspaceName != object.Spec.WorkspaceName:
		field = "workspaceName"
	case !sameSource(old.Spec.Source, object.Spec.Source):
		field = "source"
	default:
		return nil
	}
	return fmt.Errorf("immutable field validation failed: %s field is immutable", field)
}

func (v *validator) checkNoDependents(ctx context.Context, object *porchv1alpha2.PackageRevision) error {
	names, err := v.Locator.Dependents(ctx, object.Namespace, object.Name, revision.NameOf(object).String())
	if err != nil || len(names) == 0 {
		return err
	}
	for i, name := range names {
		names[i] = object.Namespace + "/" + name
	}
	list := strings.Join(names[:min(len(names), maxNamedDependents)], ", ")
	if more := len(names) - maxNamedDependents; more > 0 {
		list += fmt.Sprintf(", ... (%d more)", more)
	}
	return fmt.Errorf("PackageRevision referenced by %d downstream package(s): %s", len(names), list)
}

func credentialWarnings(upstream *porchv1alpha2.UpstreamPackage) admission.Warnings {
	var field, repo string
	switch {
	case upstream == nil:
	case upstream.Git != nil:
		field, repo = "cloneFrom.git", upstream.Git.Repo
	case upstream.Helm != nil:
		field, repo = "cloneFrom.helm", upstream.Helm.Repo
	}
	if store.RedactURL(repo) == repo {
		return nil
	}
	return admission.Warnings{field + ".repo holds credentials, which everyone who can read this object will see; use " + field + ".secretRef"}
}
