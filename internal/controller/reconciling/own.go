// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package reconciling is what the controllers do alike: read their own writes, tell three kinds of trouble apart,
// and write a status.
package reconciling

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/internal/controller/objects"
)

// unknown is the version that a failed write left, since it may have landed all the same.
const unknown = ""

var conflictBackoff = wait.Backoff{Steps: 10, Duration: 2 * time.Millisecond, Factor: 1.5, Jitter: 0.5}

// Object is a pointer to an API type.
type Object[T any] interface {
	*T
	client.Object
}

// Own reads and writes the objects of a controller's own kind.
type Own[T any, P Object[T]] struct {
	client client.Client
	live   client.Reader
	// written maps an object's key to the resourceVersion of our last write, until the cache has that.
	written sync.Map
}

// NewOwn uses the manager's cache.
func NewOwn[T any, P Object[T]](mgr ctrl.Manager) *Own[T, P] {
	return &Own[T, P]{client: mgr.GetClient(), live: mgr.GetAPIReader()}
}

// Get never returns an object older than our last write to it, which would look like a request to undo that.
func (o *Own[T, P]) Get(ctx context.Context, key client.ObjectKey) (P, error) {
	object := P(new(T))
	err := o.client.Get(ctx, key, object)
	if written, ok := o.written.Load(key); ok && err == nil {
		order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), written.(string))
		if err != nil || order < 0 {
			return o.getLive(ctx, key)
		}
	}
	if client.IgnoreNotFound(err) == nil {
		o.written.Delete(key)
	}
	return object, err
}

func (o *Own[T, P]) getLive(ctx context.Context, key client.ObjectKey) (P, error) {
	object := P(new(T))
	err := o.live.Get(ctx, key, object)
	if err == nil {
		o.written.Store(key, object.GetResourceVersion())
	}
	return object, err
}

// Patch stores the difference from before, and fails with a conflict if the object has changed since that was read.
func (o *Own[T, P]) Patch(ctx context.Context, object, before P) error {
	return o.note(object, o.client.Patch(ctx, object, objects.LockedPatch(before)))
}

// UpdateStatus fails with a conflict if the object has changed since it was read.
func (o *Own[T, P]) UpdateStatus(ctx context.Context, object P) error {
	// The server would only decode these, and ignore them.
	object.SetManagedFields(nil)
	return o.note(object, o.client.Status().Update(ctx, object))
}

// WriteStatus calls set on a copy of the object, and stores the status if set says that it changed. After a conflict
// it does the same with the object as it is by then, so what a pass did is recorded even if a client was quicker.
// It returns the object if it wrote to it, and nil if there was nothing to write or the object has gone.
func (o *Own[T, P]) WriteStatus(ctx context.Context, seen P, set func(P) (changed bool, err error)) (P, error) {
	var written P
	object, stale := seen.DeepCopyObject().(P), false
	err := retry.RetryOnConflict(conflictBackoff, func() (err error) {
		if stale {
			object, err = o.getLive(ctx, client.ObjectKeyFromObject(seen))
			if err != nil || object.GetUID() != seen.GetUID() {
				return err
			}
		}
		stale = true
		if changed, err := set(object); err != nil || !changed {
			return err
		}
		if err = o.UpdateStatus(ctx, object); err == nil {
			written = object
		}
		return err
	})
	return written, client.IgnoreNotFound(err)
}

func (o *Own[T, P]) note(object P, err error) error {
	switch key := client.ObjectKeyFromObject(object); {
	case err == nil:
		o.written.Store(key, object.GetResourceVersion())
	case !apierrors.IsNotFound(err):
		o.written.Store(key, unknown)
	}
	return err
}
