// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/store"
)

// V1alpha1 is what the rest of the product asks of the v1alpha1 API, whose revisions have no objects in the cluster.
type V1alpha1 interface {
	// Current returns a revision of the Repository that was found, or nil, and adds what its record has. It sees every
	// write that was acknowledged.
	Current(ctx context.Context, found *Found, key store.Key) (*store.Revision, error)
	// Dependents names the v1alpha1 revisions that were cloned from a revision, or upgraded to it.
	Dependents(ctx context.Context, upstream client.ObjectKey) ([]string, error)
	// Sources returns how each revision of a package was made.
	Sources(ctx context.Context, repository client.ObjectKey, pkg string) []*porchv1alpha2.PackageSource
	// Recorded returns the Key, State, OnBranch, Ref, Commit and Tree of each revision that has a record.
	Recorded(ctx context.Context, repository *configv1alpha1.Repository) ([]store.Revision, error)
	// Published returns those revisions of a package.
	Published(repository client.ObjectKey, pkg string) []Published
	// WatchPublished registers a function that hears of each published revision, and again when it changes or goes.
	// It must not block.
	WatchPublished(func(repository client.ObjectKey, pkg string, judged bool))
	// Sync is part of the full sync of every Repository, and comes before discovery.
	Sync(ctx context.Context, repository *configv1alpha1.Repository) error
	// CarryOver gives an object that discovery is about to create what its revision had under v1alpha1.
	CarryOver(
		ctx context.Context, repo engine.Repository, rev store.Revision, object *porchv1alpha2.PackageRevision,
	) error
}

// Published is a published revision of either API, as far as its health goes.
type Published struct {
	Latest bool
	Tree   string
	// Dated is the commit that published it.
	store.Dated
	// Healthy is nil if it has no such condition.
	Healthy *metav1.Condition
	// SetHealthy replaces or removes the condition. It fails with store.ErrConflict if the revision has changed.
	SetHealthy func(context.Context, *metav1.Condition) error
}

// unmigrated finds a revision of a Repository that has no v1alpha2 objects. Without a record to compare the
// snapshot with, it asks the remote.
func (l *Locator) unmigrated(ctx context.Context, found *Found, key store.Key) (rev *store.Revision, err error) {
	if l.V1alpha1 != nil {
		if rev, found.MetadataErr = l.V1alpha1.Current(ctx, found, key); found.MetadataErr == nil {
			return rev, nil
		}
	}
	return Current(ctx, found.Store, key, func(*store.Revision) bool { return false })
}

// Dependents names the revisions, of either API, that keep a revision from being deleted. It may go by several names.
func (l *Locator) Dependents(ctx context.Context, namespace string, names ...string) ([]string, error) {
	var dependents []string
	for _, name := range names {
		objects, err := l.InAnyShard(ctx, namespace, "", ByUpstream, name)
		if err != nil {
			return nil, fmt.Errorf("looking for dependents: %w", err)
		}
		for i := range objects {
			if object := &objects[i]; !Terminating(*object) && !l.leftOver(ctx, object) {
				dependents = append(dependents, object.Name)
			}
		}
		if l.V1alpha1 != nil {
			others, err := l.V1alpha1.Dependents(ctx, client.ObjectKey{Namespace: namespace, Name: name})
			if err != nil {
				return nil, fmt.Errorf("looking for v1alpha1 dependents: %w", err)
			}
			dependents = append(dependents, others...)
		}
	}
	slices.Sort(dependents)
	return slices.DeleteFunc(slices.Compact(dependents), func(name string) bool {
		return slices.Contains(names, name)
	}), nil
}

// leftOver reports whether an object's Repository has been rolled back, so that v1alpha1 speaks for its revision.
func (l *Locator) leftOver(ctx context.Context, object *porchv1alpha2.PackageRevision) bool {
	repository := &configv1alpha1.Repository{}
	err := l.Cache.Get(ctx, client.ObjectKey{Namespace: object.Namespace, Name: object.Spec.RepositoryName}, repository)
	return l.V1alpha1 != nil && err == nil && !repository.Migrated()
}
