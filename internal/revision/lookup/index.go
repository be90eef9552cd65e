// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
)

// Index is a way to find PackageRevisions without listing their namespace.
type Index string

const (
	// ByRepository takes a Repository's name.
	ByRepository Index = "repository"
	// ByName takes a derived name.
	ByName Index = "derivedName"
	// ByPackage takes a PackageKey.
	ByPackage Index = "package"
	// ByLatest takes a PackageKey, and gives the objects that are labelled latest.
	ByLatest Index = "latest"
	// ByUpstream takes a name, and gives the dependents that use it.
	ByUpstream Index = "upstream"
	// ByAwaited takes an AwaitedRevision, AwaitedRepository or AwaitedSecret, and gives the objects whose source
	// or subpackage operation is held up and names it.
	ByAwaited Index = "awaited"

	repositoriesBySecret = "secret"
	repositoriesByURL    = "url"
)

// PackageKey identifies a package within a namespace.
func PackageKey(repository, pkg string) string { return repository + "/" + pkg }

// AwaitedRevision is a key of ByAwaited.
func AwaitedRevision(name string) string { return "revision/" + name }

// AwaitedRepository is a key of ByAwaited.
func AwaitedRepository(name string) string { return "repository/" + name }

// AwaitedSecret is a key of ByAwaited.
func AwaitedSecret(name string) string { return "secret/" + name }

// Revisions returns cached objects, which the caller must not change. A named shard has only its own.
func (l *Locator) Revisions(
	ctx context.Context, namespace string, index Index, key string,
) ([]porchv1alpha2.PackageRevision, error) {
	var list porchv1alpha2.PackageRevisionList
	err := l.Cache.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{string(index): key},
		client.UnsafeDisableDeepCopy)
	return list.Items, err
}

type revisionObject = *porchv1alpha2.PackageRevision

func packageKeys(o revisionObject) []string {
	return []string{PackageKey(o.Spec.RepositoryName, o.Spec.PackageName)}
}

var indexKeys = map[Index]func(revisionObject) []string{
	ByRepository: func(o revisionObject) []string { return []string{o.Spec.RepositoryName} },
	ByName:       func(o revisionObject) []string { return []string{revision.NameOf(o).String()} },
	ByPackage:    packageKeys,
	ByLatest: func(o revisionObject) []string {
		if o.Labels[porchv1alpha2.LatestRevisionLabel] != "true" {
			return nil
		}
		return packageKeys(o)
	},
	ByUpstream: upstreams,
	ByAwaited:  awaited,
}

// AddIndexes registers the indexes that a Locator needs.
func AddIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	for index, keys := range indexKeys {
		if err := addIndex(ctx, indexer, &porchv1alpha2.PackageRevision{}, string(index), keys); err != nil {
			return err
		}
	}
	for index, key := range map[string]func(*configv1alpha1.Repository) []string{
		repositoriesBySecret: func(r *configv1alpha1.Repository) []string {
			return []string{r.Spec.Git.SecretRef.Name, r.Spec.Git.SigningSecretRef.Name}
		},
		repositoriesByURL: revision.URLsOf,
	} {
		keys := func(repository *configv1alpha1.Repository) []string {
			if repository.Spec.Git == nil {
				return nil
			}
			return key(repository)
		}
		if err := addIndex(ctx, indexer, &configv1alpha1.Repository{}, index, keys); err != nil {
			return err
		}
	}
	return addIndex(ctx, indexer, &configv1alpha1.Repository{}, repositoriesByWebhook, webhookKeys)
}

func addIndex[T client.Object](
	ctx context.Context, indexer client.FieldIndexer, kind T, name string, keys func(T) []string,
) error {
	if err := indexer.IndexField(ctx, kind, name, func(object client.Object) []string {
		return keys(object.(T))
	}); err != nil {
		return fmt.Errorf("adding index %s: %w", name, err)
	}
	return nil
}

// upstreams are the revisions that an object depends on. A copy depends on none.
func upstreams(object *porchv1alpha2.PackageRevision) []string {
	var names []string
	if source := revision.Source(object); source != nil {
		names = append(names, UpstreamName(source.CloneFrom, source.Upgrade))
	}
	if operation := object.Spec.SubpackageOperation; operation != nil {
		names = append(names, UpstreamName(operation.CloneFrom, operation.Upgrade))
	}
	for _, upstream := range object.Status.SubpackageUpstreams {
		names = append(names, upstream.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// UpstreamName returns the revision that a clone or an upgrade follows, or "".
func UpstreamName(clone *porchv1alpha2.UpstreamPackage, upgrade *porchv1alpha2.PackageUpgradeSpec) string {
	switch {
	case clone != nil && clone.UpstreamRef != nil:
		return clone.UpstreamRef.Name
	case upgrade != nil:
		return upgrade.NewUpstream.Name
	}
	return ""
}

func awaited(object *porchv1alpha2.PackageRevision) []string {
	var names, keys []string
	add := func(clone *porchv1alpha2.UpstreamPackage, upgrade *porchv1alpha2.PackageUpgradeSpec) {
		names = append(names, UpstreamName(clone, upgrade))
		if upgrade != nil {
			names = append(names, upgrade.OldUpstream.Name, upgrade.CurrentPackage.Name)
		}
	}
	if source := object.Spec.Source; source != nil && object.Status.CreationSource == "" {
		add(source.CloneFrom, source.Upgrade)
		if source.CopyFrom != nil {
			names = append(names, source.CopyFrom.Name)
		}
	}
	if operation := revision.PendingOperation(object); operation != nil {
		add(operation.CloneFrom, operation.Upgrade)
	}
	pending := porchv1alpha2.PackageRevisionSpec{SubpackageOperation: revision.PendingOperation(object)}
	if object.Status.CreationSource == "" {
		pending.Source = object.Spec.Source
	}
	for _, remote := range revision.Remotes(pending) {
		if remote.Secret != "" {
			keys = append(keys, AwaitedSecret(remote.Secret))
		}
	}
	for _, name := range names {
		keys = append(keys, AwaitedRevision(name))
		if parsed, err := revision.ParseName(name); err == nil {
			keys = append(keys, AwaitedRepository(parsed.Repository))
		}
	}
	return keys
}
