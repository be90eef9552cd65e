// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"encoding/json"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// Stamps are the annotations that only the operator writes.
var Stamps = []string{
	porchv1alpha2.CreatedByAnnotation,
	porchv1alpha2.EditedByAnnotation,
	porchv1alpha2.ProposedByAnnotation,
	porchv1alpha2.ApprovedByAnnotation,
	porchv1alpha2.ApprovedTreeAnnotation,
	porchv1alpha2.ApprovedByRolloutAnnotation,
	porchv1alpha2.ApprovedAsEditorAnnotation,
	porchv1alpha2.DeletionProposedByAnnotation,
	porchv1alpha2.DeletionApprovedByAnnotation,
	porchv1alpha2.PendingAcceptanceAnnotation,
	porchv1alpha2.DecisionsAnnotation,
	porchv1alpha2.AwaitsRepositoryAnnotation,
	porchv1alpha2.AdoptsAnnotation,
	porchv1alpha2.PendingMetadataAnnotation,
	porchv1alpha2.DiscoveredAtAnnotation,
	porchv1alpha2.MigratedSourceAnnotation,
	porchv1alpha2.SecretGrantsAnnotation,
}

// Source returns where a revision came from, whichever API created it, or nil. Only spec.source is ever carried out.
func Source(object *porchv1alpha2.PackageRevision) *porchv1alpha2.PackageSource {
	migrated := object.Annotations[porchv1alpha2.MigratedSourceAnnotation]
	if object.Spec.Source != nil || migrated == "" {
		return object.Spec.Source
	}
	source := &porchv1alpha2.PackageSource{}
	if err := json.Unmarshal([]byte(migrated), source); err != nil {
		return nil
	}
	return source
}
