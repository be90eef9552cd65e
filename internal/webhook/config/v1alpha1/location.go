// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// checkURLs refuses a new URL with a password. One that may not move can still lose the password that it has.
func checkURLs(old, object *configv1alpha1.Repository) error {
	check := func(at *field.Path, before, url string, secret configv1alpha1.SecretRef, fixed string) error {
		var problem string
		switch {
		case url == before:
			return nil
		case fixed != "" && before != "" && url != store.RedactURL(before):
			problem = at.String() + fixed
		case store.HoldsPassword(url, secret.Name != ""):
			problem = store.ErrPassword.Error()
		default:
			return nil
		}
		problems := field.ErrorList{field.Forbidden(at, problem)}
		return apierrors.NewInvalid(lookup.RepositoryKind.GroupKind(), object.Name, problems)
	}
	noGit, noOCI := &configv1alpha1.GitRepository{}, &configv1alpha1.OciRepository{}
	git, oci := cmp.Or(object.Spec.Git, noGit), cmp.Or(object.Spec.Oci, noOCI)
	oldGit, oldOCI := cmp.Or(old.Spec.Git, noGit), cmp.Or(old.Spec.Oci, noOCI)
	var unseen string
	if old.Status.GitRepo == "" && old.Status.GitCommitHash != "" {
		unseen = " cannot change until the manager has recorded the present URL in status.gitRepo; try again"
	}
	return cmp.Or(
		check(field.NewPath("spec", "git", "apiURL"), "", git.APIURL, configv1alpha1.SecretRef{}, ""),
		check(field.NewPath("spec", "git", "repo"), oldGit.Repo, git.Repo, git.SecretRef, unseen),
		check(field.NewPath("spec", "oci", "registry"), oldOCI.Registry, oci.Registry, oci.SecretRef,
			" is immutable, except that credentials may be taken out of it"),
	)
}

// checkLocation keeps two Repositories of a namespace from claiming the same packages, and a second one from being
// a way round the policy of the first.
func (v *validator) checkLocation(ctx context.Context, object *configv1alpha1.Repository) error {
	git := object.Spec.Git
	mayLift, err := v.hasPolicyRight(ctx, "update", object)
	if err != nil {
		return err
	}
	others, err := v.twinsOf(ctx, object, !mayLift)
	if err != nil {
		return err
	}
	for _, other := range others {
		theirs := other.Spec.Git
		if theirs.Branch == git.Branch && store.PlaceOf(theirs.Repo).SameRepository(store.PlaceOf(git.Repo)) {
			return conflictError{client.ObjectKeyFromObject(other)}
		}
	}
	if at := slices.IndexFunc(others, hasPolicy); at >= 0 && !mayLift {
		change := fmt.Sprintf("Repository %s has an approval policy and may be the same Git repository, so "+
			"registering this one", others[at].Name)
		return policyRefusal(ctx, "update", change)
	}
	return nil
}

type conflictError struct{ other client.ObjectKey }

func (e conflictError) Error() string {
	return fmt.Sprintf("Repository conflict with existing repository: %s has the same URL and branch, "+
		"and an overlapping directory", e.other)
}

// warnOfOpenTwins tells whoever sets a policy of the Repositories that were there first, and are not bound by it.
func (v *validator) warnOfOpenTwins(ctx context.Context, object *configv1alpha1.Repository) ([]string, error) {
	others, err := v.twinsOf(ctx, object, false)
	var warnings admission.Warnings
	for _, other := range others {
		if !hasPolicy(other) {
			warnings = append(warnings, fmt.Sprintf("Repository %s has no approval policy; if it is the same Git "+
				"repository, authors can get round this policy through it", other.Name))
		}
	}
	return warnings, err
}

// twinsOf returns the other Repositories that may hold the same packages. Unless it is told to be sure, only those
// with the very same URL are read uncached: these often come from one file, a few milliseconds apart.
func (v *validator) twinsOf(
	ctx context.Context, object *configv1alpha1.Repository, sure bool,
) ([]*configv1alpha1.Repository, error) {
	var live, cached configv1alpha1.RepositoryList
	here, url := client.InNamespace(object.Namespace), object.Spec.Git.Repo
	var err error
	if sure {
		err = v.locator.Live.List(ctx, &live, here)
	} else {
		err = cmp.Or(v.locator.Live.List(ctx, &live, here, client.MatchingFields{"spec.git.repo": url}),
			v.locator.Cache.List(ctx, &cached, here, client.UnsafeDisableDeepCopy))
	}
	if err != nil {
		return nil, fmt.Errorf("looking for conflicting repositories: %w", err)
	}
	cached.Items = slices.DeleteFunc(cached.Items, func(other configv1alpha1.Repository) bool {
		return other.Spec.Git != nil && other.Spec.Git.Repo == url
	})
	var twins []*configv1alpha1.Repository
	for _, other := range slices.Concat(live.Items, cached.Items) {
		present := other.Name != object.Name && other.DeletionTimestamp.IsZero()
		if present && mayOverlap(object.Spec.Git, other.Spec.Git) {
			twins = append(twins, &other)
		}
	}
	return twins, nil
}

// mayOverlap goes by the last part of a URL, since a host has many names, ports and prefixes, and most ignore case.
// The branch does not count, since all branches share the tags.
func mayOverlap(a, b *configv1alpha1.GitRepository) bool {
	name := func(git *configv1alpha1.GitRepository) string {
		return strings.TrimSuffix(strings.ToLower(path.Base(store.PlaceOf(git.Repo).Path)), ".git")
	}
	if b == nil || name(a) != name(b) {
		return false
	}
	prefix := func(directory string) string { return strings.TrimSuffix(path.Clean("/"+directory), "/") + "/" }
	first, second := prefix(a.Directory), prefix(b.Directory)
	return strings.HasPrefix(first, second) || strings.HasPrefix(second, first)
}
