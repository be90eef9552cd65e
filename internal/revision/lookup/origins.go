// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"cmp"
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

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
	repository := store.ID{Namespace: object.Namespace, Name: object.Spec.RepositoryName}
	return l.OriginsFor(repository, object.Spec.PackageName, granted(object))
}

// OriginsFor is Origins for a package's revision that has no object, and so no stamp of what its user may get.
func (l *Locator) OriginsFor(repository store.ID, pkg string, mayGet MayGet) engine.Origins {
	return origins{l, repository.Namespace, repository.Name, pkg, mayGet}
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
	if _, files := o.locator.holder(ctx, o.namespace, lock, registered); files != nil {
		return files, nil
	}
	var first error
	for _, place := range placesOf(lock, registered) {
		files, _, err := o.fetch(ctx, place.GitPackage, true)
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

// ClonedFrom follows a Repository that has moved from the lock's URL.
func (o origins) ClonedFrom(ctx context.Context, lock kptfile.Lock) engine.GitPackage {
	place := o.firstClone(ctx, lock)
	registered, _ := o.locator.RegisteredAt(ctx, o.namespace, lock.Repo)
	switch holder, files := o.locator.holder(ctx, o.namespace, lock, registered); {
	case files == nil && len(registered) > 0 && !sameURL(registered[0].Spec.Git.Repo, lock.Repo):
		place.URL, place.Secret = registered[0].Spec.Git.Repo, registered[0].Spec.Git.SecretRef.Name
	case files == nil || sameURL(holder.URL, lock.Repo):
	case len(registered) > 0:
		return holder
	default:
		// With nothing but the commit to go by, that may as well be a fork.
		place.Copy = &holder
	}
	return place
}

// firstClone is the lock's own place, with the URL and Secret of the revision that first cloned it, if that is left.
func (o origins) firstClone(ctx context.Context, lock kptfile.Lock) engine.GitPackage {
	place := engine.GitPackage{URL: lock.Repo, Directory: lock.Directory, Ref: lock.Commit}
	var sources []*porchv1alpha2.PackageSource
	if o.locator.V1alpha1 != nil {
		sources = o.locator.V1alpha1.Sources(ctx, client.ObjectKey{Namespace: o.namespace, Name: o.repository}, o.pkg)
	}
	siblings, _ := o.locator.Revisions(ctx, o.namespace, ByPackage, PackageKey(o.repository, o.pkg))
	for i := range siblings {
		sources = append(sources, siblings[i].Spec.Source)
	}
	for _, source := range sources {
		if source == nil || source.CloneFrom == nil || source.CloneFrom.Git == nil {
			continue
		}
		if git := source.CloneFrom.Git; sameURL(git.Repo, lock.Repo) {
			place.URL, place.Secret = git.Repo, git.SecretRef.Name
		}
	}
	return place
}
