// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/function"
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
		setRevision(status, p)
	}
	if p.outcome != nil || revision.Condition(object, porchv1alpha2.ConditionReady).Reason == porchv1alpha2.ReasonFailed && final {
		status.RenderingPrrResourceVersion = ""
		status.ObservedPrrResourceVersion = cmp.Or(revision.RenderRequest(object), status.ObservedPrrResourceVersion)
	}
	if p.description != nil {
		setDescription(status, p)
	}
	if p.outcome != nil {
		setOutcome(status, p)
	}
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
	}
	status.Lifecycle, status.Revision, status.Tree = porchv1alpha2.Lifecycle(rev.State), rev.Number, rev.Tree
	status.Deployment, status.CreationSource = p.repo.Deployment, sourceName(p.object.Spec.Source)
	status.PublishedBy, status.PublishedAt = revision.Clip(rev.PublishedBy, maxText), nil
	if !rev.PublishedAt.IsZero() {
		status.PublishedAt = new(metav1.NewTime(rev.PublishedAt).Rfc3339Copy())
	}

	switch edited := p.outcome != nil && p.outcome.Edited; {
	case rev.State != store.Proposed:
		status.ProposedTree = ""
	case p.outcome != nil && p.outcome.Refusal != nil && p.outcome.Refusal.Cause == engine.ContentChanged:
		status.ProposedTree = cmp.Or(status.ProposedTree, p.request.Approval.Tree)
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
			Type:    revision.Clip(condition.Type, maxText),
			Status:  revision.Clip(condition.Status, 16),
			Reason:  revision.Clip(condition.Reason, 64),
			Message: revision.Clip(condition.Message, maxText),
		})
	}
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
		status.SubpackageUpstreams = slices.DeleteFunc(status.SubpackageUpstreams, func(upstream porchv1alpha2.SubpackageUpstream) bool {
			return upstream.SubpackageDir == operation.SubpackageDir
		})
		if name := lookup.UpstreamName(operation.CloneFrom, operation.Upgrade); name != "" {
			status.SubpackageUpstreams = append(status.SubpackageUpstreams, porchv1alpha2.SubpackageUpstream{SubpackageDir: operation.SubpackageDir, Name: name})
		}
	}
	if p.description != nil {
		status.SubpackageUpstreams = slices.DeleteFunc(status.SubpackageUpstreams, func(upstream porchv1alpha2.SubpackageUpstream) bool {
			return !slices.Contains(p.description.Subpackages, upstream.SubpackageDir)
		})
	}
}

func setConflicts(status *porchv1alpha2.PackageRevisionStatus, report store.MergeReport) {
	status.MergeConflicts, status.MergeConflictCount, status.MergeBlocking = nil, report.Total, report.Blocking
	for _, conflict := range report.Conflicts {
		status.MergeConflicts = append(status.MergeConflicts, porchv1alpha2.MergeConflict{
			File:     revision.Clip(conflict.File, maxText),
			Resource: revision.Clip(conflict.Resource, maxText),
			Field:    revision.Clip(conflict.Field, maxText),
			Base:     revision.Clip(conflict.Base, maxText),
			Local:    revision.Clip(conflict.Local, maxText),
			Upstream: revision.Clip(conflict.Upstream, maxText),
		})
	}
}

func newLocator(lock kptfile.Lock) *porchv1alpha2.Locator {
	return &porchv1alpha2.Locator{Type: "git", Git: &porchv1alpha2.GitLock{
		Repo:      revision.Clip(store.RedactURL(lock.Repo), maxFunctionText),
		Directory: revision.Clip(lock.Directory, maxFunctionText),
		Ref:       revision.Clip(lock.Ref, maxFunctionText),
		Commit:    revision.Clip(lock.Commit, maxShortText),
	}}
}

// newSteps favours the end of the pipeline, since that is where a failure is.
func newSteps(steps []kptfile.Step) []porchv1alpha2.RenderStep {
	var converted []porchv1alpha2.RenderStep
	allowance := maxResults
	for _, step := range slices.Backward(steps[max(len(steps)-maxSteps, 0):]) {
		results := newResults(step.Results, min(allowance, maxStepResults))
		allowance -= len(results)
		converted = append(converted, porchv1alpha2.RenderStep{
			Name:           revision.Clip(step.Name, maxShortText),
			Image:          revision.Clip(step.Image, maxText),
			ExitCode:       step.ExitCode,
			Stderr:         revision.Clip(step.Stderr, maxFunctionText),
			ExecutionError: revision.Clip(step.ExecutionError, maxFunctionText),
			Results:        results,
			ResultCount:    len(step.Results),
		})
	}
	slices.Reverse(converted)
	return converted
}

func newResults(results []function.Result, limit int) []porchv1alpha2.RenderResult {
	urgency := func(result function.Result) int {
		return slices.Index([]string{function.SeverityWarning, function.SeverityError}, result.Severity)
	}
	results = slices.SortedStableFunc(slices.Values(results), func(a, b function.Result) int { return urgency(b) - urgency(a) })

	results = results[:min(len(results), limit)]
	// It stays nil when empty, as it reads back from the API server.
	converted := slices.Grow([]porchv1alpha2.RenderResult(nil), len(results))
	for _, result := range results {
		entry := porchv1alpha2.RenderResult{Message: revision.Clip(result.Message, maxText), Severity: revision.Clip(result.Severity, 16)}
		if result.File != nil {
			entry.File = revision.Clip(result.File.Path, maxShortText)
		}
		if ref := result.ResourceRef; ref != nil {
			entry.Resource = revision.Clip(strings.Trim(ref.Kind+"/"+ref.Name, "/"), maxShortText)
		}
		if result.Field != nil {
			entry.Field = revision.Clip(result.Field.Path, maxShortText)
		}
		converted = append(converted, entry)
	}
	return converted
}
