// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

// PackageSource gives a draft its first content.
// +kubebuilder:validation:XValidation:rule="[has(self.init), has(self.cloneFrom), has(self.copyFrom), has(self.upgrade)].filter(set, set).size() == 1",message="exactly one of init, cloneFrom, copyFrom, or upgrade must be set"
type PackageSource struct {
	// init starts an empty package.
	// +optional
	Init *PackageInitSpec `json:"init,omitempty"`

	// cloneFrom starts a package from another, and records that as its upstream.
	// +optional
	CloneFrom *UpstreamPackage `json:"cloneFrom,omitempty"`

	// copyFrom starts from a published revision of the same package.
	// +optional
	CopyFrom *PackageCopySpec `json:"copyFrom,omitempty"`

	// upgrade merges a newer upstream into a published revision.
	// +optional
	Upgrade *PackageUpgradeSpec `json:"upgrade,omitempty"`
}

// PackageInitSpec describes a new package.
type PackageInitSpec struct {
	// subpackage is a directory to put the files in, as a subpackage of an otherwise empty package.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Subpackage string `json:"subpackage,omitempty"`

	// description goes into the Kptfile and the README.
	// +optional
	// +kubebuilder:validation:MaxLength=16384
	Description string `json:"description,omitempty"`

	// keywords go into the Kptfile.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=256
	Keywords []string `json:"keywords,omitempty"`

	// site is the URL of the package's home page.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	Site string `json:"site,omitempty"`
}

// PackageCopySpec is a revision to copy.
type PackageCopySpec struct {
	// name is the object's own name, or <repository>.<package>.<workspace>.
	// +required
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// helm moves a Helm chart of the copy to another version. The package's values and functions stay.
	// +optional
	Helm *HelmChartUpgrade `json:"helm,omitempty"`
}

// HelmChart is a chart to import.
type HelmChart struct {
	// repo is the http or https URL of a chart repository, or oci://<registry>/<path> without the chart's name.
	// +required
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^(https?|oci)://.+`
	Repo string `json:"repo"`

	// chart is the chart's name.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9._-]*$`
	Chart string `json:"chart"`

	// version is a version or a semver range. The default is the newest that is not a pre-release.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Version string `json:"version,omitempty"`

	// digest is that of the archive that you trust. No other is taken, whatever the repository's index says.
	// +optional
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	Digest string `json:"digest,omitempty"`

	// storeGeneratedSecrets lets the passwords and keys that the chart generates be stored in Git. Without it, a
	// chart that puts one into a Secret fails to render.
	// +optional
	StoreGeneratedSecrets bool `json:"storeGeneratedSecrets,omitempty"`

	// secretRef names a Secret in this namespace, with the same keys as a Repository's, or an image pull Secret.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`
}

// HelmChartUpgrade is another version of a chart, from the repository that the package records for it.
type HelmChartUpgrade struct {
	// version is a version or a semver range. The default is the newest that is not a pre-release.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Version string `json:"version,omitempty"`

	// chart is the chart's name. It is needed if the package has several.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Chart string `json:"chart,omitempty"`

	// digest is that of the archive that you trust. No other is taken, whatever the repository's index says.
	// +optional
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	Digest string `json:"digest,omitempty"`

	// secretRef is as for an import. The default is the Secret that the package was imported with.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`
}

// UpstreamPackage is a package to clone.
// +kubebuilder:validation:XValidation:rule="!has(self.helm) || !(has(self.git) || has(self.upstreamRef))",message="helm excludes git and upstreamRef"
type UpstreamPackage struct {
	// type is git or helm, if it is set.
	// +optional
	// +kubebuilder:validation:Enum=git;helm
	Type string `json:"type,omitempty"`

	// git is a package in any Git repository.
	// +optional
	Git *GitPackage `json:"git,omitempty"`

	// helm is a Helm chart, which becomes a package that holds the chart and renders it.
	// +optional
	Helm *HelmChart `json:"helm,omitempty"`

	// upstreamRef is a published revision in this namespace. It wins over git.
	// +optional
	UpstreamRef *PackageRevisionRef `json:"upstreamRef,omitempty"`
}

// GitPackage is a package in a Git repository that need not be registered.
type GitPackage struct {
	// repo is an http, https or ssh URL.
	// +required
	// +kubebuilder:validation:MaxLength=2048
	Repo string `json:"repo"`

	// ref is a tag, a branch or a commit.
	// +required
	// +kubebuilder:validation:MaxLength=1024
	Ref string `json:"ref"`

	// directory holds a Kptfile, or else a chart, a kustomization or plain manifests, which are made a package.
	// +required
	// +kubebuilder:validation:MaxLength=1024
	Directory string `json:"directory"`

	// secretRef names a Secret in this namespace, with the same keys as a Repository's.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`
}

// SecretRef names a Secret in the same namespace.
type SecretRef struct {
	// name of the Secret. Empty means none.
	// +required
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// PackageRevisionRef names a PackageRevision in the same namespace.
type PackageRevisionRef struct {
	// name is the object's own name, or <repository>.<package>.<workspace>.
	// +required
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// PackageMergeStrategy is a way to combine an upstream's changes with local ones.
// +kubebuilder:validation:Enum=resource-merge;fast-forward;force-delete-replace;copy-merge
type PackageMergeStrategy string

const (
	ResourceMerge      PackageMergeStrategy = "resource-merge"
	FastForward        PackageMergeStrategy = "fast-forward"
	ForceDeleteReplace PackageMergeStrategy = "force-delete-replace"
	CopyMerge          PackageMergeStrategy = "copy-merge"
)

// ConflictPolicy says what happens where both sides of an upgrade changed the same thing.
// +kubebuilder:validation:Enum=upstream;local;block
type ConflictPolicy string

const (
	ConflictPolicyUpstream ConflictPolicy = "upstream"
	ConflictPolicyLocal    ConflictPolicy = "local"
	ConflictPolicyBlock    ConflictPolicy = "block"
)

// PackageUpgradeSpec is a three-way merge.
// +kubebuilder:validation:XValidation:rule="has(self.newUpstream) != has(self.gitRef)",message="exactly one of newUpstream or gitRef must be set"
type PackageUpgradeSpec struct {
	// oldUpstream is the base of the merge. The default is the commit in the Kptfile's upstreamLock.
	// +optional
	OldUpstream PackageRevisionRef `json:"oldUpstream,omitzero"`

	// newUpstream is the published revision to move to.
	// +optional
	NewUpstream PackageRevisionRef `json:"newUpstream,omitzero"`

	// gitRef is a tag, a branch or a commit to move to, at the URL and directory that the package was cloned from.
	// It takes the place of newUpstream.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	GitRef string `json:"gitRef,omitempty"`

	// currentPackage is the published revision that has the local edits. In a subpackageOperation it is the draft
	// itself.
	// +required
	CurrentPackage PackageRevisionRef `json:"currentPackage"`

	// strategy is resource-merge by default.
	// +optional
	Strategy PackageMergeStrategy `json:"strategy,omitempty"`

	// conflictPolicy is block by default: upstream's side is taken, and each conflict is a finding. With upstream or
	// local, that side wins and nothing waits. Conflicts are reported either way.
	// +optional
	ConflictPolicy ConflictPolicy `json:"conflictPolicy,omitempty"`
}

// SubpackageOperation clones or upgrades one subpackage.
// +kubebuilder:validation:XValidation:rule="has(self.cloneFrom) != has(self.upgrade)",message="exactly one of cloneFrom or upgrade must be set"
type SubpackageOperation struct {
	// subpackageDir is the directory, relative to the package's root.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="!self.matches('(^|/)[.]{0,2}(/|$)')",message="subpackageDir must be a relative path with no empty, '.' or '..' segment"
	SubpackageDir string `json:"subpackageDir"`

	// cloneFrom puts a clone into the directory, which must be free.
	// +optional
	CloneFrom *UpstreamPackage `json:"cloneFrom,omitempty"`

	// upgrade merges a newer upstream into the directory.
	// +optional
	Upgrade *PackageUpgradeSpec `json:"upgrade,omitempty"`
}
