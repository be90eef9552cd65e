// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Lifecycle is the state of a revision.
// +kubebuilder:validation:Enum=Draft;Proposed;Published;DeletionProposed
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

// PackageRevisionSpec is a revision's identity, origin and wanted state.
type PackageRevisionSpec struct {
	// repository names the Repository, in this namespace, that stores the package. It cannot be changed.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	RepositoryName string `json:"repository"`

	// packageName is the package's path below the Repository's directory. It cannot be changed.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	PackageName string `json:"packageName"`

	// workspaceName tells this revision from the package's others. It cannot be changed.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	WorkspaceName string `json:"workspaceName"`

	// lifecycle is the wanted state. It moves one step at a time, between Draft, Proposed, Published and
	// DeletionProposed. If the state changes in Git, this field follows. If a write leaves it out, it stays as it is.
	// A new revision is then a Draft, unless Git has it already.
	// +optional
	Lifecycle Lifecycle `json:"lifecycle,omitempty"`

	// source gives the first content. It runs once and cannot be changed. A revision found in Git has none,
	// until a manifest names it.
	// +optional
	Source *PackageSource `json:"source,omitempty"`

	// subpackageOperation clones or upgrades a subpackage of a Draft. Each new value runs once.
	// +optional
	SubpackageOperation *SubpackageOperation `json:"subpackageOperation,omitempty"`

	// readinessGates name the Kptfile conditions that must be True before the revision is published.
	// They mirror the Kptfile, and on a Draft a change is written to it.
	// +optional
	// +listType=map
	// +listMapKey=conditionType
	// +kubebuilder:validation:MaxItems=1000
	ReadinessGates []ReadinessGate `json:"readinessGates,omitempty"`

	// packageMetadata mirrors the Kptfile's labels and annotations. On a Draft, a map that is set replaces the
	// Kptfile's.
	// +optional
	PackageMetadata *PackageMetadata `json:"packageMetadata,omitempty"`
}

// ReadinessGate names a condition of the Kptfile.
type ReadinessGate struct {
	// conditionType is the type of the condition.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	ConditionType string `json:"conditionType"`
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

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=rpkg
// +kubebuilder:selectablefield:JSONPath=`.spec.lifecycle`
// +kubebuilder:selectablefield:JSONPath=`.spec.repository`
// +kubebuilder:selectablefield:JSONPath=`.spec.packageName`
// +kubebuilder:selectablefield:JSONPath=`.spec.workspaceName`
// +kubebuilder:selectablefield:JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Package",type=string,JSONPath=`.spec.packageName`
// +kubebuilder:printcolumn:name="WorkspaceName",type=string,JSONPath=`.spec.workspaceName`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Latest",type=string,JSONPath=`.metadata.labels['porch\.kpt\.dev/latest-revision']`
// +kubebuilder:printcolumn:name="Lifecycle",type=string,JSONPath=`.spec.lifecycle`
// +kubebuilder:printcolumn:name="Repository",type=string,JSONPath=`.spec.repository`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=='Ready')].reason`
// +kubebuilder:printcolumn:name="Healthy",type=string,JSONPath=`.status.conditions[?(@.type=='Healthy')].reason`
// +kubebuilder:printcolumn:name="Message",priority=1,type=string,JSONPath=`.status.conditions[?(@.type=='Ready')].message`

// PackageRevision is one version of a kpt package in Git. Its files are in the PackageRevisionResources of the same
// name.
type PackageRevision struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the revision's identity, origin and wanted state.
	// +required
	Spec PackageRevisionSpec `json:"spec"`

	// status is what Git holds.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status PackageRevisionStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// PackageRevisionList is a list of PackageRevision.
type PackageRevisionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []PackageRevision `json:"items"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &PackageRevision{}, &PackageRevisionList{})
		return nil
	})
}
