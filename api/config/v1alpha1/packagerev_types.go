// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// PackageRevSpec is empty.
type PackageRevSpec struct{}

// PackageRevStatus is empty.
type PackageRevStatus struct{}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status

// PackageRev holds the labels, annotations, owners and finalizers of the v1alpha1 PackageRevision of the same name.
// It belongs to the operator: change the PackageRevision instead.
type PackageRev struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is that of the PackageRevision.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is empty.
	// +optional
	Spec PackageRevSpec `json:"spec,omitzero"`

	// status is empty.
	// +optional
	Status PackageRevStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// PackageRevList is a list of PackageRev.
type PackageRevList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []PackageRev `json:"items"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &PackageRev{}, &PackageRevList{})
		return nil
	})
}
