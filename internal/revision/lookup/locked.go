// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// RegisteredAt returns the Repositories of a namespace that have a URL, and then those that have had it.
func (l *Locator) RegisteredAt(ctx context.Context, namespace, url string) ([]configv1alpha1.Repository, error) {
	var list configv1alpha1.RepositoryList
	err := l.Cache.List(ctx, &list, client.InNamespace(namespace),
		client.MatchingFields{repositoriesByURL: revision.NormalURL(url)})
	return preferring(list.Items, func(r *configv1alpha1.Repository) bool { return sameURL(r.Spec.Git.Repo, url) }), err
}

func sameURL(a, b string) bool {
	return revision.NormalURL(a) == revision.NormalURL(b)
}

func preferring(
	all []configv1alpha1.Repository, first func(*configv1alpha1.Repository) bool,
) []configv1alpha1.Repository {
	rank := map[bool]int{false: 1}
	slices.SortFunc(all, func(a, b configv1alpha1.Repository) int {
		return cmp.Or(rank[first(&a)]-rank[first(&b)], cmp.Compare(a.Name, b.Name))
	})
	return all
}

// LockedFiles returns the files that an upstreamLock points to, or nil if it leads to no Repository of the namespace.
func (l *Locator) LockedFiles(ctx context.Context, namespace string, lock kptfile.Lock) (content.Files, error) {
	if registered, err := l.RegisteredAt(ctx, namespace, lock.Repo); err != nil {
		return nil, err
	} else if len(registered) == 0 {
		_, files := l.holder(ctx, namespace, lock, nil)
		return files, nil
	}
	return l.Origins(&porchv1alpha2.PackageRevision{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}).
		Locked(ctx, lock)
}

// lockedPlace is a package of a Repository that a lock may mean.
type lockedPlace struct {
	engine.GitPackage
	repository *configv1alpha1.Repository
	pkg        string
}

func placesOf(lock kptfile.Lock, repositories []configv1alpha1.Repository) (places []lockedPlace) {
	for i := range repositories {
		git := repositories[i].Spec.Git
		if git == nil {
			continue
		}
		for _, pkg := range lockedPackages(lock, strings.Trim(git.Directory, "/")) {
			places = append(places, lockedPlace{engine.GitPackage{
				URL: git.Repo, Directory: path.Join(git.Directory, pkg), Ref: lock.Commit, Secret: git.SecretRef.Name,
			}, &repositories[i], pkg})
		}
	}
	return places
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

// holder finds the locked commit in the caches of the Repositories that have had the lock's URL. If there are none, as
// after a move and a rebuild, any may have it: a commit's ID proves its content. A failure is a miss, with nil files.
func (l *Locator) holder(
	ctx context.Context, namespace string, lock kptfile.Lock, registered []configv1alpha1.Repository,
) (engine.GitPackage, content.Files) {
	places := placesOf(lock, registered)
	if len(registered) == 0 {
		places = l.namesakes(ctx, namespace, lock)
	}
	for _, place := range places {
		repo, err := l.Open(place.repository)
		if err != nil {
			continue
		}
		// By commit, since the revision may be deleted, or be the branch's own and have moved on.
		locked := store.Revision{Key: store.Key{Package: place.pkg}, Commit: lock.Commit}
		if files, err := repo.Files(ctx, locked); err == nil {
			return place.GitPackage, files
		}
	}
	return engine.GitPackage{}, nil
}

// namesakes returns the namespace's packages that have the lock's name, with blueprints first.
func (l *Locator) namesakes(ctx context.Context, namespace string, lock kptfile.Lock) []lockedPlace {
	var all configv1alpha1.RepositoryList
	if l.Cache.List(ctx, &all, client.InNamespace(namespace), client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	blueprints := func(r *configv1alpha1.Repository) bool { return !r.Spec.Deployment }
	return slices.DeleteFunc(placesOf(lock, preferring(all.Items, blueprints)), func(place lockedPlace) bool {
		name := place.repository.Name
		objects, _ := l.InAnyShard(ctx, namespace, name, ByPackage, PackageKey(name, place.pkg))
		recorded := l.V1alpha1 != nil &&
			len(l.V1alpha1.Sources(ctx, client.ObjectKeyFromObject(place.repository), place.pkg)) > 0
		return !Working(place.repository) || (len(objects) == 0 && !recorded)
	})
}

// withCure says what to do about a locked commit that is gone, as it is after the upstream's history was rewritten.
func withCure(lock kptfile.Lock, err error) error {
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return fmt.Errorf("%w. Nothing shows that %s still has the content that the package was made from. Push that "+
		"commit to the upstream again, under any ref; or, if you know that the content is the same, publish a copy of "+
		"the package whose Kptfile has the present commit of %[2]s in upstreamLock.git.commit", err, lock.Ref)
}
