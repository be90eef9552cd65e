// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

// TaskType is the kind of a Task.
type TaskType string

const (
	TaskTypeInit    TaskType = "init"
	TaskTypeClone   TaskType = "clone"
	TaskTypeEdit    TaskType = "edit"
	TaskTypeUpgrade TaskType = "upgrade"
)

// Task gives a draft its first content.
type Task struct {
	// type is init, clone, edit or upgrade, and names the field that holds the parameters.
	Type TaskType `json:"type"`

	// init starts an empty package.
	// +optional
	Init *InitTask `json:"init,omitempty"`

	// clone starts a package from another, and records that as its upstream.
	// +optional
	Clone *CloneTask `json:"clone,omitempty"`

	// edit starts from a published revision of the same package.
	// +optional
	Edit *EditTask `json:"edit,omitempty"`

	// upgrade merges a newer upstream into a published revision.
	// +optional
	Upgrade *UpgradeTask `json:"upgrade,omitempty"`
}

// InitTask describes a new package.
type InitTask struct {
	// subpackage is a directory to put the files in, as a subpackage of an otherwise empty package.
	// +optional
	Subpackage string `json:"subpackage,omitempty"`

	// description goes into the Kptfile and the README.
	// +optional
	Description string `json:"description,omitempty"`

	// keywords go into the Kptfile.
	// +optional
	// +listType=atomic
	Keywords []string `json:"keywords,omitempty"`

	// site is the URL of the package's home page.
	// +optional
	Site string `json:"site,omitempty"`
}

// CloneTask names the package to clone.
type CloneTask struct {
	// upstreamRef is that package.
	// +optional
	Upstream UpstreamPackage `json:"upstreamRef,omitzero"`

	// subpackageDir makes the clone a subpackage. Such a task is appended to those of a Draft, runs once, and is not
	// kept.
	// +optional
	SubpackageDir string `json:"subpackageDir,omitempty"`
}

// UpstreamPackage is a package to clone.
type UpstreamPackage struct {
	// type is git or oci, if it is set.
	// +optional
	Type string `json:"type,omitempty"`

	// git is a package in any Git repository.
	// +optional
	Git *GitPackage `json:"git,omitempty"`

	// oci is not supported.
	// +optional
	Oci *OciPackage `json:"oci,omitempty"`

	// upstreamRef is a published revision in this namespace. It wins over git.
	// +optional
	UpstreamRef *PackageRevisionRef `json:"upstreamRef,omitempty"`
}

// GitPackage is a package in a Git repository that need not be registered.
type GitPackage struct {
	// repo is an http, https or ssh URL.
	Repo string `json:"repo"`

	// ref is a tag, a branch or a commit.
	Ref string `json:"ref"`

	// directory holds a Kptfile, or else a chart, a kustomization or plain manifests, which are made a package.
	Directory string `json:"directory"`

	// secretRef names a Secret in this namespace, with the same keys as a Repository's.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`
}

// SecretRef names a Secret in the same namespace.
type SecretRef struct {
	// name of the Secret. Empty means none.
	Name string `json:"name"`
}

// OciPackage is a package in an OCI registry.
type OciPackage struct {
	// image is its address.
	Image string `json:"image"`
}

// EditTask names the revision to copy.
type EditTask struct {
	// sourceRef is a published revision of the same package.
	// +optional
	Source *PackageRevisionRef `json:"sourceRef,omitempty"`
}

// UpgradeTask is a three-way merge.
type UpgradeTask struct {
	// oldUpstreamRef is the base of the merge. The default is the commit in the Kptfile's upstreamLock.
	// +optional
	OldUpstream PackageRevisionRef `json:"oldUpstreamRef,omitzero"`

	// newUpstreamRef is the published revision to move to.
	// +optional
	NewUpstream PackageRevisionRef `json:"newUpstreamRef,omitzero"`

	// gitRef is a tag, a branch or a commit to move to, at the URL and directory that the package was cloned from.
	// It takes the place of newUpstreamRef.
	// +optional
	GitRef string `json:"gitRef,omitempty"`

	// localPackageRevisionRef is the published revision that has the local edits.
	// +optional
	Local PackageRevisionRef `json:"localPackageRevisionRef,omitzero"`

	// strategy is resource-merge (the default), fast-forward, force-delete-replace or copy-merge.
	// +optional
	Strategy string `json:"strategy,omitempty"`

	// conflictPolicy is block by default: upstream's side is taken, and each conflict is a finding. With upstream or
	// local, that side wins and nothing waits.
	// +optional
	ConflictPolicy string `json:"conflictPolicy,omitempty"`

	// subpackageDir upgrades that subpackage of the Draft, which localPackageRevisionRef then names.
	// Such a task is appended to the Draft's, runs once, and is not kept.
	// +optional
	SubpackageDir string `json:"subpackageDir,omitempty"`
}

// UpstreamName returns the revision that a clone or an upgrade follows, or "".
func (t *Task) UpstreamName() string {
	switch {
	case t.Clone != nil && t.Clone.Upstream.UpstreamRef != nil:
		return t.Clone.Upstream.UpstreamRef.Name
	case t.Upgrade != nil:
		return t.Upgrade.NewUpstream.Name
	}
	return ""
}
