// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"cmp"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/access"
	"github.com/porch-operator/porch/internal/store"
)

// newRequest translates an object into what it asks of the revision, which is nil if Git does not have it yet.
func newRequest(object *porchv1alpha2.PackageRevision, rev *store.Revision) engine.Request {
	request := engine.Request{
		Key:               revision.NameOf(object).Key,
		Current:           rev,
		Source:            newSource(object.Spec.Source),
		Creator:           object.Annotations[porchv1alpha2.CreatedByAnnotation],
		Acceptances:       revision.Acceptances(object),
		Rebase:            engine.Rebase(object.Annotations[porchv1alpha2.RebaseAnnotation]),
		Operation:         newOperation(revision.PendingOperation(object)),
		Metadata:          pendingMetadata(object),
		OnBehalfOf:        revision.OnBehalfOf(object.Annotations),
		Render:            renderMode(object, rev),
		Checked:           checkedVerdict(object),
		Validated:         knownValidation(object),
		StoreFailedRender: object.Annotations[porchv1alpha2.PushOnRenderFailureAnnotation] == "true",
		To:                store.State(object.Spec.Lifecycle),
		Hold:              object.Annotations[porchv1alpha2.HoldAnnotation],
		Superseded:        object.Annotations[porchv1alpha2.SupersededAnnotation],
		Approval:          newApproval(object),
		Decisions:         revision.Decisions(object),
		PullRequest:       knownPullRequest(object),
	}
	if adoptsReviewed(object, rev) {
		request.Metadata = nil
	}
	if rev != nil && rev.State.IsPublished() {
		request.Approval.ProposedBy = object.Annotations[porchv1alpha2.DeletionProposedByAnnotation]
	}
	request.Editor = request.Creator
	if editors := revision.Editors(object); len(editors) > 0 {
		request.Editor, request.EarlierEditors = editors[len(editors)-1], editors[:len(editors)-1]
	}
	if rev != nil && !hasIntent(object, *rev) {
		request.To = rev.State
	}
	return request
}

// adoptsReviewed reports whether a new object has found its revision past the draft, where a manifest changes nothing.
func adoptsReviewed(object *porchv1alpha2.PackageRevision, rev *store.Revision) bool {
	return revision.Adopts(object) && rev != nil && rev.State != store.Draft
}

// hasIntent reports whether spec.lifecycle is a wish that Git is yet to follow. Otherwise the object follows Git.
func hasIntent(object *porchv1alpha2.PackageRevision, rev store.Revision) bool {
	wanted, status := object.Spec.Lifecycle, &object.Status
	switch {
	case revision.Adopts(object), rev.State.IsPublished() && !wanted.IsPublished(), closedOnHost(object, rev):
		return false
	case !rev.State.IsPublished() && wanted.IsPublished() &&
		object.Annotations[porchv1alpha2.ApprovedByAnnotation] == "":
		// Only admission's stamp makes an approval. An object can be created as Published without one.
		return false
	case status.Tree == "":
		// A new object may find its revision in Git already, and never takes that back to an earlier state.
		return object.Generation > 1 || (object.Spec.Source != nil && rev.State == store.Draft)
	}
	return object.Generation != status.ObservedGeneration || wanted != status.Lifecycle
}

func renderMode(object *porchv1alpha2.PackageRevision, rev *store.Revision) engine.RenderMode {
	if request := revision.RenderRequest(object); request != "" {
		byHand := revision.PushedCommit(object) == "" && !revision.IsMetadataRequest(request)
		if byHand && rev != nil && rev.State == store.Draft {
			return engine.RenderAlways
		}
		return engine.RenderUnlessPassed
	}
	discovered := object.Annotations[porchv1alpha2.DiscoveredAtAnnotation] != ""
	firstSeen := object.Status.Tree == "" && (object.Spec.Source == nil || discovered || adoptsReviewed(object, rev))
	if firstSeen || (rev != nil && rev.Tree == object.Status.Tree && hasVerdict(object)) {
		return engine.RenderLater
	}
	return engine.RenderIfNew
}

// hasVerdict reports whether the Rendered condition says how a render ended, or that none is due.
func hasVerdict(object *porchv1alpha2.PackageRevision) bool {
	reason := revision.Condition(object, porchv1alpha2.ConditionRendered).Reason
	return reason == porchv1alpha2.ReasonRendered || reason == porchv1alpha2.ReasonRenderFailed
}

func checkedVerdict(object *porchv1alpha2.PackageRevision) engine.Verdict {
	if object.Status.CheckedTree == "" || !hasVerdict(object) {
		return engine.Verdict{}
	}
	verdict := engine.Verdict{Tree: object.Status.CheckedTree}
	if rendered := revision.Condition(object,
		porchv1alpha2.ConditionRendered); rendered.Status == metav1.ConditionFalse {
		verdict.Failure = errors.New(rendered.Message)
	}
	return verdict
}

func knownValidation(object *porchv1alpha2.PackageRevision) engine.Validation {
	validated := revision.Condition(object, porchv1alpha2.ConditionValidated)
	known := engine.Validation{
		Verdict: engine.Verdict{Tree: object.Status.Tree}, ValidatorsID: object.Status.ValidatedWith,
	}
	if validated.Status != metav1.ConditionTrue {
		known.Failure = errors.New(validated.Message)
	}
	return known
}

func newApproval(object *porchv1alpha2.PackageRevision) engine.Approval {
	return engine.Approval{
		By:           access.StampedApprover(object),
		Upstream:     revision.RolloutOf(object.Annotations).Upstream,
		ProposedBy:   object.Annotations[porchv1alpha2.ProposedByAnnotation],
		Tree:         object.Annotations[porchv1alpha2.ApprovedTreeAnnotation],
		EditedTree:   cmp.Or(object.Status.ProposedTree, object.Status.Tree),
		ProposedTree: object.Status.ProposedTree,
	}
}

func pendingMetadata(object *porchv1alpha2.PackageRevision) *kptfile.Metadata {
	pending := revision.Pending(object)
	if len(pending) == 0 {
		return nil
	}
	metadata := &kptfile.Metadata{}
	if slices.Contains(pending, revision.PendingLabels) {
		metadata.Labels = revision.Metadata(object).Labels
	}
	if slices.Contains(pending, revision.PendingAnnotations) {
		metadata.Annotations = revision.Metadata(object).Annotations
	}
	if slices.Contains(pending, revision.PendingGates) {
		metadata.Gates = revision.Gates(object)
	}
	return metadata
}

func newSource(source *porchv1alpha2.PackageSource) *engine.Source {
	if source == nil {
		return nil
	}
	converted := &engine.Source{Clone: newUpstream(source.CloneFrom), Upgrade: newUpgrade(source.Upgrade)}
	if init := source.Init; init != nil {
		converted.Init = &kpt.InitOptions{
			Description: init.Description, Site: init.Site, Keywords: init.Keywords, Subpackage: init.Subpackage,
		}
	}
	if source.CopyFrom != nil {
		converted.Copy = &source.CopyFrom.Name
		if chart := source.CopyFrom.Helm; chart != nil {
			converted.NewChart = &engine.Chart{
				Name: chart.Chart, Version: chart.Version, Digest: chart.Digest, Secret: chart.SecretRef.Name,
			}
		}
	}
	return converted
}

// sourceName is the value of status.creationSource.
func sourceName(source *porchv1alpha2.PackageSource) string {
	switch {
	case source == nil:
		return ""
	case source.Init != nil:
		return "init"
	case source.CloneFrom != nil:
		return "clone"
	case source.CopyFrom != nil:
		return "copy"
	}
	return "upgrade"
}

func newOperation(operation *porchv1alpha2.SubpackageOperation) *engine.Operation {
	if operation == nil {
		return nil
	}
	return &engine.Operation{
		ID:      revision.OperationHash(operation),
		Dir:     operation.SubpackageDir,
		Clone:   newUpstream(operation.CloneFrom),
		Upgrade: newUpgrade(operation.Upgrade),
	}
}

func newUpstream(from *porchv1alpha2.UpstreamPackage) *engine.Upstream {
	if from == nil {
		return nil
	}
	upstream := &engine.Upstream{}
	if from.UpstreamRef != nil {
		upstream.Name = from.UpstreamRef.Name
	}
	if git := from.Git; git != nil {
		upstream.Git = &engine.GitPackage{
			URL: git.Repo, Directory: git.Directory, Ref: git.Ref, Secret: git.SecretRef.Name,
		}
	}
	if chart := from.Helm; chart != nil {
		upstream.Chart = &engine.Chart{
			Repo: chart.Repo, Name: chart.Chart, Version: chart.Version, Digest: chart.Digest,
			Secret: chart.SecretRef.Name, StoreSecrets: chart.StoreGeneratedSecrets,
		}
	}
	return upstream
}

func newUpgrade(upgrade *porchv1alpha2.PackageUpgradeSpec) *engine.Upgrade {
	if upgrade == nil {
		return nil
	}
	return &engine.Upgrade{
		Old:      upgrade.OldUpstream.Name,
		New:      upgrade.NewUpstream.Name,
		GitRef:   upgrade.GitRef,
		Current:  upgrade.CurrentPackage.Name,
		Strategy: merge.Strategy(upgrade.Strategy),
		Winner:   engine.Winner(upgrade.ConflictPolicy),
	}
}
