// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
)

// completeSpec fills in a spec that names no lifecycle, so that a manifest can be applied at any stage. A default in
// the schema would not do: it would turn the field back to Draft whenever a client dropped it.
// It reports whether the object is to adopt what Git has. For a create, old is empty.
func completeSpec(old, object *porchv1alpha2.PackageRevision) (adopts bool) {
	spec, created := &object.Spec, old.UID == ""
	switch {
	case spec.RepositoryName == "":
		return false // That is for the schema to refuse.
	case spec.Lifecycle != "" && created:
		// Admission may call us again, with our own answer.
		return revision.Adopts(object) && spec.Lifecycle == porchv1alpha2.LifecycleDraft
	case spec.Lifecycle != "":
		return revision.Adopts(old) && spec.Lifecycle == old.Spec.Lifecycle
	}
	spec.Lifecycle = cmp.Or(old.Spec.Lifecycle, porchv1alpha2.LifecycleDraft)
	// These mirror the Kptfile, which may have more than the manifest ever knew of.
	if isReplaced(object) {
		spec.PackageMetadata = cmp.Or(spec.PackageMetadata, old.Spec.PackageMetadata)
		if spec.ReadinessGates == nil {
			spec.ReadinessGates = old.Spec.ReadinessGates
		}
	}
	return created || revision.Adopts(old)
}

// isReplaced recognises an update from a manifest, such as kubectl replace sends. It drops what it never knew of.
func isReplaced(object *porchv1alpha2.PackageRevision) bool {
	_, kept := object.Labels[porchv1alpha2.RepositoryLabel]
	return !kept
}

// mutable is all that the webhook may change. The rest of the spec reaches validation as it was sent.
type mutable struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Lifecycle       porchv1alpha2.Lifecycle        `json:"lifecycle,omitempty"`
		ReadinessGates  []porchv1alpha2.ReadinessGate  `json:"readinessGates,omitempty"`
		PackageMetadata *porchv1alpha2.PackageMetadata `json:"packageMetadata,omitempty"`
	} `json:"spec"`
}

func mutablePart(object *porchv1alpha2.PackageRevision) mutable {
	part, spec := mutable{Metadata: object.ObjectMeta}, object.Spec
	part.Spec.Lifecycle, part.Spec.ReadinessGates = spec.Lifecycle, spec.ReadinessGates
	part.Spec.PackageMetadata = spec.PackageMetadata
	return part
}

// claimsDiscovered reports whether a manifest brings its source to a revision that was found in Git first.
// The source then never runs.
func claimsDiscovered(old *porchv1alpha2.PackageRevision) bool {
	return old.Spec.Source == nil && revision.Commit(old) != ""
}
