// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package apis

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// View is what a PackageRevision of either version says. It shares its maps and slices with the object.
type View struct {
	metav1.ObjectMeta
	Repository, Package, Workspace string
	// Wanted is spec.lifecycle. State is the one in Git, and empty until the object has content.
	Wanted, State porchv1alpha2.Lifecycle
	// Number is 0 until the revision is published, and -1 for the one that follows the branch.
	Number int
	// Commit is where the object last saw its content. Tree identifies that content.
	Commit, Tree           string
	SelfLock, UpstreamLock porchv1alpha2.GitLock
	// Source is where the revision came from, or nil.
	Source *porchv1alpha2.PackageSource
	// Findings are the first ones, open and accepted. OpenFindings is an exact count.
	Findings     []porchv1alpha2.Finding
	OpenFindings int
	// LastDecision is nil unless a proposal or a rejection explains the state, or the approver left a message.
	LastDecision *porchv1alpha2.Decision
	// PullRequest is nil unless the revision has one on the Git host.
	PullRequest *porchv1alpha2.PullRequest
	// Healthy is nil unless a GitOps agent's verdict is kept for the revision. In v1alpha1 it has no time.
	Healthy *metav1.Condition
}

// FromV1alpha1 reads an object of the aggregated API, which answers only once Git has a change.
func FromV1alpha1(object *porchv1alpha1.PackageRevision) View {
	spec, status := &object.Spec, &object.Status
	state := porchv1alpha2.Lifecycle(spec.Lifecycle)
	view := View{
		ObjectMeta: object.ObjectMeta,
		Repository: spec.RepositoryName, Package: spec.PackageName, Workspace: spec.WorkspaceName,
		Wanted: state, State: state, Number: spec.Revision, Tree: status.Tree,
		SelfLock: lockOfV1alpha1(status.SelfLock), UpstreamLock: lockOfV1alpha1(status.UpstreamLock),
	}
	view.OpenFindings, view.PullRequest = status.OpenFindings, (*porchv1alpha2.PullRequest)(status.PullRequest)
	for _, found := range status.Findings {
		view.Findings = append(view.Findings, porchv1alpha2.Finding(found))
	}
	view.LastDecision = (*porchv1alpha2.Decision)(status.LastDecision)
	if healthy := status.Healthy; healthy != nil {
		view.Healthy = &metav1.Condition{
			Type: healthy.Type, Status: metav1.ConditionStatus(healthy.Status), Reason: healthy.Reason,
			Message: healthy.Message,
		}
	}
	view.Commit = view.SelfLock.Commit
	if len(spec.Tasks) > 0 {
		view.Source = Source(&spec.Tasks[0])
	}
	return view
}

// FromV1alpha2 reads an object of the CRD.
func FromV1alpha2(object *porchv1alpha2.PackageRevision) View {
	spec, status := &object.Spec, &object.Status
	return View{
		ObjectMeta: object.ObjectMeta,
		Repository: spec.RepositoryName, Package: spec.PackageName, Workspace: spec.WorkspaceName,
		Wanted: spec.Lifecycle, State: status.Lifecycle, Number: status.Revision,
		Commit: revision.Commit(object), Tree: status.Tree,
		SelfLock: lockOfV1alpha2(status.SelfLock), UpstreamLock: lockOfV1alpha2(status.UpstreamLock),
		Source:   revision.Source(object),
		Findings: status.Findings, OpenFindings: status.OpenFindings, PullRequest: status.PullRequest,
		LastDecision: status.LastDecision,
		Healthy:      meta.FindStatusCondition(status.Conditions, porchv1alpha2.ConditionHealthy),
	}
}

func lockOfV1alpha1(locator *porchv1alpha1.Locator) porchv1alpha2.GitLock {
	if locator == nil || locator.Git == nil {
		return porchv1alpha2.GitLock{}
	}
	return porchv1alpha2.GitLock(*locator.Git)
}

func lockOfV1alpha2(locator *porchv1alpha2.Locator) porchv1alpha2.GitLock {
	if locator == nil || locator.Git == nil {
		return porchv1alpha2.GitLock{}
	}
	return *locator.Git
}

// OnBranch reports whether the revision is the one that follows the branch. A tag's ref has a directory in it.
func (v *View) OnBranch() bool { return v.Number == store.Unnumbered && v.SelfLock.Ref == v.Workspace }

// Release is the revision's place among its package's tags, or empty.
func (v *View) Release() revision.Version {
	key := store.Key{Package: v.Package, Workspace: v.Workspace}
	return revision.VersionOf(store.Revision{Key: key, Number: v.Number, OnBranch: v.OnBranch()})
}

// Follows names the upstream revision of a clone or an upgrade, or is empty.
func (v *View) Follows() string {
	switch source := v.Source; {
	case source == nil:
	case source.CloneFrom != nil && source.CloneFrom.UpstreamRef != nil:
		return source.CloneFrom.UpstreamRef.Name
	case source.Upgrade != nil:
		return source.Upgrade.NewUpstream.Name
	}
	return ""
}

// CopyOf names the source of a copy, or is empty.
func (v *View) CopyOf() string {
	if v.Source == nil || v.Source.CopyFrom == nil {
		return ""
	}
	return v.Source.CopyFrom.Name
}
