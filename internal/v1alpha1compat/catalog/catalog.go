// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package catalog keeps the records of v1alpha1 revisions in step with Git.
//
// A record is only ever replaced by what Git held after that record was read, and only at the version that was read.
// So a replica with an old snapshot cannot take a revision back in time.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
	"github.com/porch-operator/porch/internal/v1alpha1compat/migration"
)

// recordTimeout bounds the record of a push, which goes on when the client has hung up.
const recordTimeout = 15 * time.Second

// Catalog joins a metadata store and Git.
type Catalog struct {
	Store metastore.Store
	// Mirror is nil outside the manager, where there is no cache of v1alpha2 objects either.
	Mirror  *metastore.Mirror
	Locator *lookup.Locator
	Engine  *engine.Engine
	Client  client.Client
	// Recorder is nil outside the manager.
	Recorder events.EventRecorder
}

// Repository is a Repository and its Git store.
type Repository struct {
	engine.Repository
	Object *configv1alpha1.Repository
}

// Open makes no request.
func (c *Catalog) Open(object *configv1alpha1.Repository) (Repository, error) {
	repo, err := c.Locator.Open(object)
	return Repository{repo, object}, err
}

// Key is the Repository's own.
func (r Repository) Key() metastore.Key {
	return client.ObjectKeyFromObject(r.Object)
}

// KeyOf returns the key of a revision's record.
func (r Repository) KeyOf(key store.Key) metastore.Key {
	return metastore.Key{Namespace: r.ID.Namespace, Name: revision.Name{Repository: r.ID.Name, Key: key}.String()}
}

// Entry is a revision and its record, in step. Without a Revision, the Record is nil or hidden.
type Entry struct {
	Record   *metastore.Record
	Revision *store.Revision
}

// Amendment changes a record that is about to be stored. It may be called again, with a newer one.
type Amendment func(*metastore.Record)

// Current sees every write that was acknowledged, by any replica. The amendment may be nil.
func (c *Catalog) Current(ctx context.Context, repo Repository, key store.Key, amend Amendment) (Entry, error) {
	for {
		record, err := c.Store.Get(ctx, repo.KeyOf(key))
		if err != nil {
			return Entry{}, err
		}
		found, err := repo.look(ctx, key.Package)
		if err == nil && !repo.agrees(record, found[key]) {
			if err = repo.Refresh(ctx); err == nil {
				found, err = repo.look(ctx, key.Package)
			}
		}
		if err != nil {
			return Entry{}, err
		}
		if entry, err := c.put(ctx, repo, record, found[key], amend); !errors.Is(err, metastore.ErrConflict) {
			return entry, err
		}
	}
}

// update is Current without its reads, for a record that is no newer than the sighting.
func (c *Catalog) update(
	ctx context.Context, repo Repository, key store.Key, known *metastore.Record, seen sighting, amend Amendment,
) (Entry, error) {
	entry, err := c.put(ctx, repo, known, seen, amend)
	if errors.Is(err, metastore.ErrConflict) {
		return c.Current(ctx, repo, key, amend)
	}
	return entry, err
}

// put writes nothing if the record is as it should be.
func (c *Catalog) put(
	ctx context.Context, repo Repository, record *metastore.Record, seen sighting, amend Amendment,
) (Entry, error) {
	if seen.rev == nil {
		if !record.Visible() {
			return Entry{Record: record}, nil
		}
		return Entry{}, c.forget(ctx, repo, record)
	}
	next := &metastore.Record{Key: repo.KeyOf(seen.rev.Key), Details: metastore.Details{Created: Now()}}
	if record != nil {
		next = record.Clone()
	}
	next.Repository = repo.ID.Name
	if !repo.agrees(record, seen) {
		if err := repo.observe(ctx, seen, next); err != nil {
			return Entry{}, err
		}
	}
	if err := c.inherit(ctx, next); err != nil {
		return Entry{}, err
	}
	if amend != nil {
		amend(next)
	}
	if record != nil && next.Equal(record) {
		return Entry{record, seen.rev}, nil
	}
	stored, err := c.Store.Put(ctx, next)
	if err == nil {
		c.reportMove(repo, record, stored)
		c.reportDecision(record, stored)
	}
	return Entry{stored, seen.rev}, err
}

// Now is as precise as a record keeps it.
func Now() metav1.MicroTime {
	return metav1.NewMicroTime(time.Now().Truncate(time.Microsecond))
}

// inherit takes from the object that a rollback left. The first time it reads uncached, since owners come only then.
func (c *Catalog) inherit(ctx context.Context, record *metastore.Record) error {
	object, err := c.Object(ctx, record.Key)
	if err == nil && object != nil && (record.Inherited == nil || record.Inherited.UID != object.UID) {
		key := client.ObjectKeyFromObject(object)
		object = &porchv1alpha2.PackageRevision{}
		err = c.Locator.Live.Get(ctx, key, object)
	}
	if err == nil && object != nil {
		migration.ToRecord(object, record)
	}
	return client.IgnoreNotFound(err)
}

// Object returns the cached v1alpha2 object of a revision, which the caller must not change, or nil.
func (c *Catalog) Object(ctx context.Context, key metastore.Key) (*porchv1alpha2.PackageRevision, error) {
	if c.Mirror == nil {
		return nil, nil
	}
	objects, err := c.Locator.Revisions(ctx, key.Namespace, lookup.ByName, key.Name)
	for i := range objects {
		if !lookup.Terminating(objects[i]) {
			return &objects[i], nil
		}
	}
	return nil, err
}

// Write changes a revision in Git, and records that before it returns: on the revision, and on those of its package
// that change with it. known is the record from Current.
func (c *Catalog) Write(
	ctx context.Context, repo Repository, key store.Key, known *metastore.Record, push func() error, amend Amendment,
) (Entry, error) {
	siblings := byKey(c.Mirror.Package(repo.Key(), key.Package))
	before, err := repo.look(ctx, key.Package)
	if err == nil {
		err = push()
	}
	if err != nil {
		return Entry{}, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	after, err := repo.look(ctx, key.Package)
	recordSiblings := func() {
		for other, seen := range after {
			var err error
			switch {
			case other == key || seen.same(before[other]):
			case repo.agrees(siblings[other], before[other]):
				_, err = c.update(ctx, repo, other, siblings[other], seen, nil)
			default:
				_, err = c.Current(ctx, repo, other, nil)
			}
			if err != nil {
				log.FromContext(ctx).
					Error(err, "Cannot record a revision; the next sync will", "revision", repo.KeyOf(other))
			}
		}
	}
	// The latest label leaves one revision before it reaches another.
	if after[key].latest {
		recordSiblings()
	} else {
		defer recordSiblings()
	}
	var entry Entry
	if err == nil {
		entry, err = c.update(ctx, repo, key, known, after[key], amend)
	}
	if err != nil {
		return Entry{}, fmt.Errorf("the change is in Git, but recording it failed: %w", err)
	}
	return entry, nil
}

func byKey(records []*metastore.Record) map[store.Key]*metastore.Record {
	keyed := make(map[store.Key]*metastore.Record, len(records))
	for _, record := range records {
		keyed[record.Name().Key] = record
	}
	return keyed
}
