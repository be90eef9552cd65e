// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package lookup leads from Kubernetes objects and names to Git: a Repository to its store, and a name to its revision.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/access"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host/providers"
)

// ErrNotFound means that a name leads to no revision.
var ErrNotFound = errors.New("not found")

// Locator finds repositories and revisions.
type Locator struct {
	// Cache has the indexes of AddIndexes. Live reads from the API server.
	Cache client.Reader
	Live  client.Reader
	// Writer tells a Repository's leader of a refused push. It is nil outside the manager.
	Writer client.Writer
	// Access says what a user may do.
	Access access.Reviewer
	Store  store.Opener
	// Limits bound the package that a directory without a Kptfile becomes.
	Limits content.Limits
	// UseCABundle makes Repositories trust the Secret <namespace>-ca-bundle.
	UseCABundle bool
	// Shard is the name of this manager's shard, and empty for the default one.
	Shard string
	// V1alpha1 is nil if that API is turned off.
	V1alpha1 V1alpha1

	hosts providers.Pool
	// reported maps a Repository to the time at which this replica last told of a refused push.
	reported sync.Map
}

// Found is a revision, with the objects that lead to it.
type Found struct {
	Repository *configv1alpha1.Repository
	// Object is nil if the revision has none, or only one that a rollback left behind.
	Object   *porchv1alpha2.PackageRevision
	Store    engine.Repository
	Revision store.Revision
	// Metadata is that of the v1alpha1 PackageRevision, if there is one. MetadataErr says why it could not be read.
	Metadata    metav1.ObjectMeta
	MetadataErr error
	// Decisions are the latest that the cluster knows of.
	Decisions []store.Event
}

// Find looks a revision up by its object's name or by its derived name. It sees every write that was acknowledged,
// by any replica.
func (l *Locator) Find(ctx context.Context, namespace, name string) (Found, error) {
	object, id, err := l.object(ctx, namespace, name)
	if err != nil {
		return Found{}, err
	}
	found := Found{Repository: &configv1alpha1.Repository{}}
	err = l.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: id.Repository}, found.Repository)
	if apierrors.IsNotFound(err) || !found.Repository.DeletionTimestamp.IsZero() {
		return Found{}, fmt.Errorf("package revision %q %w: there is no Repository %q", name,
			ErrNotFound, id.Repository)
	} else if err != nil {
		return Found{}, err
	}
	if found.Store, err = l.Open(found.Repository); err != nil {
		return Found{}, fmt.Errorf("package revision %q %w: %w", name, ErrNotFound, err)
	}
	var rev *store.Revision
	if found.Repository.Migrated() {
		found.Object = object
		// A revision that has no object may just have been deleted.
		rev, err = Current(ctx, found.Store, id.Key, func(rev *store.Revision) bool {
			return object != nil && rev != nil && revision.Matches(object, rev)
		})
	} else {
		rev, err = l.unmigrated(ctx, &found, id.Key)
	}
	if err != nil {
		return Found{}, err
	}
	if rev == nil {
		return Found{}, fmt.Errorf("package revision %q %w", name, ErrNotFound)
	}
	if found.Revision = *rev; found.Object != nil {
		found.Decisions = revision.Decisions(found.Object)
		found.Revision.MovedFrom = revision.MovedFrom(*rev, revision.TrustedTree(found.Object, *rev))
	}
	return found, nil
}

// Current returns a revision from the snapshot, or nil. It goes to the remote first if upToDate doubts the snapshot.
func Current(
	ctx context.Context, repo engine.Repository, key store.Key, upToDate func(*store.Revision) bool,
) (*store.Revision, error) {
	rev, err := repo.Find(ctx, key)
	if err != nil || upToDate(rev) {
		return rev, err
	}
	if err := repo.Refresh(ctx); err != nil {
		return nil, err
	}
	return repo.Find(ctx, key)
}

// object reads the PackageRevision that goes by a name, uncached. It is nil if there is none.
func (l *Locator) object(
	ctx context.Context, namespace, name string,
) (*porchv1alpha2.PackageRevision, revision.Name, error) {
	object, err := l.liveObject(ctx, namespace, name)
	if object != nil {
		return object, revision.NameOf(object), nil
	} else if err != nil {
		return nil, revision.Name{}, err
	}
	id, err := revision.ParseName(name)
	if err != nil {
		return nil, id, fmt.Errorf("package revision %q %w: %w", name, ErrNotFound, err)
	}
	aliases, err := l.InAnyShard(ctx, namespace, id.Repository, ByName, name)
	for i := 0; i < len(aliases) && object == nil && err == nil; i++ {
		object, err = l.liveObject(ctx, namespace, aliases[i].Name)
	}
	if object != nil {
		id = revision.NameOf(object)
	}
	return object, id, err
}

func (l *Locator) liveObject(ctx context.Context, namespace, name string) (*porchv1alpha2.PackageRevision, error) {
	object := &porchv1alpha2.PackageRevision{}
	if err := l.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}
