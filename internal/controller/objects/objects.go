// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package objects holds the writes to a PackageRevision that both controllers make.
package objects

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// ReasonRevisionLost is that of a Repository's event about a revision that someone removed with git.
const ReasonRevisionLost = "RevisionLost"

// MaxEventNote is the longest note that the API server takes.
const MaxEventNote = 1024

// Own makes the Repository the object's first owner and its controller. Other owners stay, as plain owners.
func Own(object *porchv1alpha2.PackageRevision, repository *configv1alpha1.Repository) {
	owners := []metav1.OwnerReference{*metav1.NewControllerRef(repository, lookup.RepositoryKind)}
	for _, owner := range object.OwnerReferences {
		if lookup.IsRepository(owner, repository.Name) {
			continue
		}
		if ptr.Deref(owner.Controller, false) {
			owner.Controller = new(false)
		}
		owners = append(owners, owner)
	}
	object.OwnerReferences = owners
	revision.LabelShard(&object.ObjectMeta, repository)
}

// SendToShard shows an object to the shard of its Repository, unless that sees it already.
func SendToShard(
	ctx context.Context, writer client.Writer, object metav1.ObjectMeta, repository *configv1alpha1.Repository,
) error {
	if object.Labels[configv1alpha1.ShardLabel] == repository.Labels[configv1alpha1.ShardLabel] {
		return nil
	}
	before := &porchv1alpha2.PackageRevision{ObjectMeta: object}
	sent := before.DeepCopy()
	revision.LabelShard(&sent.ObjectMeta, repository)
	return client.IgnoreNotFound(writer.Patch(ctx, sent, client.MergeFrom(before)))
}

// Owned reports whether the object has its Repository as an owner.
func Owned(object *porchv1alpha2.PackageRevision) bool {
	return slices.ContainsFunc(object.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return lookup.IsRepository(owner, object.Spec.RepositoryName)
	})
}

// Release removes our finalizer, if the object is still as given. It changes its argument.
func Release(ctx context.Context, writer client.Writer, object *porchv1alpha2.PackageRevision) error {
	before := object.DeepCopy()
	if !controllerutil.RemoveFinalizer(object, porchv1alpha2.Finalizer) {
		return nil
	}
	revision.Label(object, false)
	if err := writer.Patch(ctx, object, LockedPatch(before)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("removing the finalizer of %s: %w", object.Name, err)
	}
	return nil
}

// Discard deletes an object and leaves Git alone.
func Discard(ctx context.Context, writer client.Writer, object *porchv1alpha2.PackageRevision) error {
	object = object.DeepCopy()
	if err := Release(ctx, writer, object); err != nil || !object.DeletionTimestamp.IsZero() {
		return err
	}
	unchanged := client.Preconditions{UID: &object.UID, ResourceVersion: &object.ResourceVersion}
	if err := writer.Delete(ctx, object, unchanged); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting %s: %w", object.Name, err)
	}
	return nil
}

// LockedPatch is a merge patch that fails if the object has changed since it was read.
func LockedPatch(before client.Object) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}
