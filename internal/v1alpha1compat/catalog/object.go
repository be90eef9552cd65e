// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// PackageRevision returns a visible record as clients see it. The caller may change the result.
func PackageRevision(record *metastore.Record) *porchv1alpha1.PackageRevision {
	name, seen := record.Name(), record.Seen
	object := &porchv1alpha1.PackageRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:         record.Key.Namespace,
			Name:              record.Key.Name,
			UID:               prr.UID(record.Key.Namespace, record.Key.Name),
			CreationTimestamp: metav1.Time(record.Created).Rfc3339Copy(),
			DeletionTimestamp: record.Deleted,
			ManagedFields:     record.ManagedFields,
		},
		Spec: porchv1alpha1.PackageRevisionSpec{
			RepositoryName:  name.Repository,
			PackageName:     name.Package,
			WorkspaceName:   name.Workspace,
			Revision:        seen.Number,
			Lifecycle:       porchv1alpha1.Lifecycle(seen.State),
			ReadinessGates:  seen.Gates,
			PackageMetadata: seen.Metadata,
		},
		Status: seen.Status,
	}
	object.Status.Tree = seen.Tree
	// A dry run's record has never been stored.
	if record.Version != 0 {
		object.ResourceVersion = record.Version.String()
	}
	record.Metadata.CopyTo(&object.ObjectMeta)
	if seen.Latest {
		metav1.SetMetaDataLabel(&object.ObjectMeta, porchv1alpha1.LatestRevisionLabel, "true")
	}
	if record.Task != nil {
		object.Spec.Tasks = []porchv1alpha1.Task{*record.Task}
	}
	object = object.DeepCopy()
	if healthy := record.Healthy(); healthy != nil {
		setHealthy(&object.Status, porchv1alpha1.Condition{
			Type: healthy.Type, Status: string(healthy.Status), Reason: healthy.Reason, Message: healthy.Message,
		})
	}
	return object
}

func setHealthy(status *porchv1alpha1.PackageRevisionStatus, healthy porchv1alpha1.Condition) {
	status.Healthy = &healthy
	status.Conditions = append(slices.DeleteFunc(status.Conditions, func(inKptfile porchv1alpha1.Condition) bool {
		return inKptfile.Type == healthy.Type
	}), healthy)
}
