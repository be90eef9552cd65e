// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

const repositoryField = "spec.repository"

// Owns reports whether this shard reconciles the Repository and its revisions. Any shard may read them.
func (l *Locator) Owns(repository *configv1alpha1.Repository) bool {
	return repository.Labels[configv1alpha1.ShardLabel] == l.Shard
}

// OwnsNamed is Owns for a Repository that may not exist. What a deleted one leaves behind is the default shard's.
func (l *Locator) OwnsNamed(ctx context.Context, namespace, name string) (bool, error) {
	key, repository := client.ObjectKey{Namespace: namespace, Name: name}, &configv1alpha1.Repository{}
	err := l.Cache.Get(ctx, key, repository, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		err = l.Live.Get(ctx, key, repository)
	}
	return l.Owns(repository), client.IgnoreNotFound(err)
}

// MayOwn is Owns from the cache alone, and holds for a Repository that is not in it yet.
func (l *Locator) MayOwn(ctx context.Context, key client.ObjectKey) bool {
	repository := &configv1alpha1.Repository{}
	return l.Cache.Get(ctx, key, repository, client.UnsafeDisableDeepCopy) != nil || l.Owns(repository)
}

// listPage bounds the objects of other shards that are in memory at once.
const listPage = 500

// InAnyShard is Revisions for a question that may be about another shard's objects, which a named shard has to put to
// the API server. The repository narrows that, and may be empty.
func (l *Locator) InAnyShard(
	ctx context.Context, namespace, repository string, index Index, key string,
) (found []porchv1alpha2.PackageRevision, _ error) {
	if l.Shard == "" {
		return l.Revisions(ctx, namespace, index, key)
	}
	narrowed := client.MatchingFields{}
	if repository != "" {
		narrowed[repositoryField] = repository
	}
	for next := ""; ; {
		var page porchv1alpha2.PackageRevisionList
		err := l.Live.List(ctx, &page, client.InNamespace(namespace), narrowed, client.Limit(listPage),
			client.Continue(next))
		for i := range page.Items {
			if slices.Contains(indexKeys[index](&page.Items[i]), key) {
				found = append(found, page.Items[i])
			}
		}
		if next = page.Continue; err != nil || next == "" {
			return found, err
		}
	}
}

// Unseen returns the metadata of a Repository's objects that this shard does not have in its cache yet.
func (l *Locator) Unseen(
	ctx context.Context, repository *configv1alpha1.Repository,
) ([]metav1.PartialObjectMetadata, error) {
	if l.Shard == "" {
		return nil, nil
	}
	var all metav1.PartialObjectMetadataList
	all.SetGroupVersionKind(porchv1alpha2.SchemeGroupVersion.WithKind("PackageRevisionList"))
	err := l.Live.List(ctx, &all, client.InNamespace(repository.Namespace),
		client.MatchingFields{repositoryField: repository.Name})
	return slices.DeleteFunc(all.Items, func(object metav1.PartialObjectMetadata) bool {
		return l.Cache.Get(ctx, client.ObjectKeyFromObject(&object), &porchv1alpha2.PackageRevision{},
			client.UnsafeDisableDeepCopy) == nil
	}), err
}
