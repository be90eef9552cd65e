// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"cmp"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// clearRequests removes the annotations that the pass has carried out, unless a user has asked anew meanwhile.
func clearRequests(p *pass, object *porchv1alpha2.PackageRevision) {
	unchanged := func(key string) bool { return object.Annotations[key] == p.object.Annotations[key] }
	if unchanged(porchv1alpha2.AcknowledgeConflictsAnnotation) && unchanged(porchv1alpha2.PendingAcceptanceAnnotation) {
		delete(object.Annotations, porchv1alpha2.AcknowledgeConflictsAnnotation)
		delete(object.Annotations, porchv1alpha2.PendingAcceptanceAnnotation)
	}
	if unchanged(porchv1alpha2.RebaseAnnotation) && (p.outcome.RebaseDone || p.revision.State.IsPublished()) {
		delete(object.Annotations, porchv1alpha2.RebaseAnnotation)
	}
}

// bindApproval deals with an approval that ran ahead of its edits, and has not been carried out. It gets one try:
// from then on it names a tree, so that an edit which was stuck cannot bring in content later.
func bindApproval(p *pass, passErr error, object *porchv1alpha2.PackageRevision) {
	if !p.request.To.IsPublished() || p.request.Approval.By.Name == "" || p.request.Approval.Tree != "" {
		return
	}
	stuck := engine.AsRefusal(passErr) != nil || store.IsMissingOrDenied(passErr)
	switch {
	case p.outcome != nil && !p.revision.State.IsPublished():
		revision.Stamp(object, porchv1alpha2.ApprovedTreeAnnotation, p.outcome.ApprovedTree)
	case stuck && (p.request.Current == nil || p.request.Operation != nil):
		revision.Stamp(object, porchv1alpha2.ApprovedTreeAnnotation,
			cmp.Or(p.request.Approval.EditedTree, revision.NoTree))
	}
}
