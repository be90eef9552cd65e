// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// This file deals with what people do to published revisions with git.

func setMoved(seen, before *metastore.Seen, rev store.Revision) {
	var trusted string
	if before != nil && before.State.IsPublished() && before.Number == rev.Number {
		trusted = cmp.Or(before.MovedFrom, before.Tree)
	}
	if seen.MovedFrom = revision.MovedFrom(rev, trusted); seen.MovedFrom != "" {
		moved := porchv1alpha1.Finding(revision.MovedTag(rev, seen.MovedFrom))
		seen.Status.Findings, seen.Status.OpenFindings = []porchv1alpha1.Finding{moved}, 1
		seen.Status.PublishedBy, seen.Status.PublishedAt = "", metav1.Time{}
	}
}

// AcceptMovedTag makes a record trust the content that its tag has now.
func AcceptMovedTag(record *metastore.Record) {
	seen := *record.Seen
	seen.MovedFrom, seen.Status.Findings, seen.Status.OpenFindings = "", nil, 0
	record.Seen = &seen
}

// reportMove and reportLoss put their events on the Repository, since a v1alpha1 revision has no conditions of ours.
func (c *Catalog) reportMove(repo Repository, before, after *metastore.Record) {
	if after.Seen.MovedFrom != "" && (!before.Visible() || before.Seen.Tree != after.Seen.Tree) {
		c.warn(repo, after, porchv1alpha2.ReasonTagMoved, after.Key.Name+": "+after.Seen.Status.Findings[0].Message)
	}
}

// reportLoss leaves out the other states, from which another replica may just have deleted the revision.
func (c *Catalog) reportLoss(repo Repository, record *metastore.Record) {
	if !record.Visible() || record.Seen.State != store.Published || repo.Object.Migrated() {
		return
	}
	if lock := record.Seen.Status.SelfLock; lock != nil && lock.Git != nil {
		c.warn(repo, record, objects.ReasonRevisionLost, revision.Lost(record.Key.Name, lock.Git.Ref, lock.Git.Commit))
	}
}

// warn names the revision as the related object, or else the recorder would fold all events of a reason into one.
func (c *Catalog) warn(repo Repository, about *metastore.Record, reason, note string) {
	if c.Recorder == nil {
		return
	}
	related := &corev1.ObjectReference{
		APIVersion: porchv1alpha1.SchemeGroupVersion.String(), Kind: "PackageRevision",
		Namespace: about.Key.Namespace, Name: about.Key.Name,
	}
	c.Recorder.Eventf(repo.Object, related, corev1.EventTypeWarning, reason, "Sync", "%s",
		content.Clip(note, objects.MaxEventNote))
}
