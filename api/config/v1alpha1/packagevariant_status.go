// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// Conditions of a PackageVariant. A PackageVariantSet has the first two.
const (
	ConditionReady   = "Ready"
	ConditionStalled = "Stalled"
	// ConditionInjected is there only if the package has injection points.
	ConditionInjected = "Injected"
)

// Reasons of Stalled.
const (
	ReasonValid           = "Valid"
	ReasonValidationError = "ValidationError"
)

// Reasons of a PackageVariant's Ready, besides ReasonError.
const (
	ReasonNoErrors = "NoErrors"
	// ReasonPending is work that Porch finishes by itself.
	ReasonPending = "Pending"
	// ReasonWaitingForUpstream means that the upstream revision is not published yet, or that the latest one
	// is older than what the package has.
	ReasonWaitingForUpstream = "WaitingForUpstream"
	// ReasonWaitingForApproval means that the next change waits until a proposal is rejected or deleted.
	ReasonWaitingForApproval = "WaitingForApproval"
	// ReasonOpenFindings means that the finished draft, or the upstream, has findings to mend or accept.
	ReasonOpenFindings = porchv1alpha2.ReasonOpenFindings
	// ReasonSuperseded means that a revision which the variant no longer wants has someone's edits.
	ReasonSuperseded = porchv1alpha2.ReasonSuperseded
)

// Reasons of Injected.
const (
	ReasonConfigInjected     = "ConfigInjected"
	ReasonNoResourceSelected = "NoResourceSelected"
	// ReasonNotGranted means that Porch may not read the kind of an injection point.
	ReasonNotGranted = "NotGranted"
)

// PackageVariantStatus says how far the downstream package has got.
type PackageVariantStatus struct {
	// conditions holds Stalled, Ready, Injected and, if the downstream Repository has spec.health, Healthy.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation last acted on.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// publishedGeneration is the generation that the variant's last published revision was made from. Whoever has
	// changed the spec since is among the authors of its drafts.
	// +optional
	PublishedGeneration int64 `json:"publishedGeneration,omitempty"`

	// upstream names the PackageRevision that spec.upstream selects.
	// +optional
	Upstream string `json:"upstream,omitempty"`

	// upstreamTree identifies that revision's content.
	// +optional
	UpstreamTree string `json:"upstreamTree,omitempty"`

	// downstreamTargets are the variant's drafts and proposals or, if it has none, the published revision that
	// the branch has. Those that are superseded come last.
	// +optional
	// +listType=atomic
	DownstreamTargets []DownstreamTarget `json:"downstreamTargets,omitempty"`

	// notHealthySince is when the site last stopped being Healthy, or its health could first be read. A rollout's
	// timeout counts from then, however the reason changes meanwhile.
	// +optional
	NotHealthySince *metav1.Time `json:"notHealthySince,omitempty"`

	// notSyncedSince is the same, for being either Synced or Healthy.
	// +optional
	NotSyncedSince *metav1.Time `json:"notSyncedSince,omitempty"`

	// ownedPackages lets the variant find its revisions again when they get new objects, as in a migration.
	// +optional
	// +listType=atomic
	OwnedPackages []OwnedPackage `json:"ownedPackages,omitempty"`
}

// DownstreamTarget is a revision that a variant keeps current.
type DownstreamTarget struct {
	// name of the PackageRevision.
	// +optional
	Name string `json:"name,omitempty"`

	// lifecycle is its state in Git.
	// +optional
	Lifecycle porchv1alpha2.Lifecycle `json:"lifecycle,omitempty"`

	// tree identifies its content, once it needs nothing but an approval.
	// +optional
	Tree string `json:"tree,omitempty"`

	// publishedAt is when it was published.
	// +optional
	PublishedAt *metav1.Time `json:"publishedAt,omitempty"`

	// renderStatus is the outcome of its last render, in the shape that PackageRevisionResources gives it.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	RenderStatus porchv1alpha1.RenderStatus `json:"renderStatus,omitzero"`

	// mergeConflicts are the first conflicts of the upgrade that made it, until it is published.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	MergeConflicts []porchv1alpha2.MergeConflict `json:"mergeConflicts,omitempty"`

	// mergeConflictCount is how many there are in all.
	// +optional
	MergeConflictCount int `json:"mergeConflictCount,omitempty"`

	// openFindings counts the findings that keep it from being proposed.
	// +optional
	OpenFindings int `json:"openFindings,omitempty"`

	// superseded says that the variant holds it back, and that it cannot be proposed or published.
	// +optional
	Superseded bool `json:"superseded,omitempty"`
}

// OwnedPackage lists the revisions of one package that a variant owns.
type OwnedPackage struct {
	Downstream `json:",inline"`

	// repositoryUID is the UID of the Repository when the list was made.
	// +optional
	RepositoryUID types.UID `json:"repositoryUID,omitempty"`

	// apiVersion served the revisions then.
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`

	// workspaces identify the revisions.
	// +optional
	// +listType=atomic
	Workspaces []string `json:"workspaces,omitempty"`

	// lastPublished is the workspace of the variant's last published revision. It stays if that loses its tag.
	// +optional
	LastPublished string `json:"lastPublished,omitempty"`
}

// Settled returns the revision that has all that the variant's spec asks for, or nil. Unless it is published, it needs
// nothing but an approval.
func (v *PackageVariant) Settled() *DownstreamTarget {
	ready := meta.FindStatusCondition(v.Status.Conditions, ConditionReady)
	targets := v.Status.DownstreamTargets
	if ready == nil || ready.ObservedGeneration != v.Generation || len(targets) == 0 || targets[0].Superseded ||
		(ready.Status != metav1.ConditionTrue && ready.Reason != ReasonSuperseded) {
		return nil
	}
	return &targets[0]
}
