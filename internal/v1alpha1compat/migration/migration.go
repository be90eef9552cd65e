// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package migration takes a revision's metadata from its record to its v1alpha2 object, and back.
//
// Each way is a three-way merge, so it can run twice, and keeps what a client has since written to the other side.
package migration

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/apis"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

const (
	// versionAnnotation is the version of the record that an object has been given.
	versionAnnotation = metastore.InternalPrefix + "migrated-version"
	// controllerAnnotation is the UID of the owner that had to give way to the Repository as the controller.
	controllerAnnotation = metastore.InternalPrefix + "controller"
)

// ToObject applies what has changed in the record since it last took from the object, which may be new.
// The caller then makes the Repository the object's controller.
func ToObject(from *metastore.Record, object *porchv1alpha2.PackageRevision) {
	if object.Annotations[versionAnnotation] == from.Version.String() {
		return
	}
	var base metastore.Metadata
	if from.Inherited != nil && from.Inherited.UID == object.UID {
		base = from.Inherited.Metadata
	}
	var wanted metav1.ObjectMeta
	from.Metadata.CopyTo(&wanted)
	all := metastore.Metadata{Labels: object.Labels, Annotations: object.Annotations, Owners: object.OwnerReferences,
		Finalizers: object.Finalizers}
	all.Merge(base, portable(wanted, from.Repository)).CopyTo(&object.ObjectMeta)

	revision.Stamp(object, versionAnnotation, from.Version.String())
	if controller := metav1.GetControllerOfNoCopy(&wanted); controller != nil {
		revision.Stamp(object, controllerAnnotation, string(controller.UID))
	}
	if from.ProposedBy != "" {
		revision.Stamp(object, porchv1alpha2.ProposedByAnnotation, from.ProposedBy)
	}
	if from.DeletionProposedBy != "" {
		revision.Stamp(object, porchv1alpha2.DeletionProposedByAnnotation, from.DeletionProposedBy)
	}
	SetSource(object, apis.Source(from.Task))
}

// SetSource keeps the origin of a revision that v1alpha1 created, so that it goes on counting as a dependent.
func SetSource(object *porchv1alpha2.PackageRevision, source *porchv1alpha2.PackageSource) {
	if source != nil && source.Init == nil && object.Spec.Source == nil {
		encoded, _ := json.Marshal(source) // an API type always encodes
		revision.Stamp(object, porchv1alpha2.MigratedSourceAnnotation, string(encoded))
	}
}

// ToRecord applies what has changed in an object that a rollback left, since the record last took from it.
// Owners and finalizers come only the first time: losing them is how a leftover is cleaned up.
func ToRecord(object *porchv1alpha2.PackageRevision, into *metastore.Record) {
	var base metastore.Metadata
	now := portable(object.ObjectMeta, object.Spec.RepositoryName)
	if earlier := into.Inherited; earlier != nil && earlier.UID == object.UID {
		base, now.Owners, now.Finalizers = earlier.Metadata, earlier.Metadata.Owners, earlier.Metadata.Finalizers
		if order, _ := resourceversion.CompareResourceVersion(object.ResourceVersion,
			earlier.ResourceVersion); order <= 0 || base.Equal(now) {
			return
		}
	} else {
		inheritDetails(object, into)
	}
	into.Metadata = into.Metadata.Merge(base, now)
	into.Inherited = &metastore.Inherited{UID: object.UID, ResourceVersion: object.ResourceVersion, Metadata: now}
}

func inheritDetails(object *porchv1alpha2.PackageRevision, into *metastore.Record) {
	if into.Version == 0 {
		into.Created = metav1.MicroTime(object.CreationTimestamp)
	}
	if task := apis.Task(revision.Source(object)); into.Task == nil && task != nil {
		into.Task = Redacted(*task)
	}
	if into.Seen != nil && into.Seen.State == store.Proposed && into.ProposedBy == "" {
		into.ProposedBy, into.ProposedTree = object.Annotations[porchv1alpha2.ProposedByAnnotation],
			object.Status.ProposedTree
	}
	if into.Seen != nil && into.Seen.State == store.DeletionProposed && into.DeletionProposedBy == "" {
		into.DeletionProposedBy = object.Annotations[porchv1alpha2.DeletionProposedByAnnotation]
	}
}

// portable leaves out what is the operator's under v1alpha2, so that no v1alpha1 client can forge it, and
// kubectl's copy of a manifest, which suits only one API.
func portable(object metav1.ObjectMeta, repository string) metastore.Metadata {
	m := metastore.MetadataOf(object)
	maps.DeleteFunc(m.Labels, func(key, _ string) bool { return revision.IsManagedLabel(key) })
	maps.DeleteFunc(m.Annotations, func(key, _ string) bool {
		return slices.Contains(revision.Stamps, key) || key == porchv1alpha2.RenderRequestAnnotation ||
			key == corev1.LastAppliedConfigAnnotation
	})
	m.Finalizers = slices.DeleteFunc(m.Finalizers, func(name string) bool { return name == porchv1alpha2.Finalizer })
	m.Owners = slices.DeleteFunc(m.Owners, func(owner metav1.OwnerReference) bool {
		return lookup.IsRepository(owner, repository)
	})
	for i := range m.Owners {
		if string(m.Owners[i].UID) == object.Annotations[controllerAnnotation] {
			m.Owners[i].Controller = new(true)
		}
	}
	return m
}
