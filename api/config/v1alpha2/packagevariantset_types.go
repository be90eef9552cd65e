// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

// PackageVariantSetLabel, on a PackageVariant, holds the UID of the set that made it.
const PackageVariantSetLabel = "config.porch.kpt.dev/packagevariantset"

// ConditionBlocked is there while a variant has open findings or a superseded revision. It has that variant's reason.
const ConditionBlocked = "Blocked"

// Reasons of a PackageVariantSet's conditions, besides Valid and ValidationError.
const (
	ReasonReconciled       = "Reconciled"
	ReasonUpstreamNotFound = "UpstreamNotFound"
	// ReasonNoMatchingTargets means that the cluster does not know the kind of an objectSelector.
	ReasonNoMatchingTargets = "NoMatchingTargets"
	ReasonUnexpectedError   = "UnexpectedError"
)

// PackageVariantSetSpec fans one package out. The controller checks it, and reports mistakes in the Stalled condition.
type PackageVariantSetSpec struct {
	// upstream is copied to each variant. It needs repo, package, and one of workspaceName, revision and latest.
	// +optional
	Upstream *configv1alpha1.Upstream `json:"upstream,omitempty"`

	// targets say which variants to make. At least one is required. If two give the same package, the last wins.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10000
	Targets []Target `json:"targets,omitempty"`

	// rollout takes each change to the sites in waves. Without it, they all get their drafts at once.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`
}

// Target has exactly one of repositories, repositorySelector and objectSelector.
type Target struct {
	// repositories gives a variant for each repository and package name.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10000
	Repositories []RepositoryTarget `json:"repositories,omitzero"`

	// repositorySelector gives a variant for each Repository in this namespace that it matches.
	// +optional
	RepositorySelector *metav1.LabelSelector `json:"repositorySelector,omitempty"`

	// objectSelector gives a variant for each object in this namespace that it matches.
	// +optional
	ObjectSelector *ObjectSelector `json:"objectSelector,omitempty"`

	// upstream pins these sites to a revision of their own. Its repo and package default to those of spec.upstream.
	// +optional
	Upstream *configv1alpha1.Upstream `json:"upstream,omitempty"`

	// template gives the rest of each variant's spec.
	// +optional
	Template *PackageVariantTemplate `json:"template,omitempty"`
}

// RepositoryTarget names packages in one repository.
type RepositoryTarget struct {
	// name of the Repository. It must not be empty.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// packageNames are the downstream packages. The default is the upstream package's name.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10000
	// +kubebuilder:validation:items:MaxLength=253
	PackageNames []string `json:"packageNames,omitempty"`
}

// ObjectSelector matches objects of a kind that Porch has been granted.
type ObjectSelector struct {
	metav1.LabelSelector `json:",inline"`

	// apiVersion of the objects. It is required.
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`

	// kind of the objects. It is required.
	// +optional
	Kind string `json:"kind,omitempty"`

	// name narrows the selection to one object.
	// +optional
	Name string `json:"name,omitempty"`
}

// PackageVariantSetStatus says whether the variants exist, and counts them by state.
type PackageVariantSetStatus struct {
	// conditions holds Stalled and Ready, which are about making the variants and not about their state, Blocked
	// and RolledOut.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation last acted on.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// upstream names the PackageRevision that spec.upstream selects. A variant that is yet to act on it is
	// not counted as ready or current.
	// +optional
	Upstream string `json:"upstream,omitempty"`

	// variants is the number of the set's PackageVariants.
	// +optional
	Variants int32 `json:"variants"`

	// ready counts those that are Ready.
	// +optional
	Ready int32 `json:"ready"`

	// awaitingApproval counts those with a finished draft or a proposal.
	// +optional
	AwaitingApproval int32 `json:"awaitingApproval"`

	// openFindings counts those whose draft waits until its findings are mended or accepted.
	// +optional
	OpenFindings int32 `json:"openFindings"`

	// superseded counts those that hold back a revision with someone's edits.
	// +optional
	Superseded int32 `json:"superseded"`

	// current counts those whose package is published, and needs no change.
	// +optional
	Current int32 `json:"current"`

	// failed counts those that report an error, and the targets that gave no variant.
	// +optional
	Failed int32 `json:"failed"`

	// rollout says how far the waves have got.
	// +optional
	Rollout *RolloutStatus `json:"rollout,omitempty"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:storageversion
// +kubebuilder:printcolumn:name="Upstream",type=string,JSONPath=`.status.upstream`
// +kubebuilder:printcolumn:name="Variants",type=integer,JSONPath=`.status.variants`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.ready`
// +kubebuilder:printcolumn:name="Awaiting approval",type=integer,JSONPath=`.status.awaitingApproval`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.failed`
// +kubebuilder:printcolumn:name="Findings",type=integer,JSONPath=`.status.openFindings`
// +kubebuilder:printcolumn:name="Superseded",type=integer,JSONPath=`.status.superseded`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=='Ready')].reason`
// +kubebuilder:printcolumn:name="Rollout",type=string,JSONPath=`.status.rollout.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`

// PackageVariantSet keeps a PackageVariant of one upstream package for each of many targets.
type PackageVariantSet struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec says which variants to make.
	// +optional
	Spec PackageVariantSetSpec `json:"spec,omitzero"`

	// status counts the variants.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status PackageVariantSetStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// PackageVariantSetList is a list of PackageVariantSet.
type PackageVariantSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []PackageVariantSet `json:"items"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &PackageVariantSet{}, &PackageVariantSetList{})
		return nil
	})
}
