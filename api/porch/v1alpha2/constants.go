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
	// AcknowledgeConflictsAnnotation accepts findings: "true" those that are open at that moment, and a list of IDs,
	// with commas between them, only those. The operator removes it once Git has the acceptance.
	AcknowledgeConflictsAnnotation = "porch.kpt.dev/acknowledge-conflicts"
	// ReviewedTreeAnnotation, sent with an approval, names the only tree that the approval may publish.
	ReviewedTreeAnnotation = "porch.kpt.dev/reviewed-tree"
	// MessageAnnotation, sent with a proposal, an approval or a rejection, says why. It is never stored as it is.
	MessageAnnotation = "porch.kpt.dev/message"
	// RebaseAnnotation, set to RebaseMerge or RebaseDiscard, brings a draft level with its package on the branch.
	// The operator removes it once that is done.
	RebaseAnnotation = "porch.kpt.dev/rebase"
	// HoldAnnotation keeps a revision from being proposed, published or Ready. Its value says who is still at work.
	HoldAnnotation = "porch.kpt.dev/hold"
)

// Actions of a Decision.
const (
	ActionProposed  = "proposed"
	ActionRejected  = "rejected"
	ActionPublished = "published"
)

// Values of RebaseAnnotation.
const (
	// RebaseMerge merges the branch's newer work into the draft.
	RebaseMerge = "merge"
	// RebaseDiscard leaves the draft as it is, and lets its publication drop that work.
	RebaseDiscard = "discard"
)

// Annotations that a variant sets. Only the operator's own user can change them.
const (
	// OnBehalfOfAnnotation is a JSON list of the users whose variant or set causes the operator's edits.
	OnBehalfOfAnnotation = "porch.kpt.dev/on-behalf-of"
	// SupersededAnnotation keeps a revision from being proposed or published. Its value says why.
	SupersededAnnotation = "porch.kpt.dev/superseded"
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
	// ApprovedByRolloutAnnotation is SET/UPSTREAM if a set's automatic wave approved the move to that revision. The
	// operator's own user sends it with the approval.
	ApprovedByRolloutAnnotation = "porch.kpt.dev/approved-by-rollout"
	// ApprovedAsEditorAnnotation is "true" if the approver may not update packagerevisions/approval.
	ApprovedAsEditorAnnotation   = "porch.kpt.dev/approved-as-editor"
	DeletionProposedByAnnotation = "porch.kpt.dev/deletion-proposed-by"
	// DeletionApprovedByAnnotation names who deleted the object, for the finalizer that then deletes the revision.
	DeletionApprovedByAnnotation = "porch.kpt.dev/deletion-approved-by"
	// DecisionsAnnotation has, in JSON, the last proposals, rejections and approvals, which Git may not have yet.
	DecisionsAnnotation = "porch.kpt.dev/decisions"
	// PendingAcceptanceAnnotation says, in JSON, who accepted which findings that Git still has as open.
	PendingAcceptanceAnnotation = "porch.kpt.dev/pending-acceptance"
	// PendingMetadataAnnotation lists the parts of the spec that are yet to be written to the Kptfile.
	PendingMetadataAnnotation = "porch.kpt.dev/pending-metadata"
	// AwaitsRepositoryAnnotation is "true" on an object that was created before its Repository, until that is there.
	AwaitsRepositoryAnnotation = "porch.kpt.dev/awaits-repository"
	// AdoptsAnnotation is "true" on an object that was created without a lifecycle, until it has that of Git.
	AdoptsAnnotation = "porch.kpt.dev/adopts"
	// DiscoveredAtAnnotation is the commit at which the revision was found in Git.
	DiscoveredAtAnnotation = "porch.kpt.dev/discovered-at"
	// MigratedSourceAnnotation is the task that created the revision under v1alpha1, as a PackageSource in JSON.
	MigratedSourceAnnotation = "porch.kpt.dev/migrated-source"
)

// Conditions of a PackageRevision.
const (
	ConditionReady    = "Ready"
	ConditionRendered = "Rendered"
	// ConditionValidated is on an unpublished revision of a Repository that has validators.
	ConditionValidated = "Validated"
	// ConditionStalled is there, and True, while Ready is False for a failure that someone must see to.
	ConditionStalled = "Stalled"
	// ConditionHealthy is on a package's latest revision, and on its variant, if the Repository has spec.health.
	ConditionHealthy = "Healthy"
)

// Reasons of ConditionHealthy, beside ReasonFailed. With any other it is Unknown, because health cannot be read.
const (
	// ReasonNotSynced means that the agent has said nothing of this content.
	ReasonNotSynced   = "NotSynced"
	ReasonProgressing = "Progressing"
	// ReasonSynced means that the agent has applied it, and does not say that it works.
	ReasonSynced  = "Synced"
	ReasonHealthy = "Healthy"
)

// Reasons of those conditions.
const (
	ReasonReady        = "Ready"
	ReasonRendered     = "Rendered"
	ReasonValidated    = "Validated"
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
	// ReasonNotPermitted is an approval by someone whom the Repository's policy does not let approve.
	ReasonNotPermitted = "NotPermitted"
	// ReasonOpenFindings is a proposal or an approval that waits until the findings are mended or accepted.
	ReasonOpenFindings = "OpenFindings"
	// ReasonOutdated is an approval that would erase newer work on the branch.
	ReasonOutdated = "Outdated"
	// ReasonAwaitingMerge is an approval that waits for the Git host to merge the pull request.
	ReasonAwaitingMerge = "AwaitingMerge"
	// ReasonSuperseded is a revision that its variant no longer wants.
	ReasonSuperseded = "Superseded"
	// ReasonTagMoved is a published revision whose tag was moved with git, until someone accepts that.
	ReasonTagMoved = "TagMoved"
	// ReasonValidationFailed is content that one of the Repository's validators refuses.
	ReasonValidationFailed = "ValidationFailed"
	ReasonNotMigrated      = "NotMigrated"
	ReasonSuspended        = "Suspended"
)
