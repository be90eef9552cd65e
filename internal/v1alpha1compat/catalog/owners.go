// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Fate is what has become of an owner.
type Fate int

const (
	Alive Fate = iota
	// Deleted covers an owner that is being deleted.
	Deleted
	// Uninstalled is an owner whose kind the cluster does not have.
	Uninstalled
	// Unreadable is an owner of a kind that we have no permission for.
	Unreadable
)

// FateOf reads an owner uncached.
func (c *Catalog) FateOf(ctx context.Context, namespace string, owner metav1.OwnerReference) (Fate, error) {
	object := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: owner.APIVersion, Kind: owner.Kind}}
	switch err := c.Locator.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: owner.Name}, object); {
	case meta.IsNoMatchError(err):
		return Uninstalled, nil
	case apierrors.IsForbidden(err):
		return Unreadable, nil
	case client.IgnoreNotFound(err) != nil:
		return Alive, err
	case object.UID != owner.UID || object.DeletionTimestamp != nil:
		return Deleted, nil
	}
	return Alive, nil
}
