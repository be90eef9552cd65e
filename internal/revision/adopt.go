// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// Adopts reports whether an object names no lifecycle of its own, and is yet to learn what Git has.
func Adopts(object *porchv1alpha2.PackageRevision) bool {
	return object.Annotations[porchv1alpha2.AdoptsAnnotation] != ""
}

// GivesWay reports whether twin, which stands for the same revision under another name, only holds the place of an
// adopting object: discovery made it, and nobody has asked or noted anything on it since.
func GivesWay(twin, object *porchv1alpha2.PackageRevision) bool {
	for label := range twin.Labels {
		if !IsManagedLabel(label) {
			return false
		}
	}
	discovered := twin.Annotations[porchv1alpha2.DiscoveredAtAnnotation] != ""
	return Adopts(object) && object.Spec.Source != nil && discovered && twin.Generation == 1 &&
		len(twin.Annotations) == 1 && len(twin.OwnerReferences) <= 1 && len(twin.Finalizers) <= 1
}
