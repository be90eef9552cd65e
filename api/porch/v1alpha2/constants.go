// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

// Finalizer holds a PackageRevision until Git has been dealt with.
const Finalizer = "porch.kpt.dev/packagerevisions"

// Labels that the controller keeps.
const (
	RepositoryLabel = "porch.kpt.dev/repository"
	// LatestRevisionLabel is "true" on a package's highest published revision, and "false" on the others.
	LatestRevisionLabel = "porch.kpt.dev/latest-revision"
	// KptfileLabelPrefix is followed by the key of a Kptfile label, with "/" written as "__".
	KptfileLabelPrefix = "porch.kpt.dev/kptfile-label__"
)

// Annotations that clients set.
const (
	// RenderRequestAnnotation asks for a render with each new value.
	RenderRequestAnnotation = "porch.kpt.dev/render-request"
	// PushOnRenderFailureAnnotation, set to "true", stores the files of a failed render.
	PushOnRenderFailureAnnotation = "porch.kpt.dev/push-on-render-failure"
	// AcknowledgeConflictsAnnotation, set to "true", releases a draft that conflictPolicy block holds.
	AcknowledgeConflictsAnnotation = "porch.kpt.dev/acknowledge-conflicts"
)

// Annotations that admission stamps. A value that a client sends is overwritten.
const (
	CreatedByAnnotation = "porch.kpt.dev/created-by"
	// EditedByAnnotation is a JSON list of the users who changed a draft's content through its spec.
	EditedByAnnotation   = "porch.kpt.dev/edited-by"
	ProposedByAnnotation = "porch.kpt.dev/proposed-by"
	ApprovedByAnnotation = "porch.kpt.dev/approved-by"
	// ApprovedTreeAnnotation is status.tree at the time of the approval, if the content had settled by then.
	ApprovedTreeAnnotation = "porch.kpt.dev/approved-tree"
	// PendingMetadataAnnotation lists the parts of the spec that are yet to be written to the Kptfile.
	PendingMetadataAnnotation = "porch.kpt.dev/pending-metadata"
	// DiscoveredAtAnnotation is the commit at which the revision was found in Git.
	DiscoveredAtAnnotation = "porch.kpt.dev/discovered-at"
	// MigratedSourceAnnotation is the task that created the revision under v1alpha1, as a PackageSource in JSON.
	MigratedSourceAnnotation = "porch.kpt.dev/migrated-source"
)

// Conditions of a PackageRevision.
const (
	ConditionReady    = "Ready"
	ConditionRendered = "Rendered"
)

// Reasons of those conditions.
const (
	ReasonReady        = "Ready"
	ReasonRendered     = "Rendered"
	ReasonPending      = "Pending"
	ReasonRenderFailed = "RenderFailed"
	// ReasonFailed covers a source, an operation or a transition that failed, and missing content.
	ReasonFailed = "Failed"
	// ReasonTransientRetry is a failure to reach Git, which is retried.
	ReasonTransientRetry = "TransientRetry"
	ReasonGateNotMet     = "ReadinessGateNotMet"
	ReasonContentChanged = "ContentChanged"
	ReasonSelfApproval   = "SelfApproval"
	ReasonMergeConflicts = "MergeConflicts"
	ReasonNotMigrated    = "NotMigrated"
	ReasonSuspended      = "Suspended"
)
