// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PackageRevisionStatus is what Git holds for a revision.
// ---
// It has one writer, and tracking an owner for each field would make every object a quarter larger.
// +structType=atomic
type PackageRevisionStatus struct {
	// conditions holds Ready, Rendered, Stalled after a failure and, if the Repository has validators, Validated.
	// With its spec.health, the latest revision also has Healthy.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation last acted on.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// lifecycle is the state in Git. It differs from spec.lifecycle while a transition waits or is refused.
	// +optional
	Lifecycle Lifecycle `json:"lifecycle,omitempty"`

	// revision is the number of a published revision, or -1 for the one that follows the branch.
	// +optional
	Revision int `json:"revision,omitempty"`

	// publishedBy is the user who approved the revision.
	// +optional
	PublishedBy string `json:"publishedBy,omitempty"`

	// publishedAt is the time of the publish commit.
	// +optional
	PublishedAt *metav1.Time `json:"publishedAt,omitempty"`

	// lastDecision is the latest proposal or rejection, or an approval that came with a message.
	// +optional
	LastDecision *Decision `json:"lastDecision,omitempty"`

	// pullRequest is the one that publishes the revision, or takes it off the branch.
	// +optional
	PullRequest *PullRequest `json:"pullRequest,omitempty"`

	// selfLock is where this revision is in Git.
	// +optional
	SelfLock *Locator `json:"selfLock,omitempty"`

	// upstreamLock is where the package was cloned from, or last upgraded to.
	// +optional
	UpstreamLock *Locator `json:"upstreamLock,omitempty"`

	// tree is the Git tree of the package's directory. It changes when, and only when, the content does.
	// +optional
	Tree string `json:"tree,omitempty"`

	// checkedTree is the tree that the Rendered condition is about, if a render failed on it or left it unchanged.
	// +optional
	CheckedTree string `json:"checkedTree,omitempty"`

	// proposedTree is the tree that was put up for approval.
	// +optional
	ProposedTree string `json:"proposedTree,omitempty"`

	// deployment is the Repository's spec.deployment.
	// +optional
	Deployment bool `json:"deployment,omitempty"`

	// creationSource is init, clone, copy or upgrade. Once it is set, spec.source never runs again.
	// +optional
	CreationSource string `json:"creationSource,omitempty"`

	// renderingPrrResourceVersion is the render request in progress.
	// +optional
	RenderingPrrResourceVersion string `json:"renderingPrrResourceVersion,omitempty"`

	// observedPrrResourceVersion is the last render request that finished, pass or fail.
	// +optional
	ObservedPrrResourceVersion string `json:"observedPrrResourceVersion,omitempty"`

	// renderSteps are the functions of the last render of an unpublished revision, pass or fail.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	RenderSteps []RenderStep `json:"renderSteps,omitempty"`

	// lastSubpackageOperationHash identifies the last spec.subpackageOperation that was carried out.
	// +optional
	LastSubpackageOperationHash string `json:"lastSubpackageOperationHash,omitempty"`

	// subpackageUpstreams are the revisions that subpackage operations used. They cannot be deleted while listed.
	// +optional
	// +listType=map
	// +listMapKey=subpackageDir
	SubpackageUpstreams []SubpackageUpstream `json:"subpackageUpstreams,omitempty"`

	// mergeConflicts are the first conflicts of this draft's upgrades, newest upgrade first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	MergeConflicts []MergeConflict `json:"mergeConflicts,omitempty"`

	// mergeConflictCount is how many there are in all.
	// +optional
	MergeConflictCount int `json:"mergeConflictCount,omitempty"`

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

	// movedFrom is the tree that a published revision should have, while its tag has been moved to another with git.
	// +optional
	MovedFrom string `json:"movedFrom,omitempty"`

	// branchTree is the package's tree on the branch, which publishing this revision would replace.
	// +optional
	BranchTree string `json:"branchTree,omitempty"`

	// outdatedFiles are the first files with newer work on the branch, which publishing would erase.
	// +optional
	// +listType=atomic
	OutdatedFiles []string `json:"outdatedFiles,omitempty"`

	// validatedWith identifies the list of validators that the Validated condition is about.
	// +optional
	ValidatedWith string `json:"validatedWith,omitempty"`

	// resourcesSizeBytes is the total size of the files.
	// +optional
	ResourcesSizeBytes int64 `json:"resourcesSizeBytes,omitempty"`

	// packageConditions are the Kptfile's status.conditions.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	PackageConditions []PackageCondition `json:"packageConditions,omitempty"`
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

// PackageCondition is a condition of the Kptfile.
type PackageCondition struct {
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

// RenderStep is the outcome of one function.
type RenderStep struct {
	// name is the step's name in the Kptfile.
	// +optional
	Name string `json:"name,omitempty"`

	// image is the function.
	// +optional
	Image string `json:"image,omitempty"`

	// fromRepository marks one of the Repository's validators, which is not in the Kptfile.
	// +optional
	FromRepository bool `json:"fromRepository,omitempty"`

	// exitCode is 0 if the function passed.
	ExitCode int `json:"exitCode"`

	// stderr is the start of what the function printed.
	// +optional
	Stderr string `json:"stderr,omitempty"`

	// executionError says why the function could not run to its end.
	// +optional
	ExecutionError string `json:"executionError,omitempty"`

	// results are the first that the function reported, errors first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Results []RenderResult `json:"results,omitempty"`

	// resultCount is how many results there are in all.
	// +optional
	ResultCount int `json:"resultCount,omitempty"`
}

// RenderResult is one thing that a function reported.
type RenderResult struct {
	// message is the function's own text.
	// +optional
	Message string `json:"message,omitempty"`

	// severity is error, warning or info.
	// +optional
	Severity string `json:"severity,omitempty"`

	// file is the path that the result is about.
	// +optional
	File string `json:"file,omitempty"`

	// resource is its kind and name.
	// +optional
	Resource string `json:"resource,omitempty"`

	// field is its dotted path.
	// +optional
	Field string `json:"field,omitempty"`
}

// SubpackageUpstream ties a subpackage to the revision that it came from.
type SubpackageUpstream struct {
	// subpackageDir is the subpackage.
	SubpackageDir string `json:"subpackageDir"`

	// name is its upstream.
	Name string `json:"name"`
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
