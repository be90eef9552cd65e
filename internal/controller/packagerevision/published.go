// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/revision"
)

// This file deals with what people do to published revisions with git.

// movedFrom returns the tree that the revision's tag should hold, unless it does, or the move is being accepted.
func (p *pass) movedFrom() (tree, acceptedBy string) {
	if p.revision == nil {
		return "", ""
	}
	if tree = revision.MovedFrom(*p.revision, revision.TrustedTree(p.object, *p.revision)); tree == "" {
		return "", ""
	}
	for _, acceptance := range revision.Acceptances(p.object) {
		if slices.Contains(acceptance.IDs, revision.MovedTag(*p.revision, tree).ID) {
			return "", acceptance.By
		}
	}
	return tree, ""
}

func setMoved(status *porchv1alpha2.PackageRevisionStatus, p *pass) {
	if status.MovedFrom, _ = p.movedFrom(); status.MovedFrom != "" {
		status.Findings, status.OpenFindings = []porchv1alpha2.Finding{
			revision.MovedTag(*p.revision, status.MovedFrom),
		}, 1
		status.PublishedBy, status.PublishedAt = "", nil
	}
}

// reportLoss tells the Repository's admin of a revision that left Git, and not through us. The object goes next.
func (r *Reconciler) reportLoss(p *pass) {
	ref := p.object.Name
	if lock := p.object.Status.SelfLock; lock != nil && lock.Git != nil {
		ref = lock.Git.Ref
	}
	note := revision.Lost(p.object.Name, ref, revision.Commit(p.object))
	r.Recorder.Eventf(p.repository, p.object, corev1.EventTypeWarning, objects.ReasonRevisionLost, "Sync", "%s",
		content.Clip(note, objects.MaxEventNote))
}
