// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// LatestRevisionLabel is "true" on a package's highest published revision, and absent from the others.
	LatestRevisionLabel = "kpt.dev/latest-revision"
	// PushOnRenderFailureAnnotation, set to "true", stores an update of the files whose render fails.
	PushOnRenderFailureAnnotation = "porch.kpt.dev/push-on-render-failure"
	// ApprovalSubresource is the only way to publish a PackageRevision.
	ApprovalSubresource = "approval"
)

// Lifecycle is the state of a revision.
// +enum
type Lifecycle string

const (
	LifecycleDraft            Lifecycle = "Draft"
	LifecycleProposed         Lifecycle = "Proposed"
	LifecyclePublished        Lifecycle = "Published"
	LifecycleDeletionProposed Lifecycle = "DeletionProposed"
)

// IsPublished reports whether the state is Published or DeletionProposed.
func (l Lifecycle) IsPublished() bool {
	return l == LifecyclePublished || l == LifecycleDeletionProposed
}

// PackageRevisionSpec is a revision's identity, origin and state.
type PackageRevisionSpec struct {
	// packageName is the package's path below the Repository's directory. It cannot be changed.
	// +optional
	PackageName string `json:"packageName,omitempty"`

	// repository names the Repository, in this namespace, that stores the package. It cannot be changed.
	// +optional
	RepositoryName string `json:"repository,omitempty"`

	// workspaceName tells this revision from the package's others. It is a DNS label, and cannot be changed.
	// +optional
	WorkspaceName string `json:"workspaceName,omitempty"`

	// revision is the number of a published revision, or -1 for the one that follows the branch. The server sets it.
	// +optional
	Revision int `json:"revision,omitempty"`

	// parent is deprecated, and ignored.
	// +optional
	Parent *PackageRevisionRef `json:"parent,omitempty"`

	// lifecycle is Draft by default. A revision becomes Published through the approval subresource.
	// +optional
	Lifecycle Lifecycle `json:"lifecycle,omitempty"`

	// tasks holds the one task that gave the first content, by default init. It cannot be changed.
	// +optional
	// +listType=atomic
	Tasks []Task `json:"tasks,omitempty"`

	// readinessGates are those of the Kptfile. On a Draft, a list that is set replaces the Kptfile's.
	// +optional
	// +listType=atomic
	ReadinessGates []ReadinessGate `json:"readinessGates,omitzero"`

	// packageMetadata is that of the Kptfile. On a Draft, a map that is set replaces the Kptfile's.
	// +optional
	PackageMetadata *PackageMetadata `json:"packageMetadata,omitempty"`
}

// PackageRevisionRef names a PackageRevision in the same namespace.
type PackageRevisionRef struct {
	// name is <repository>.<package>.<workspace>.
	Name string `json:"name"`
}

// ReadinessGate names a condition that must be True before the revision is published.
type ReadinessGate struct {
	// conditionType is the type of the condition.
	// +optional
	ConditionType string `json:"conditionType,omitempty"`
}

// PackageMetadata is the metadata of a Kptfile. An empty map removes every key, and an absent one changes nothing.
type PackageMetadata struct {
	// labels of the Kptfile.
	// +optional
	Labels map[string]string `json:"labels,omitzero"`

	// annotations of the Kptfile.
	// +optional
	Annotations map[string]string `json:"annotations,omitzero"`
}

// PackageRevisionStatus is what Git holds for a revision.
type PackageRevisionStatus struct {
	// upstreamLock is where the package was cloned from, or last upgraded to. It is empty if there is no such place.
	// +optional
	UpstreamLock *Locator `json:"upstreamLock,omitempty"`

	// selfLock is where this revision is in Git.
	// +optional
	SelfLock *Locator `json:"selfLock,omitempty"`

	// publishedBy is the user who approved the revision.
	// +optional
	PublishedBy string `json:"publishedBy,omitempty"`

	// publishTimestamp is the time of the publish commit.
	// +optional
	PublishedAt metav1.Time `json:"publishTimestamp,omitzero"`

	// lastDecision is the latest proposal or rejection, or an approval that came with a message.
	// +optional
	LastDecision *Decision `json:"lastDecision,omitempty"`

	// pullRequest is the one that publishes the revision, or takes it off the branch.
	// +optional
	PullRequest *PullRequest `json:"pullRequest,omitempty"`

	// deployment is the Repository's spec.deployment.
	// +optional
	Deployment bool `json:"deployment,omitempty"`

	// healthy is the GitOps agent's verdict on the latest revision. conditions repeats it, for kubectl wait. Read it
	// here, where no Kptfile can supply it.
	// +optional
	Healthy *Condition `json:"healthy,omitempty"`

	// conditions are those of the Kptfile. On a Draft, a list that is set replaces the Kptfile's.
	// +optional
	// +listType=atomic
	Conditions []Condition `json:"conditions,omitzero"`

	// mergeConflicts are the first conflicts of this draft's upgrades, newest upgrade first.
	// +optional
	// +listType=atomic
	MergeConflicts []MergeConflict `json:"mergeConflicts,omitempty"`

	// mergeConflictCount is how many there are in all.
	// +optional
	MergeConflictCount int `json:"mergeConflictCount,omitempty"`

	// tree is the Git tree of the package's directory. It changes when, and only when, the content does.
	// +optional
	Tree string `json:"tree,omitempty"`

	// findings are what an unpublished revision would lose or break, the open ones first.
	// +optional
	// +listType=atomic
	Findings []Finding `json:"findings,omitempty"`

	// openFindings is how many of them nobody has accepted. While there is one, the revision is not proposed.
	// +optional
	OpenFindings int `json:"openFindings,omitempty"`

	// authors are all who caused an unpublished revision's content: by a push, a spec edit, a variant or a set.
	// +optional
	// +listType=atomic
	Authors []string `json:"authors,omitempty"`

	// editors are the authors who wrote to the revision themselves, through the API or with git.
	// +optional
	// +listType=atomic
	Editors []string `json:"editors,omitempty"`
}

// Decision is a proposal, a rejection or an approval.
type Decision struct {
	// action is proposed, rejected or published.
	Action string `json:"action"`

	// user made it.
	// +optional
	User string `json:"user,omitempty"`

	// time is when.
	Time metav1.Time `json:"time"`

	// message is the user's reason.
	// +optional
	Message string `json:"message,omitempty"`
}

// PullRequest is a pull request on the Git host.
type PullRequest struct {
	// number is the one that the host shows.
	Number int64 `json:"number"`

	// url is its page.
	URL string `json:"url"`
}

// MergeConflict is one place that both sides of an upgrade changed. Values are cut short, and a Secret's are hidden.
type MergeConflict struct {
	// file is the path in the package.
	File string `json:"file"`

	// resource is empty for a conflict over a whole file.
	// +optional
	Resource string `json:"resource,omitempty"`

	// field is a dotted path, empty for a conflict over a whole resource.
	// +optional
	Field string `json:"field,omitempty"`

	// base is the value in the old upstream.
	// +optional
	Base string `json:"base,omitempty"`

	// local is the value in the current package.
	// +optional
	Local string `json:"local,omitempty"`

	// upstream is the value in the new upstream.
	// +optional
	Upstream string `json:"upstream,omitempty"`
}

// Finding is something that publishing the revision would lose or break.
type Finding struct {
	// id is the same whenever the same thing is found.
	ID string `json:"id"`

	// kind is MergeConflict, LostEdit, DroppedValue, SecretChanged, FunctionError, Collision or InvalidResource;
	// or, on a published revision, TagMoved.
	Kind string `json:"kind"`

	// file is the path in the package.
	// +optional
	File string `json:"file,omitempty"`

	// resource is its kind and name.
	// +optional
	Resource string `json:"resource,omitempty"`

	// field is a dotted path.
	// +optional
	Field string `json:"field,omitempty"`

	// message says what is wrong, and names the cure.
	Message string `json:"message"`

	// acceptedBy is the user who accepted the finding. It is empty while the finding is open.
	// +optional
	AcceptedBy string `json:"acceptedBy,omitempty"`
}

// Locator is the place of a package.
type Locator struct {
	// type is git.
	// +optional
	Type string `json:"type,omitempty"`

	// git is the place in Git.
	// +optional
	Git *GitLock `json:"git,omitempty"`
}

// GitLock is a directory at a commit.
type GitLock struct {
	// repo is the URL, without credentials.
	// +optional
	Repo string `json:"repo,omitempty"`

	// directory is the package's path.
	// +optional
	Directory string `json:"directory,omitempty"`

	// ref is the branch or tag.
	// +optional
	Ref string `json:"ref,omitempty"`

	// commit is what ref pointed to.
	// +optional
	Commit string `json:"commit,omitempty"`
}

// Condition is a condition of the Kptfile.
type Condition struct {
	// type names the condition.
	Type string `json:"type"`

	// status is True, False or Unknown.
	Status string `json:"status"`

	// reason is a word for the cause.
	// +optional
	Reason string `json:"reason,omitempty"`

	// message explains the reason.
	// +optional
	Message string `json:"message,omitempty"`
}

// +kubebuilder:object:root=true

// PackageRevision is one version of a kpt package, in a Repository without the migration annotation.
// A write returns once Git has it.
type PackageRevision struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata. The server derives the name from the spec.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the revision's identity, origin and state.
	// +optional
	Spec PackageRevisionSpec `json:"spec,omitzero"`

	// status is what Git holds.
	// +optional
	Status PackageRevisionStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// PackageRevisionList is a list of PackageRevision.
type PackageRevisionList struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`

	// items are ordered by namespace and name.
	Items []PackageRevision `json:"items"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &PackageRevision{}, &PackageRevisionList{})
		return nil
	})
}
