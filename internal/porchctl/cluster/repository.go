// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision/apis"
)

// AwaitSync waits until a Repository has been synced as its spec asks, and its revisions can be used.
func (c *Client) AwaitSync(ctx context.Context, repository *configv1alpha1.Repository) error {
	asked := repository.Generation
	repository, err := await(ctx, c, repository, &configv1alpha1.RepositoryList{},
		func(object *configv1alpha1.Repository) string {
			ready := meta.FindStatusCondition(object.Status.Conditions, configv1alpha1.RepositoryReady)
			requested := object.Spec.Sync != nil && object.Spec.Sync.RunOnceAt != nil
			switch {
			case ready == nil || ready.ObservedGeneration < asked:
				return notActedOn
			case ready.Reason == configv1alpha1.ReasonReconciling,
				ready.Reason == configv1alpha1.ReasonReady && requested:
				return "it is being synced"
			}
			return ""
		})
	if err != nil {
		return err
	}
	if ready := meta.FindStatusCondition(repository.Status.Conditions,
		configv1alpha1.RepositoryReady); ready.Reason != configv1alpha1.ReasonReady {
		return fmt.Errorf("repository %q is not ready: %s", repository.Name, ready.Message)
	}
	// Until a discovered object has a status, it has no revision number.
	return c.awaitRevisions(ctx, repository, func(object *porchv1alpha2.PackageRevision) string {
		if len(object.Status.Conditions) == 0 {
			return notActedOn
		}
		return ""
	})
}

// AwaitRemoval waits until a deleted Repository and its objects are gone, so that it can be registered again.
func (c *Client) AwaitRemoval(ctx context.Context, repository *configv1alpha1.Repository) error {
	_, err := await(ctx, c, repository, &configv1alpha1.RepositoryList{},
		func(object *configv1alpha1.Repository) string {
			return releasing(object, configv1alpha1.RepositoryFinalizer)
		})
	if err != nil && !errors.Is(err, errGone) {
		return err
	}
	return c.awaitRevisions(ctx, repository, func(object *porchv1alpha2.PackageRevision) string {
		if !metav1.IsControlledBy(object, repository) {
			return ""
		}
		return releasing(object, porchv1alpha2.Finalizer)
	})
}

// releasing does not wait for other controllers' finalizers.
func releasing(object client.Object, finalizer string) string {
	if object.GetDeletionTimestamp().IsZero() || slices.Contains(object.GetFinalizers(), finalizer) {
		return "it is being released"
	}
	return ""
}

// awaitRevisions waits until none of a Repository's v1alpha2 objects is pending.
func (c *Client) awaitRevisions(
	ctx context.Context, repository *configv1alpha1.Repository, check pending[porchv1alpha2.PackageRevision],
) error {
	if !repository.Migrated() {
		return nil
	}
	ctx, cancel := c.deadline(ctx)
	defer cancel()
	for {
		list := &porchv1alpha2.PackageRevisionList{}
		own := client.MatchingFields{apis.RepositoryField: repository.Name}
		if err := c.Kube.List(ctx, list, client.InNamespace(repository.Namespace), own); err != nil {
			return err
		}
		// The controller takes them roughly in order, so few lists are needed.
		var last *porchv1alpha2.PackageRevision
		for i := range list.Items {
			if check(&list.Items[i]) != "" {
				last = &list.Items[i]
			}
		}
		if last == nil {
			return nil
		}
		if _, err := await(ctx, c, last, &porchv1alpha2.PackageRevisionList{}, check); err != nil &&
			!errors.Is(err, errGone) {
			return err
		}
	}
}
