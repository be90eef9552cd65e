// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// PackageResource is the resource of PorchPackage, which cannot be guessed from the kind.
const PackageResource = "packages"

// PackageSpec identifies a package.
type PackageSpec struct {
	// packageName is the package's path below the Repository's directory.
	// +optional
	PackageName string `json:"packageName,omitempty"`

	// repository names the Repository.
	// +optional
	RepositoryName string `json:"repository,omitempty"`
}

// PackageStatus sums up a package's revisions.
type PackageStatus struct {
	// latestRevision is the highest published revision, or 0.
	// +optional
	LatestRevision int `json:"latestRevision,omitempty"`
}

// +kubebuilder:object:root=true

// PorchPackage stands for all revisions of a package. It is read-only.
type PorchPackage struct {
	metav1.TypeMeta `json:",inline"`

	// metadata has the name <repository>.<package>.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec identifies the package.
	// +optional
	Spec PackageSpec `json:"spec,omitzero"`

	// status sums up its revisions.
	// +optional
	Status PackageStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// PorchPackageList is a list of PorchPackage.
type PorchPackageList struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`

	// items are ordered by namespace and name.
	Items []PorchPackage `json:"items"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &PorchPackage{}, &PorchPackageList{})
		return nil
	})
}
