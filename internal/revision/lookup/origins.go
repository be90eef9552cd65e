// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/packaging"
	"github.com/porch-operator/porch/internal/store"
)

// Origins finds the packages that an object's source and subpackage operation name.
func (l *Locator) Origins(object *porchv1alpha2.PackageRevision) engine.Origins {
	return l.OriginsFor(object, granted(object))
}

// OriginsFor is Origins for a user who is at hand, and so has left no stamp on the object.
func (l *Locator) OriginsFor(object *porchv1alpha2.PackageRevision, mayGet MayGet) engine.Origins {
	return origins{l, object.Namespace, object.Spec.RepositoryName, object.Spec.PackageName, mayGet}
}

type origins struct {
	locator *Locator
	// namespace, repository and pkg are those of the revision that is being made.
	namespace, repository, pkg string
	mayGet                     MayGet
}

func (o origins) Revision(ctx context.Context, name string) (engine.Repository, store.Revision, error) {
	found, err := o.locator.Find(ctx, o.namespace, name)
	if errors.Is(err, ErrNotFound) {
		err = &engine.Refusal{Cause: engine.Invalid, Err: err}
	}
	return found.Store, found.Revision, err
}

func (o origins) Git(ctx context.Context, pkg engine.GitPackage) (content.Files, string, error) {
	if err := o.locator.CheckSecretUse(ctx, o.namespace, SecretUse{pkg.Secret, pkg.URL}, o.mayGet); err != nil {
		return nil, "", err
	}
	files, commit, err := o.fetch(ctx, pkg, false)
	if err != nil {
		return nil, "", err
	}
	fetchAbove := func(dir string) (content.Files, error) {
		above := pkg
		above.Directory, above.Ref = dir, commit
		files, _, err := o.fetch(ctx, above, false)
		return files, err
	}
	files, err = packaging.FromRepository(pkg.Directory, files, o.locator.Limits, fetchAbove)
	if _, unfit := errors.AsType[*packaging.Unfit](err); unfit {
		err = &engine.Refusal{Cause: engine.Invalid, Err: err}
	}
	return files, commit, err
}

func (o origins) fetch(ctx context.Context, pkg engine.GitPackage, registered bool) (content.Files, string, error) {
	remote := o.locator.remote(o.namespace, pkg.URL, "", pkg.Secret, true)
	remote.Registered = registered
	return o.locator.Store.Fetch(ctx, remote, pkg.Directory, pkg.Ref)
}

// Locked prefers a registered repository, which has the credentials and usually the commit.
func (o origins) Locked(ctx context.Context, lock kptfile.Lock) (content.Files, error) {
	registered, err := o.locator.RegisteredAt(ctx, o.namespace, lock.Repo)
	if err != nil {
		return nil, err
	}
	var places []engine.GitPackage
	for i := range registered {
		repository := &registered[i]
		git := repository.Spec.Git
		for _, pkg := range lockedPackages(lock, strings.Trim(git.Directory, "/")) {
			if files, ok := o.cached(ctx, repository, pkg, lock.Commit); ok {
				return files, nil
			}
			places = append(places, engine.GitPackage{
				URL: git.Repo, Directory: path.Join(git.Directory, pkg), Secret: git.SecretRef.Name,
			})
		}
	}

	var first error
	for _, place := range places {
		place.Ref = lock.Commit
		files, _, err := o.fetch(ctx, place, true)
		// A directory that is no package is not in a Repository's terms, so only the lock's own place can be meant.
		if _, isPackage := files[krm.KptfileName]; isPackage && err == nil {
			return files, nil
		}
		first = cmp.Or(first, err)
	}
	files, _, err := o.Git(ctx, o.ClonedFrom(ctx, lock))
	if err != nil {
		return nil, withCure(lock, cmp.Or(first, err))
	}
	return files, nil
}

// lockedPackages returns the packages of a Repository that a lock may mean. A lock that Porch writes leaves the
// Repository's directory out, and one that kpt writes has it in.
func lockedPackages(lock kptfile.Lock, directory string) []string {
	locked := strings.Trim(lock.Directory, "/")
	packages := []string{locked}
	if inner, ok := strings.CutPrefix(locked, directory+"/"); ok {
		packages = append(packages, inner)
	}
	// A tag has the whole path, which tells the directories of one remote apart.
	if tagged := path.Dir(lock.Ref); strings.HasSuffix("/"+tagged, "/"+locked) {
		return slices.DeleteFunc(packages, func(pkg string) bool { return path.Join(directory, pkg) != tagged })
	}
	return packages
}

// cached treats a failure as a miss, since a fetch follows and reports it.
func (o origins) cached(
	ctx context.Context, repository *configv1alpha1.Repository, pkg, commit string,
) (content.Files, bool) {
	repo, err := o.locator.Open(repository)
	if err != nil {
		return nil, false
	}
	// By commit, since the revision may be deleted, or be the branch's own and have moved on.
	files, err := repo.Files(ctx, store.Revision{Key: store.Key{Package: pkg}, Commit: commit})
	return files, err == nil
}

// ClonedFrom is the lock's own place, with the URL and Secret of the revision that first cloned it, if that is left.
func (o origins) ClonedFrom(ctx context.Context, lock kptfile.Lock) engine.GitPackage {
	place := engine.GitPackage{URL: lock.Repo, Directory: lock.Directory, Ref: lock.Commit}
	var sources []*porchv1alpha2.PackageSource
	if o.locator.V1alpha1 != nil {
		sources = o.locator.V1alpha1.Sources(client.ObjectKey{Namespace: o.namespace, Name: o.repository}, o.pkg)
	}
	siblings, _ := o.locator.Revisions(ctx, o.namespace, ByPackage, PackageKey(o.repository, o.pkg))
	for i := range siblings {
		sources = append(sources, siblings[i].Spec.Source)
	}
	for _, source := range sources {
		if source == nil || source.CloneFrom == nil || source.CloneFrom.Git == nil {
			continue
		}
		if git := source.CloneFrom.Git; NormalURL(git.Repo) == NormalURL(lock.Repo) {
			place.URL, place.Secret = git.Repo, git.SecretRef.Name
		}
	}
	return place
}

// NormalURL drops what a lock adds to a URL or leaves out of it.
func NormalURL(url string) string {
	return strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(store.RedactURL(url), ".git"), "/"), ".git")
}
