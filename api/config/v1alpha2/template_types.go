// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// Expression is CEL that gives a string. It sees repoDefault, packageDefault, upstream, repository and target.
// +kubebuilder:validation:MaxLength=4096
type Expression string

// PackageVariantTemplate gives a variant's spec, by values and expressions.
type PackageVariantTemplate struct {
	// downstream replaces the target's own repository and package.
	// +optional
	Downstream *DownstreamTemplate `json:"downstream,omitempty"`

	// adoptionPolicy is copied.
	// +optional
	AdoptionPolicy configv1alpha1.AdoptionPolicy `json:"adoptionPolicy,omitempty"`

	// deletionPolicy is copied.
	// +optional
	DeletionPolicy configv1alpha1.DeletionPolicy `json:"deletionPolicy,omitempty"`

	// conflictPolicy is copied.
	// +optional
	ConflictPolicy porchv1alpha2.ConflictPolicy `json:"conflictPolicy,omitempty"`

	// labels are copied to the variant's spec.labels.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// labelExprs apply in order, over labels.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	LabelExprs []MapExpr `json:"labelExprs,omitempty"`

	// annotations are copied to the variant's spec.annotations.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// annotationExprs apply in order, over annotations.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	AnnotationExprs []MapExpr `json:"annotationExprs,omitempty"`

	// packageContext gives the variant's spec.packageContext.
	// +optional
	PackageContext *PackageContextTemplate `json:"packageContext,omitempty"`

	// pipeline gives the variant's spec.pipeline.
	// +optional
	Pipeline *PipelineTemplate `json:"pipeline,omitempty"`

	// injectors give the variant's spec.injectors.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	Injectors []InjectionSelectorTemplate `json:"injectors,omitempty"`
}

// DownstreamTemplate has at most one of repo and repoExpr, and of package and packageExpr.
type DownstreamTemplate struct {
	configv1alpha1.Downstream `json:",inline"`

	// repoExpr gives the Repository's name. It cannot use the variable repository.
	// +optional
	RepoExpr Expression `json:"repoExpr,omitempty"`

	// packageExpr gives the package's name.
	// +optional
	PackageExpr Expression `json:"packageExpr,omitempty"`
}

// MapExpr sets one entry of a map. It has one of key and keyExpr, and at most one of value and valueExpr.
type MapExpr struct {
	// key is the entry's key.
	// +optional
	Key string `json:"key,omitempty"`

	// keyExpr gives the key.
	// +optional
	KeyExpr Expression `json:"keyExpr,omitempty"`

	// value is the entry's value.
	// +optional
	Value *string `json:"value,omitempty"`

	// valueExpr gives the value.
	// +optional
	ValueExpr Expression `json:"valueExpr,omitempty"`
}

// PackageContextTemplate gives a package context.
type PackageContextTemplate struct {
	configv1alpha1.PackageContext `json:",inline"`

	// dataExprs apply in order, over data.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	DataExprs []MapExpr `json:"dataExprs,omitempty"`

	// removeKeyExprs add to removeKeys.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	RemoveKeyExprs []Expression `json:"removeKeyExprs,omitempty"`
}

// PipelineTemplate gives a pipeline.
type PipelineTemplate struct {
	// mutators give the variant's mutators.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Mutators []FunctionTemplate `json:"mutators,omitempty"`

	// validators give the variant's validators.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Validators []FunctionTemplate `json:"validators,omitempty"`
}

// FunctionTemplate gives a function. It needs an image, and its name has no dot.
type FunctionTemplate struct {
	configv1alpha1.Function `json:",inline"`

	// configMapExprs apply in order, over configMap.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	ConfigMapExprs []MapExpr `json:"configMapExprs,omitempty"`
}

// InjectionSelectorTemplate gives an injector. It has exactly one of name and nameExpr.
type InjectionSelectorTemplate struct {
	configv1alpha1.InjectionKind `json:",inline"`

	// name of the object.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// nameExpr gives the name.
	// +optional
	NameExpr Expression `json:"nameExpr,omitempty"`
}
