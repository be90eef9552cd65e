// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Requests to a rollout, as annotations of its set. A value is the name of status.rollout.target, a slash, and any
// text. Each new value is carried out once, and only if that revision is still the target.
const (
	// RetryAnnotation asks for another try of a revision that failed.
	RetryAnnotation = "config.porch.kpt.dev/retry"
	// UndoAnnotation asks for a rollback.
	UndoAnnotation = "config.porch.kpt.dev/undo"
)

// What a rollout puts on other objects.
const (
	// WaveLabel, on a PackageVariant, names its wave.
	WaveLabel = "config.porch.kpt.dev/wave"
	// RollingBackAnnotation is "true" on a PackageVariant until its rollback is published.
	RollingBackAnnotation = "config.porch.kpt.dev/rolling-back"
	// PinnedAnnotation is "true" on a PackageVariant whose target has an upstream of its own.
	PinnedAnnotation = "config.porch.kpt.dev/pinned"
	// ProposedTreeAnnotation, on a PackageRevision, is the tree that a rollout proposed. It proposes none twice.
	ProposedTreeAnnotation = "config.porch.kpt.dev/rollout-proposed"
)

// WaveApproval says who approves a wave's drafts.
// +kubebuilder:validation:Enum=Manual;Automatic
type WaveApproval string

const (
	ApprovalManual    WaveApproval = "Manual"
	ApprovalAutomatic WaveApproval = "Automatic"
)

// WaitFor is how far a site must get before it is done.
// +kubebuilder:validation:Enum=Healthy;Synced;Published
type WaitFor string

const (
	WaitForHealthy   WaitFor = "Healthy"
	WaitForSynced    WaitFor = "Synced"
	WaitForPublished WaitFor = "Published"
)

// OnFailure says what a rollout does when a site fails.
// +kubebuilder:validation:Enum=Pause;Rollback
type OnFailure string

const (
	OnFailurePause    OnFailure = "Pause"
	OnFailureRollback OnFailure = "Rollback"
)

// Rollout takes each change to a set's sites in waves.
type Rollout struct {
	// waves run in order. A site belongs to the first that selects it.
	// +required
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=25
	Waves []Wave `json:"waves"`

	// timeout is how long a published site may take to get as far as its wave waits for. The default is 15m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$`
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// onFailure is Pause (the default), which leaves every site as it is, or Rollback, which returns the sites that
	// were touched to the stable revision.
	// +optional
	OnFailure OnFailure `json:"onFailure,omitempty"`

	// paused keeps the rollout from drafting and publishing. A rollback still goes ahead.
	// +optional
	Paused bool `json:"paused,omitempty"`
}

// Wave is a group of sites that get a change together.
type Wave struct {
	// name is also the value of the label config.porch.kpt.dev/wave on the wave's variants.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Name string `json:"name"`

	// repositorySelector chooses sites by the labels of their Repository. Without it, the wave has all the rest.
	// +optional
	RepositorySelector *metav1.LabelSelector `json:"repositorySelector,omitempty"`

	// approval is Manual (the default), or Automatic to publish the drafts that the Repository lets a rollout approve.
	// +optional
	Approval WaveApproval `json:"approval,omitempty"`

	// waitFor is Healthy (the default), Synced or Published.
	// +optional
	WaitFor WaitFor `json:"waitFor,omitempty"`

	// soak is how long all of the wave's sites must stay that way before the next wave starts.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$`
	Soak *metav1.Duration `json:"soak,omitempty"`

	// maxParallel bounds the sites that have their draft and are not done. It is a number, or a percentage of the
	// wave, which is rounded down to no less than one. The default is all.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(100|[1-9][0-9]?)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || (self >= 1 && self <= 1000000)",message="must be from 1 to 1000000"
	MaxParallel *intstr.IntOrString `json:"maxParallel,omitempty"`

	// window is when the wave may publish. The default is always.
	// +optional
	Window *Window `json:"window,omitempty"`
}

// Window is a time that recurs.
type Window struct {
	// schedule says when the window opens, in cron's five fields.
	// +required
	// +kubebuilder:validation:MaxLength=253
	Schedule string `json:"schedule"`

	// duration is how long it stays open.
	// +required
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$`
	Duration metav1.Duration `json:"duration"`

	// timeZone is that of the schedule, such as Europe/Oslo. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	TimeZone string `json:"timeZone,omitempty"`
}
