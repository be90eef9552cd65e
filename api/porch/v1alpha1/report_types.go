// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The subresources of PackageRevisionResources, which can only be read.
const (
	LogSubresource    = "log"
	ChartsSubresource = "charts"
)

// +kubebuilder:object:root=true

// PackageRevisionLog is who did what to a revision, as Git has it.
type PackageRevisionLog struct {
	metav1.TypeMeta `json:",inline"`

	// metadata names the revision.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// entries has the oldest first.
	// +listType=atomic
	Entries []LogEntry `json:"entries"`
}

// LogEntry is one thing that someone did.
type LogEntry struct {
	// workspace is that of the revision.
	Workspace string `json:"workspace"`

	// action is created, edited, proposed, rejected or published, or omitted for entries that Git no longer has.
	Action string `json:"action"`

	// user is a Kubernetes user, a user of the Git host, or the author of a commit made with git.
	// +optional
	User string `json:"user,omitempty"`

	// time is when.
	Time metav1.Time `json:"time"`

	// message is the user's reason, or the subject of the commit.
	// +optional
	Message string `json:"message,omitempty"`
}

// +kubebuilder:object:root=true

// PackageRevisionCharts is what the repositories of a revision's Helm charts offer now.
type PackageRevisionCharts struct {
	metav1.TypeMeta `json:",inline"`

	// metadata names the revision.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// charts are those that were pulled from a repository.
	// +listType=atomic
	Charts []ChartVersions `json:"charts"`
}

// ChartVersions is one chart of a package.
type ChartVersions struct {
	// name is the chart's.
	Name string `json:"name"`

	// repo is where it was pulled from.
	Repo string `json:"repo"`

	// version is the one that the package has.
	Version string `json:"version"`

	// newer are the later versions, newest first, without pre-releases.
	// +optional
	// +listType=atomic
	Newer []string `json:"newer,omitempty"`

	// error says why the repository could not be asked.
	// +optional
	Error string `json:"error,omitempty"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &PackageRevisionLog{}, &PackageRevisionCharts{})
		return nil
	})
}
