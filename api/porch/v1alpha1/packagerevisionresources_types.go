// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// TreeAnnotation is on every PackageRevisionResources. It is the Git tree of the revision whose files those are.
const TreeAnnotation = "porch.kpt.dev/tree"

// FileMode is the kind of a file.
// +enum
type FileMode string

const (
	FileModeRegular    FileMode = "regular"
	FileModeExecutable FileMode = "executable"
	// FileModeSymlink marks a file whose content is a link's target. It is stored and never followed.
	FileModeSymlink FileMode = "symlink"
)

// PackageRevisionResourcesSpec is the content of a revision. An update reads only resources, binaryResources and
// fileModes.
type PackageRevisionResourcesSpec struct {
	// packageName is the package's path below the Repository's directory.
	// +optional
	PackageName string `json:"packageName,omitempty"`

	// workspaceName tells this revision from the package's others.
	// +optional
	WorkspaceName string `json:"workspaceName,omitempty"`

	// revision is the number of a published revision, or -1 for the one that follows the branch.
	// +optional
	Revision int `json:"revision,omitempty"`

	// repository names the Repository.
	// +optional
	RepositoryName string `json:"repository,omitempty"`

	// resources maps the path of each UTF-8 file to its text. An update removes the files that it leaves out.
	// +optional
	Resources map[string]string `json:"resources,omitempty"`

	// binaryResources holds the other files, in base64. An update that omits the field keeps them,
	// and one that sends it empty removes them.
	// +optional
	BinaryResources map[string][]byte `json:"binaryResources,omitzero"`

	// fileModes marks executables and symlinks. An update that omits the field keeps the modes.
	// +optional
	FileModes map[string]FileMode `json:"fileModes,omitzero"`

	// resourcePaths lists the paths, in the reply to a get.
	// +optional
	// +listType=atomic
	ResourcePaths []string `json:"resourcePaths,omitempty"`
}

// PackageRevisionResourcesStatus is empty for a v1alpha2 repository, whose renders are reported on the PackageRevision.
type PackageRevisionResourcesStatus struct {
	// renderStatus is the outcome of a render that ran inside the request.
	// +optional
	RenderStatus RenderStatus `json:"renderStatus,omitzero"`
}

// RenderStatus is the outcome of a render.
type RenderStatus struct {
	// error is empty if the render passed.
	// +optional
	Err string `json:"error"`

	// result holds each function's outcome.
	// +optional
	Result ResultList `json:"result,omitzero"`
}

// ResultList is the outcome of a pipeline.
type ResultList struct {
	metav1.TypeMeta `json:",inline"`

	// metadata names the list.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// exitCode is 0 if every function passed.
	// +optional
	ExitCode int `json:"exitCode"`

	// items has an entry for each function that ran.
	// +optional
	// +listType=atomic
	Items []Result `json:"items,omitempty"`
}

// Result is the outcome of one function.
type Result struct {
	// image is the function.
	// +optional
	Image string `json:"image,omitempty"`

	// exec is the function, if it was an executable.
	// +optional
	ExecPath string `json:"exec,omitempty"`

	// stderr is what the function printed.
	// +optional
	Stderr string `json:"stderr,omitempty"`

	// exitCode is 0 if the function passed.
	// +optional
	ExitCode int `json:"exitCode"`

	// results are the function's findings.
	// +optional
	// +listType=atomic
	Results []ResultItem `json:"results,omitempty"`
}

// ResultItem is one finding of a function.
type ResultItem struct {
	// message is the function's own text.
	// +optional
	Message string `json:"message,omitempty"`

	// severity is error, warning or info.
	// +optional
	Severity string `json:"severity,omitempty"`

	// resourceRef is the resource that the finding is about.
	// +optional
	ResourceRef *ResourceIdentifier `json:"resourceRef,omitempty"`

	// field is the field that it is about.
	// +optional
	Field *Field `json:"field,omitempty"`

	// file is the document that it is about.
	// +optional
	File *File `json:"file,omitempty"`

	// tags are the function's own keys and values.
	// +optional
	Tags map[string]string `json:"tags,omitempty"`
}

// ResourceIdentifier names a resource of a package.
type ResourceIdentifier struct {
	metav1.TypeMeta `json:",inline"`

	// name of the resource.
	// +optional
	Name string `json:"name,omitempty"`

	// namespace of the resource.
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// Field is a field of a resource.
type Field struct {
	// path is dotted.
	// +optional
	Path string `json:"path,omitempty"`

	// currentValue is the value that the function found.
	// +optional
	CurrentValue string `json:"currentValue,omitempty"`

	// proposedValue is the value that it suggests.
	// +optional
	ProposedValue string `json:"proposedValue,omitempty"`
}

// File is a document of a package.
type File struct {
	// path of the file.
	// +optional
	Path string `json:"path,omitempty"`

	// index of the document in the file.
	// +optional
	Index int `json:"index,omitempty"`
}

// +kubebuilder:object:root=true

// PackageRevisionResources holds the files of a PackageRevision. It is served from Git.
type PackageRevisionResources struct {
	metav1.TypeMeta `json:",inline"`

	// metadata has only the name, namespace, uid, resourceVersion and creationTimestamp.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the content.
	// +optional
	Spec PackageRevisionResourcesSpec `json:"spec,omitzero"`

	// status is empty for a v1alpha2 repository.
	// +optional
	Status PackageRevisionResourcesStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// PackageRevisionResourcesList is a list of PackageRevisionResources.
type PackageRevisionResourcesList struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`

	// items are ordered by namespace and name.
	Items []PackageRevisionResources `json:"items"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &PackageRevisionResources{}, &PackageRevisionResourcesList{})
		return nil
	})
}
