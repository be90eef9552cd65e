// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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

var errNoRepository = errors.New("not found")

// validator asks the rulebook early. The engine asks it again, about the commit that it pushes.
type validator struct {
	Options
	client client.Client
}

func (v *validator) ValidateCreate(
	ctx context.Context, object *porchv1alpha2.PackageRevision,
) (admission.Warnings, error) {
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
	// Manifests that are applied together arrive in any order.
	var warnings admission.Warnings
	repository, err := v.repository(ctx, object)
	early := spec.Source != nil && object.Annotations[porchv1alpha2.AwaitsRepositoryAnnotation] != ""
	if errors.Is(err, errNoRepository) && early {
		repository = &configv1alpha1.Repository{}
		warnings = append(warnings, fmt.Sprintf("there is no Repository %q yet; the revision waits for it",
			spec.RepositoryName))
	} else if err != nil {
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
		return nil, fmt.Errorf("workspace uniqueness check failed: workspace %s is taken by the revision that "+
			"follows the branch", git.Branch)
	}
	return append(warnings, credentialWarnings(spec.Source.CloneFrom)...), revision.NameOf(object).CheckNew()
}

func (v *validator) ValidateUpdate(
	ctx context.Context, old, object *porchv1alpha2.PackageRevision,
) (admission.Warnings, error) {
	req, err := admission.RequestFromContext(ctx)
	if err != nil || v.fromOperator(req) {
		return nil, err
	}
	if err := cmp.Or(checkImmutable(old, object), v.checkEdits(ctx, old, object, req.UserInfo)); err != nil {
		return nil, err
	}
	if equality.Semantic.DeepEqual(old.Spec, object.Spec) {
		return nil, nil
	}
	if err := v.checkRemotes(ctx, old, object, req.UserInfo); err != nil {
		return nil, err
	}
	repository, err := v.repository(ctx, object)
	if err != nil || old.Spec.Lifecycle == object.Spec.Lifecycle {
		return nil, err
	}
	return v.checkTransition(ctx, transition{old: old, object: object, policy: lookup.PolicyOf(repository)})
}

// repository reads uncached, since a policy or a rollback must hold from the moment that it is acknowledged.
func (v *validator) repository(
	ctx context.Context, object *porchv1alpha2.PackageRevision,
) (*configv1alpha1.Repository, error) {
	key := client.ObjectKey{Namespace: object.Namespace, Name: object.Spec.RepositoryName}
	repository := &configv1alpha1.Repository{}
	switch err := v.Locator.Live.Get(ctx, key, repository); {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("repository validation failed: repository %s %w", key, errNoRepository)
	case !repository.DeletionTimestamp.IsZero():
		return nil, fmt.Errorf("repository validation failed: repository %s not found", key)
	case err != nil:
		return nil, fmt.Errorf("repository validation failed: %w", err)
	case !repository.Migrated():
		return nil,
			fmt.Errorf("repository validation failed: repository %s not enabled for v1alpha2; annotate it with %s=true",
				key, configv1alpha1.MigrationAnnotation)
	}
	return repository, nil
}

func (v *validator) checkUnique(ctx context.Context, object *porchv1alpha2.PackageRevision) error {
	name := revision.NameOf(object)
	twins, err := v.Locator.Revisions(ctx, object.Namespace, lookup.ByName, name.String())
	for i := range twins {
		if twins[i].Name != object.Name && revision.NameOf(&twins[i]) == name && !revision.GivesWay(&twins[i], object) {
			return fmt.Errorf("workspace uniqueness check failed: workspace %s already exists for package %s",
				name.Workspace, name.Package)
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
	case !sameSource(old.Spec.Source, object.Spec.Source) && !claimsDiscovered(old):
		field = "source"
	default:
		return nil
	}
	return fmt.Errorf("immutable field validation failed: %s field is immutable", field)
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
	return admission.Warnings{field +
		".repo holds credentials, which everyone who can read this object will see; use " + field + ".secretRef"}
}
