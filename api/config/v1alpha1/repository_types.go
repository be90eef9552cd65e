// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// MigrationAnnotation, set to "true", serves a Repository's revisions as v1alpha2 objects.
	MigrationAnnotation = "porch.kpt.dev/v1alpha2-migration"
	// RunOnceAtAnnotation holds an RFC 3339 time. Each new value asks for one full sync.
	RunOnceAtAnnotation = "config.porch.kpt.dev/run-once-at"
	// WebhookAtAnnotation is the time of the host's last webhook. The replica that received it sets this, to wake the
	// one that reconciles the Repository.
	WebhookAtAnnotation = "porch.kpt.dev/webhook-at"
	// RenameWorkspacesAnnotation gives valid names to drafts and proposals that status.skippedRefs lists.
	// It holds <package>/<workspace>=<new workspace>, with commas between several.
	RenameWorkspacesAnnotation = "porch.kpt.dev/rename-workspaces"
	// FormerURLsAnnotation lists the URLs that a Repository has had, with spaces between them, so that locks which
	// name one still find it. A move adds to it.
	FormerURLsAnnotation = "config.porch.kpt.dev/former-urls"
	// AbandonDraftsAnnotation lets a Repository move to the URL that it holds, though drafts are missing there.
	AbandonDraftsAnnotation = "config.porch.kpt.dev/abandon-drafts"
	// WriteRefusedAnnotation holds the RFC 3339 time at which a replica was last not let in to push.
	WriteRefusedAnnotation = "config.porch.kpt.dev/write-refused-at"
	// RepositoryFinalizer holds a Repository until its objects and its cache are released.
	RepositoryFinalizer = "config.porch.kpt.dev/repository"
)

// RepositoryReady is the condition of a Repository, followed by its reasons.
const (
	RepositoryReady = "Ready"

	ReasonReady       = "Ready"
	ReasonReconciling = "Reconciling"
	ReasonError       = "Error"
	ReasonSuspended   = "Suspended"
	ReasonNotWritable = "NotWritable"
)

// RepositoryType is the kind of storage.
type RepositoryType string

const (
	RepositoryTypeGit RepositoryType = "git"
	RepositoryTypeOCI RepositoryType = "oci"
)

// RepositorySpec says where packages are kept.
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.type) || (has(self.type) && self.type == oldSelf.type)",message="spec.type is immutable"
// +kubebuilder:validation:XValidation:rule="has(self.git) || !has(oldSelf.git)",message="spec.git cannot be removed, and its branch is immutable"
// +kubebuilder:validation:XValidation:rule="has(self.oci) || !has(oldSelf.oci)",message="spec.oci.registry is immutable"
type RepositorySpec struct {
	// description is free text.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Description string `json:"description,omitempty"`

	// deployment marks a repository whose packages are ready to apply. A clone into it gets its own package context.
	// +optional
	Deployment bool `json:"deployment,omitempty"`

	// type is git. A repository of type oci is accepted and reported as unsupported. It cannot be changed.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Type RepositoryType `json:"type,omitempty"`

	// content is deprecated.
	// +optional
	// +kubebuilder:default=Package
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self in ["", "Package"]`,message="content is deprecated; its only valid value is 'Package'"
	Content *string `json:"content,omitempty"`

	// sync says when to look for changes that were made in Git.
	// +optional
	Sync *RepositorySync `json:"sync,omitempty"`

	// suspend stops syncs and all writes to Git. Content stays readable, and changes wait until it is unset.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// approval restricts who may publish. By default anyone who may update a PackageRevision can.
	// +optional
	Approval *ApprovalPolicy `json:"approval,omitempty"`

	// health says where a GitOps agent reports on the packages. Their latest revisions then get the condition Healthy.
	// +optional
	Health *Health `json:"health,omitempty"`

	// git locates a repository of type git.
	// +optional
	Git *GitRepository `json:"git,omitempty"`

	// oci locates a repository of type oci.
	// +optional
	Oci *OciRepository `json:"oci,omitempty"`
}

// RepositorySync schedules full syncs.
type RepositorySync struct {
	// schedule is five-field cron, or a descriptor such as "@every 10m". The default is an hour after the last sync.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Schedule string `json:"schedule,omitempty"`

	// runOnceAt asks for one sync, at once if the time has passed. Until then it holds back scheduled syncs.
	// The controller removes it afterwards.
	// +optional
	RunOnceAt *metav1.Time `json:"runOnceAt,omitempty"`
}

// GitRepository is one branch and directory of a Git remote.
// +kubebuilder:validation:XValidation:rule=`has(self.directory) && has(oldSelf.directory) ? self.directory == oldSelf.directory : (!has(self.directory) || self.directory in ["", "/"]) && (!has(oldSelf.directory) || oldSelf.directory in ["", "/"])`,message="spec.git.directory is immutable"
type GitRepository struct {
	// repo is an http, https or ssh URL, with no password in it. A new URL is used once its remote is seen to have
	// every revision.
	// +required
	// +kubebuilder:validation:MaxLength=2048
	Repo string `json:"repo"`

	// branch receives published packages. It cannot be changed.
	// +optional
	// +kubebuilder:default=main
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.git.branch is immutable"
	Branch string `json:"branch,omitempty"`

	// createBranch creates the branch if it is missing.
	// +optional
	CreateBranch bool `json:"createBranch,omitempty"`

	// directory holds the packages. The default is the root. It cannot be changed.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Directory string `json:"directory,omitempty"`

	// secretRef names a Secret in this namespace, with the keys username and password (of type
	// kubernetes.io/basic-auth), bearerToken, or identity and known_hosts. It may add ca.crt, tls.crt and
	// tls.key, and proxy. Without it, access is anonymous. Whoever sets it must be allowed to get the Secret,
	// unless the Secret's annotation porch.kpt.dev/allowed-hosts lists the host.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`

	// author replaces the user as the author of commits.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Author string `json:"author,omitempty"`

	// email is the address of author.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Email string `json:"email,omitempty"`

	GitHost `json:",inline"`
}

// OciRepository is a path in an OCI registry.
type OciRepository struct {
	// registry is the address, with no password in it. It cannot be changed, except to take one out.
	// +required
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self == oldSelf || oldSelf.contains('@')",message="spec.oci.registry is immutable"
	Registry string `json:"registry"`

	// secretRef names a Secret in this namespace.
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

// RepositoryStatus is the outcome of the latest health check and full sync.
type RepositoryStatus struct {
	// conditions holds HealthReadable if spec.health is set, and Ready.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation last acted on.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// lastFullSyncTime is the end of the last successful full sync.
	// +optional
	LastFullSyncTime *metav1.Time `json:"lastFullSyncTime,omitempty"`

	// nextFullSyncTime is when the next one is due.
	// +optional
	NextFullSyncTime *metav1.Time `json:"nextFullSyncTime,omitempty"`

	// observedRunOnceAt is the value of spec.sync.runOnceAt that was last served.
	// +optional
	ObservedRunOnceAt *metav1.Time `json:"observedRunOnceAt,omitempty"`

	// packageCount is the number of revisions, in any state, at the last full sync.
	// +optional
	PackageCount int `json:"packageCount,omitempty"`

	// gitRepo is the URL that the revisions are from. While spec.git.repo is another, neither is used.
	// +optional
	GitRepo string `json:"gitRepo,omitempty"`

	// gitCommitHash is the head of the branch at the last full sync.
	// +optional
	GitCommitHash string `json:"gitCommitHash,omitempty"`

	// skippedRefs are the first of the refs that looked like revisions at the last full sync, and gave none.
	// They stay in Git.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	SkippedRefs []SkippedRef `json:"skippedRefs,omitempty"`

	// skippedRefCount is how many there are in all.
	// +optional
	SkippedRefCount int `json:"skippedRefCount,omitempty"`
}

// SkippedRef is a branch or tag that no API can show.
type SkippedRef struct {
	// ref is its short name.
	// +required
	Ref string `json:"ref"`

	// reason says what is wrong with it.
	// +required
	Reason string `json:"reason"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=repo
// +kubebuilder:selectablefield:JSONPath=`.spec.git.repo`
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Content",type=string,JSONPath=`.spec.content`
// +kubebuilder:printcolumn:name="Sync schedule",type=string,JSONPath=`.spec.sync.schedule`
// +kubebuilder:printcolumn:name="Deployment",type=boolean,JSONPath=`.spec.deployment`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=='Ready')].status`
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.spec['git','oci']['repo','registry']`
// +kubebuilder:printcolumn:name="Branch",type=string,JSONPath=`.spec.git.branch`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')",message="metadata.name must conform to the RFC1123 DNS label standard"
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must be no more than 63 characters"

// Repository registers a Git repository of kpt packages. Deleting it leaves Git alone.
type Repository struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec says where the packages are.
	// +required
	Spec RepositorySpec `json:"spec"`

	// status is the outcome of the latest health check and full sync.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status RepositoryStatus `json:"status,omitzero"`
}

// Migrated reports whether the Repository's revisions are served as v1alpha2 objects.
func (r *Repository) Migrated() bool {
	return r.Annotations[MigrationAnnotation] == "true"
}

// ApprovalPolicy returns spec.approval, or the open policy if it is unset.
func (r *Repository) ApprovalPolicy() ApprovalPolicy {
	if r.Spec.Approval == nil {
		return ApprovalPolicy{}
	}
	return *r.Spec.Approval
}

// +kubebuilder:object:root=true

// RepositoryList is a list of Repository.
type RepositoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Repository `json:"items"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &Repository{}, &RepositoryList{})
		return nil
	})
}
