// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

const (
	// markerName is the PackageRev whose annotation names the store in use. It stands for no revision.
	markerName       = "metadata-store"
	markerAnnotation = InternalPrefix + "cache-type"

	moveWorkers = 16
)

// Switch opens the store that --cache-type names, and first brings over what the other one holds.
type Switch struct {
	// Client must not be a cache.
	Client client.WithWatch
	Getenv func(string) string
	// Namespace holds the marker.
	Namespace string
	// Shared says that another manager was running a moment ago. It would go on with the store that it opened.
	Shared bool
}

// Open needs the database only if something has to move. After a crash it carries on, and replicas may run it at once.
func (s Switch) Open(ctx context.Context, cacheType string) (Store, error) {
	wanted := strings.ToUpper(cacheType)
	store, err := Open(cacheType, s.Client, s.Getenv)
	if err != nil {
		return nil, err
	}
	marker, err := s.marker(ctx, wanted, store)
	if err != nil {
		return nil, fmt.Errorf("finding out which metadata store is in use: %w", err)
	}
	inUse := marker.Annotations[markerAnnotation]
	if inUse == wanted {
		return store, nil
	}
	if s.Shared {
		return nil, fmt.Errorf("--cache-type is %s, and a running manager keeps the metadata of v1alpha1 revisions in "+
			"the %s store. Stop all managers, shards too, and start them again: the first moves it", wanted, inUse)
	}
	if err := s.move(ctx, inUse, store); err != nil {
		giveUp := fmt.Sprintf("kubectl -n %s annotate --overwrite packagerevs/%s %s=%s",
			s.Namespace, markerName, markerAnnotation, wanted)
		return nil, fmt.Errorf("--cache-type is %s, and the metadata of v1alpha1 revisions cannot be moved from the "+
			"%s store: %w. Keep the DB_* variables for one start. To give that metadata up instead, run: %s",
			wanted, inUse, err, giveUp)
	}
	before := marker.DeepCopy()
	metav1.SetMetaDataAnnotation(&marker.ObjectMeta, markerAnnotation, wanted)
	return store, s.Client.Patch(ctx, marker, client.MergeFrom(before))
}

// marker makes one if there is none.
func (s Switch) marker(ctx context.Context, wanted string, store Store) (*configv1alpha1.PackageRev, error) {
	marker := &configv1alpha1.PackageRev{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: markerName}}
	key := client.ObjectKeyFromObject(marker)
	if err := s.Client.Get(ctx, key, marker); !apierrors.IsNotFound(err) {
		return marker, err
	}
	inUse, err := s.guess(ctx, wanted, store)
	if err != nil {
		return nil, err
	}
	metav1.SetMetaDataAnnotation(&marker.ObjectMeta, markerAnnotation, inUse)
	if err = s.Client.Create(ctx, marker); apierrors.IsAlreadyExists(err) {
		err = s.Client.Get(ctx, key, marker)
	}
	return marker, err
}

// guess takes the wanted store to be in use, unless it is an empty database and we have written PackageRevs.
func (s Switch) guess(ctx context.Context, wanted string, store Store) (string, error) {
	if wanted == typeCR {
		return wanted, nil
	}
	objects, err := CR{Client: s.Client}.List(ctx, Query{})
	if err != nil || !slices.ContainsFunc(objects.Records, func(record *Record) bool { return !record.Foreign }) {
		return wanted, err
	}
	rows, err := store.List(ctx, Query{Limit: 1})
	if len(rows.Records) > 0 {
		return wanted, err
	}
	return typeCR, err
}

func (s Switch) move(ctx context.Context, inUse string, to Store) error {
	from, err := Open(inUse, s.Client, s.Getenv)
	if err != nil {
		return err
	}
	database, fromDatabase := from.(*DB)
	if !fromDatabase {
		if err := s.moveImports(ctx, from, to); err != nil {
			return err
		}
		return moveRecords(ctx, from, to)
	}
	defer database.pool.Close()
	if err := moveRecords(ctx, from, to); err != nil {
		return err
	}
	return s.removeAnchors(ctx)
}

// moveRecords goes round again for those that changed on the way.
func moveRecords(ctx context.Context, from, to Store) error {
	for {
		page, err := from.List(ctx, Query{})
		if err != nil {
			return err
		}
		if len(page.Records) == 0 {
			return nil
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(moveWorkers)
		for _, record := range page.Records {
			group.Go(func() error {
				if err := moveRecord(ctx, from, to, record.Key); !errors.Is(err, ErrConflict) {
					return err
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

// moveRecord reads the target first. No replica serves from it while the source has the record, so a slow mover
// cannot overwrite what a client has written since.
func moveRecord(ctx context.Context, from, to Store, key Key) error {
	replaced, err := to.Get(ctx, key)
	if err != nil {
		return err
	}
	record, err := from.Get(ctx, key)
	if record == nil {
		return err
	}
	if replaced != nil && replaced.Leaving {
		return to.Remove(ctx, replaced)
	}
	moved := record.Renewed()
	if replaced != nil {
		moved.Version = replaced.Version
	}
	if _, err := to.Put(ctx, moved); err != nil {
		return err
	}
	return from.Remove(ctx, record)
}

// moveImports keeps the DB store's automatic import from running again, and bringing back deleted drafts. The other
// way there is no such import, and its note on a Repository would need our webhook, which is not serving yet.
func (s Switch) moveImports(ctx context.Context, from, to Store) error {
	var repositories configv1alpha1.RepositoryList
	if err := s.Client.List(ctx, &repositories); err != nil {
		return err
	}
	for i := range repositories.Items {
		key := client.ObjectKeyFromObject(&repositories.Items[i])
		progress, err := from.Imported(ctx, key)
		if err == nil && progress != nil {
			err = to.SetImported(ctx, key, *progress)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeAnchors takes away those of the database, whose finalizers nobody would remove any more.
func (s Switch) removeAnchors(ctx context.Context) error {
	var objects configv1alpha1.PackageRevList
	if err := s.Client.List(ctx, &objects); err != nil {
		return err
	}
	for i := range objects.Items {
		anchor := &objects.Items[i]
		if anchor.Annotations[AnchorAnnotation] == "" {
			continue
		}
		before := anchor.DeepCopy()
		anchor.Finalizers = nil
		err := s.Client.Patch(ctx, anchor, client.MergeFrom(before))
		if err == nil {
			err = s.Client.Delete(ctx, anchor)
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
