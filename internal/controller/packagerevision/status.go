// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// Bounds on what a package's author or a function can put into a status.
const (
	maxSteps        = 50
	maxStepResults  = 20
	maxResults      = 100
	maxConditions   = 1000
	maxShortText    = 256
	maxText         = 512
	maxFunctionText = 2048
)

// newStatus works the status out from the pass, which ended in err.
func newStatus(p *pass, err error) porchv1alpha2.PackageRevisionStatus {
	object := p.object.DeepCopy()
	status := &object.Status
	setConditions(object, p, err)

	// After an error that will be retried, the status must go on showing that there is work to do.
	final := err != nil && classify(err).Cure != reconciling.Retry
	if p.revision != nil && (p.outcome != nil || final) {
		if p.revision.Tree != status.Tree {
			setValidated(object, engine.Validation{})
		}
		setRevision(status, p)
	}
	if p.outcome != nil || revision.Condition(object, porchv1alpha2.ConditionReady).
		Reason == porchv1alpha2.ReasonFailed && final {
		status.RenderingPrrResourceVersion = ""
		status.ObservedPrrResourceVersion = cmp.Or(revision.RenderRequest(object), status.ObservedPrrResourceVersion)
	}
	if p.description != nil {
		setDescription(status, p)
	}
	if p.outcome != nil {
		setOutcome(status, p)
		if p.revision.State.IsPublished() {
			setValidated(object, engine.Validation{})
		} else {
			setValidated(object, p.outcome.Validation)
		}
	}
	if p.revision != nil && (p.outcome != nil || final) {
		setMoved(status, p)
	}
	setPullRequest(status, p, err)
	return *status
}

func setRevision(status *porchv1alpha2.PackageRevisionStatus, p *pass) {
	rev := *p.revision
	if rev.Tree != status.Tree {
		status.RenderSteps = nil
	}
	// The branch's own revision keeps the commit at which its content arrived: every publish moves the branch.
	if !rev.OnBranch || rev.Tree != status.Tree {
		status.SelfLock = newLocator(p.repo.Lock(rev))
	} else if lock := status.SelfLock; lock != nil && lock.Git != nil {
		lock.Git.Repo = content.Clip(p.repo.URL, maxFunctionText)
	}
	status.Lifecycle, status.Revision, status.Tree = porchv1alpha2.Lifecycle(rev.State), rev.Number, rev.Tree
	status.Deployment, status.CreationSource = p.repo.Deployment, sourceName(p.object.Spec.Source)
	status.PublishedBy, status.PublishedAt = content.Clip(rev.PublishedBy, maxText), nil
	if !rev.PublishedAt.IsZero() {
		status.PublishedAt = new(metav1.NewTime(rev.PublishedAt).Rfc3339Copy())
	}

	switch edited := p.outcome != nil && p.outcome.Edited; {
	case rev.State != store.Proposed:
		status.ProposedTree = ""
	case p.outcome != nil && p.outcome.Refusal != nil && p.outcome.Refusal.Cause == rulebook.ContentChanged:
		status.ProposedTree = cmp.Or(status.ProposedTree, p.request.Approval.EditedTree)
	case status.ProposedTree == "" || edited:
		status.ProposedTree = rev.Tree
	}
}

func setDescription(status *porchv1alpha2.PackageRevisionStatus, p *pass) {
	description := p.description
	status.ResourcesSizeBytes = description.Size
	status.UpstreamLock = nil
	if description.Upstream != nil {
		status.UpstreamLock = newLocator(*description.Upstream)
	}
	status.PackageConditions = nil
	for _, condition := range description.Conditions[:min(len(description.Conditions), maxConditions)] {
		status.PackageConditions = append(status.PackageConditions, porchv1alpha2.PackageCondition{
			Type:    content.Clip(condition.Type, maxText),
			Status:  content.Clip(condition.Status, 16),
			Reason:  content.Clip(condition.Reason, 64),
			Message: content.Clip(condition.Message, maxText),
		})
	}
	status.Findings, status.OpenFindings = revision.Findings(description.Findings), description.OpenFindings
	status.Authors, status.Editors = revision.Names(description.Authors), revision.Names(description.Editors)
	status.LastDecision = revision.LastDecision(*p.revision, description.Decisions, revision.Decisions(p.object))
	status.BranchTree, status.OutdatedFiles = description.BranchTree, revision.Names(description.Outdated)
	if !p.revision.State.IsPublished() {
		setConflicts(status, description.Merge)
		if status.RenderSteps == nil && p.revision.Rendered {
			status.RenderSteps = newSteps(description.Steps)
		}
	}
}

func setOutcome(status *porchv1alpha2.PackageRevisionStatus, p *pass) {
	outcome := p.outcome
	status.CheckedTree = ""
	if verdict := p.verdict(); verdict.Failure != nil || (!p.revision.Rendered && !p.revision.State.IsPublished()) {
		status.CheckedTree = verdict.Tree
	}
	if outcome.Rendered {
		status.RenderSteps = newSteps(outcome.Steps)
	}
	if outcome.ValidatorSteps != nil || outcome.Validation.ValidatorsID == "" {
		status.RenderSteps = withValidators(status.RenderSteps, outcome.ValidatorSteps)
	}
	if p.revision.State.IsPublished() {
		// The Kptfile still has the steps, and published revisions are most of what etcd holds.
		status.RenderSteps = nil
		if outcome.Merge.Total > 0 {
			setConflicts(status, outcome.Merge)
		}
	}
	if outcome.OperationDone {
		operation := p.object.Spec.SubpackageOperation
		status.LastSubpackageOperationHash = p.request.Operation.ID
		status.SubpackageUpstreams = slices.DeleteFunc(status.SubpackageUpstreams,
			func(upstream porchv1alpha2.SubpackageUpstream) bool {
				return upstream.SubpackageDir == operation.SubpackageDir
			})
		if name := lookup.UpstreamName(operation.CloneFrom, operation.Upgrade); name != "" {
			status.SubpackageUpstreams = append(status.SubpackageUpstreams, porchv1alpha2.SubpackageUpstream{
				SubpackageDir: operation.SubpackageDir, Name: name,
			})
		}
	}
	if p.description != nil {
		status.SubpackageUpstreams = slices.DeleteFunc(status.SubpackageUpstreams,
			func(upstream porchv1alpha2.SubpackageUpstream) bool {
				return !slices.Contains(p.description.Subpackages, upstream.SubpackageDir)
			})
	}
}

func setConflicts(status *porchv1alpha2.PackageRevisionStatus, report store.MergeReport) {
	status.MergeConflicts, status.MergeConflictCount = nil, report.Total
	for _, conflict := range report.Conflicts {
		status.MergeConflicts = append(status.MergeConflicts, porchv1alpha2.MergeConflict{
			File:     content.Clip(conflict.File, maxText),
			Resource: content.Clip(conflict.Resource, maxText),
			Field:    content.Clip(conflict.Field, maxText),
			Base:     content.Clip(conflict.Base, maxText),
			Local:    content.Clip(conflict.Local, maxText),
			Upstream: content.Clip(conflict.Upstream, maxText),
		})
	}
}

func newLocator(lock kptfile.Lock) *porchv1alpha2.Locator {
	return &porchv1alpha2.Locator{Type: "git", Git: &porchv1alpha2.GitLock{
		Repo:      content.Clip(store.RedactURL(lock.Repo), maxFunctionText),
		Directory: content.Clip(lock.Directory, maxFunctionText),
		Ref:       content.Clip(lock.Ref, maxFunctionText),
		Commit:    content.Clip(lock.Commit, maxShortText),
	}}
}
