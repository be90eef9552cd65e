// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// PackageVariantFinalizer holds a PackageVariant until its deletion policy has been carried out.
const PackageVariantFinalizer = "config.porch.kpt.dev/packagevariants"

// EditedByAnnotation, on a PackageVariant or a PackageVariantSet, is a JSON object that gives each user who has changed
// the spec the generation of their last change. Admission stamps it, and overwrites a value that a client sends.
const EditedByAnnotation = "config.porch.kpt.dev/edited-by"

// AdoptionPolicy says what a variant does with revisions of its downstream package that it did not make.
// +kubebuilder:validation:MaxLength=63
type AdoptionPolicy string

const (
	AdoptionPolicyAdoptNone     AdoptionPolicy = "adoptNone"
	AdoptionPolicyAdoptExisting AdoptionPolicy = "adoptExisting"
)

// DeletionPolicy says what becomes of the revisions that a variant no longer wants.
// +kubebuilder:validation:MaxLength=63
type DeletionPolicy string

const (
	DeletionPolicyDelete DeletionPolicy = "delete"
	DeletionPolicyOrphan DeletionPolicy = "orphan"
)

// PackageVariantSpec says where a package comes from, where it goes, and how it is customized on the way.
// The controller checks it, and reports mistakes in the Stalled condition.
type PackageVariantSpec struct {
	// upstream is the revision to clone and to upgrade to. It is required.
	// +optional
	Upstream *Upstream `json:"upstream,omitempty"`

	// downstream is the package to make. It is required. A change applies deletionPolicy to the earlier package.
	// +optional
	Downstream *Downstream `json:"downstream,omitempty"`

	// adoptionPolicy is adoptNone (the default), or adoptExisting to take over the downstream package's revisions.
	// +optional
	AdoptionPolicy AdoptionPolicy `json:"adoptionPolicy,omitempty"`

	// deletionPolicy is delete (the default), which deletes the drafts that no person edited and proposes the deletion
	// of published revisions, or orphan, which leaves them all.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// conflictPolicy is given to each upgrade: block (the default), upstream or local.
	// +optional
	ConflictPolicy porchv1alpha2.ConflictPolicy `json:"conflictPolicy,omitempty"`

	// labels go on each PackageRevision when it is created or adopted.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations go on each PackageRevision when it is created or adopted.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// packageContext edits the ConfigMap kptfile.kpt.dev in package-context.yaml.
	// +optional
	PackageContext *PackageContext `json:"packageContext,omitempty"`

	// pipeline lists functions to run before the package's own.
	// +optional
	Pipeline *Pipeline `json:"pipeline,omitempty"`

	// injectors choose the objects, in this namespace, that fill the package's injection points. The first match wins.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	Injectors []InjectionSelector `json:"injectors,omitempty"`
}

// Upstream selects a revision in this namespace. With no workspaceName, revision or latest, it is the head of the
// branch.
type Upstream struct {
	// repo names the Repository. It is required.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Repo string `json:"repo,omitempty"`

	// package is the package's name. It is required.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Package string `json:"package,omitempty"`

	// workspaceName selects a revision by its workspace. The branch's name, such as main, follows the branch.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	WorkspaceName string `json:"workspaceName,omitempty"`

	// revision selects a published revision by its number, or the head of the branch by -1.
	// +optional
	Revision int `json:"revision,omitempty"`

	// latest follows the published revision with the highest number or semantic version, and never goes back to a
	// lower one. It leaves pre-releases out, and excludes workspaceName and revision.
	// +optional
	Latest bool `json:"latest,omitempty"`
}

// Downstream names a package in this namespace.
type Downstream struct {
	// repo names the Repository.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Repo string `json:"repo,omitempty"`

	// package is the package's name.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Package string `json:"package,omitempty"`
}

// PackageContext edits a package's context. The keys name and package-path are reserved.
type PackageContext struct {
	// data holds the keys to set. A key that is dropped from here stays in the package.
	// +optional
	Data map[string]string `json:"data,omitempty"`

	// removeKeys are deleted after data is set.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	RemoveKeys []string `json:"removeKeys,omitempty"`
}

// Pipeline lists functions as a Kptfile does.
type Pipeline struct {
	// mutators go before the Kptfile's mutators.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Mutators []Function `json:"mutators,omitempty"`

	// validators go before the Kptfile's validators.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Validators []Function `json:"validators,omitempty"`
}

// Function is one entry of a Kptfile's pipeline.
type Function struct {
	// image is the function.
	// +optional
	Image string `json:"image,omitempty"`

	// exec is an executable, which Porch refuses to run.
	// +optional
	Exec string `json:"exec,omitempty"`

	// configPath is the package's file that configures the function. It excludes configMap.
	// +optional
	ConfigPath string `json:"configPath,omitempty"`

	// configMap configures the function in place.
	// +optional
	ConfigMap map[string]string `json:"configMap,omitempty"`

	// name becomes PackageVariant.<variant>.<name>.<index> in the Kptfile.
	// +optional
	Name string `json:"name,omitempty"`

	// tag replaces the image's tag. It may be a version constraint.
	// +optional
	Tag string `json:"tag,omitempty"`

	// when is a CEL condition over resources. The function is skipped if it is false.
	// +optional
	When string `json:"when,omitempty"`

	// selectors choose the resources that the function sees. The default is all.
	// +optional
	// +listType=atomic
	Selectors []ResourceSelector `json:"selectors,omitempty"`

	// exclude hides resources from the function.
	// +optional
	// +listType=atomic
	Exclude []ResourceSelector `json:"exclude,omitempty"`
}

// ResourceSelector matches the resources of a package that have all of its values.
type ResourceSelector struct {
	// apiVersion of the resource.
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`

	// kind of the resource.
	// +optional
	Kind string `json:"kind,omitempty"`

	// name of the resource.
	// +optional
	Name string `json:"name,omitempty"`

	// namespace of the resource.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// labels that the resource has.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations that the resource has.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// InjectionSelector offers the object of one name to the injection points that it fits.
type InjectionSelector struct {
	InjectionKind `json:",inline"`

	// name of the object. It must not be empty.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// InjectionKind narrows the injection points that an injector fits. An unset field fits all.
type InjectionKind struct {
	// group of the injection point. Empty is the core group.
	// +optional
	Group *string `json:"group,omitempty"`

	// version of the injection point.
	// +optional
	Version *string `json:"version,omitempty"`

	// kind of the injection point.
	// +optional
	Kind *string `json:"kind,omitempty"`

	// point is the name of the injection point. A point that an injector names takes none of those that name no point.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Point string `json:"point,omitempty"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Upstream",type=string,JSONPath=`.status.upstream`
// +kubebuilder:printcolumn:name="Downstream",type=string,JSONPath=`.status.downstreamTargets[0].name`
// +kubebuilder:printcolumn:name="Lifecycle",type=string,JSONPath=`.status.downstreamTargets[0].lifecycle`
// +kubebuilder:printcolumn:name="Conflicts",type=integer,JSONPath=`.status.downstreamTargets[0].mergeConflictCount`
// +kubebuilder:printcolumn:name="Findings",type=integer,JSONPath=`.status.downstreamTargets[0].openFindings`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=='Ready')].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=='Ready')].reason`
// +kubebuilder:printcolumn:name="Healthy",type=string,JSONPath=`.status.conditions[?(@.type=='Healthy')].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=='Ready')].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`

// PackageVariant keeps a customized clone of a package current. It makes drafts, and never proposes or approves them.
type PackageVariant struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec says which package to make, and from what.
	// +optional
	Spec PackageVariantSpec `json:"spec,omitzero"`

	// status says how far the downstream package has got.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status PackageVariantStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// PackageVariantList is a list of PackageVariant.
type PackageVariantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []PackageVariant `json:"items"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &PackageVariant{}, &PackageVariantList{})
		return nil
	})
}
