// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	corev1 "k8s.io/api/core/v1"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// reportDecision marks a change of state that has a reason with an event on the revision.
func (c *Catalog) reportDecision(before, after *metastore.Record) {
	if c.Recorder == nil || !before.Visible() || before.Seen.State == after.Seen.State ||
		before.Seen.State.IsPublished() {
		return
	}
	if reason, note := revision.Announcement((*porchv1alpha2.Decision)(after.Seen.Status.LastDecision)); reason != "" {
		key := after.Key
		c.Recorder.Eventf(&corev1.ObjectReference{
			APIVersion: porchv1alpha1.SchemeGroupVersion.String(), Kind: "PackageRevision",
			Namespace: key.Namespace, Name: key.Name, UID: prr.UID(key.Namespace, key.Name),
		}, nil, corev1.EventTypeNormal, reason, "Update", "%s", content.Clip(note, objects.MaxEventNote))
	}
}
