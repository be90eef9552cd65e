// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The condition of a FunctionConfig, and its reasons.
const (
	FunctionConfigReady = "Ready"

	FunctionConfigApplied        = "Applied"
	FunctionConfigInvalid        = "Invalid"
	FunctionConfigWrongNamespace = "WrongNamespace"
)

// FunctionConfigSpec says how one function runs.
// +kubebuilder:validation:XValidation:rule="has(self.goExecutor) || has(self.binaryExecutor) || has(self.podExecutor)",message="At least one configuration must be specified: goExecutor, binaryExecutor or podExecutor"
type FunctionConfigSpec struct {
	// image is the function's name, with no tag or digest. Without a slash, it is
	// completed by each of the prefixes.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	Image string `json:"image"`

	// prefixes are the registry paths under which the image is this function.
	// An empty entry, or an empty list, means the default image prefix.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=255
	Prefixes []string `json:"prefixes,omitempty"`

	// goExecutor runs tags of the image as a builtin.
	// +optional
	GoExecutor *GoExecutor `json:"goExecutor,omitempty"`

	// binaryExecutor runs tags of the image as a program on the operator's own disk.
	// +optional
	BinaryExecutor *BinaryExecutor `json:"binaryExecutor,omitempty"`

	// podExecutor tunes the image's pods, and can force them in place of a builtin.
	// +optional
	PodExecutor *PodExecutor `json:"podExecutor,omitempty"`

	// timeout bounds one run of the binary or in a pod. The default is the flag
	// --function-call-timeout.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be a positive duration, such as 90s"
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// cacheResults lets a step be skipped when its image, config and input are
	// unchanged. Turn it off for a function that reads the clock or the network.
	// +optional
	// +kubebuilder:default=true
	CacheResults *bool `json:"cacheResults,omitempty"`
}

// GoExecutor maps tags to a builtin.
type GoExecutor struct {
	// tags are those that the builtin runs.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=128
	Tags []string `json:"tags"`

	// id names the builtin. The default is the last segment of the image.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	ID string `json:"id,omitempty"`
}

// BinaryExecutor maps tags to a program.
type BinaryExecutor struct {
	// tags are those that the program runs, also in place of a builtin.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=128
	Tags []string `json:"tags"`

	// path is that of the program, below the directory given by --functions.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Path string `json:"path"`
}

// PodExecutor configures the pods of all tags of an image.
type PodExecutor struct {
	// tags are those that run in a pod even if there is a builtin. An empty list,
	// or the entry "*", means all that no other executor lists.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=128
	Tags []string `json:"tags,omitempty"`

	// timeToLive is how long an idle pod is kept. The default is the flag --pod-ttl.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration, such as 30m"
	TimeToLive *metav1.Duration `json:"timeToLive,omitempty"`

	// maxParallelExecutions is the most pods that one namespace gets for one version
	// of the image. The default is the flag --max-parallel-pods-per-function.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	MaxParallelExecutions int32 `json:"maxParallelExecutions,omitempty"`

	// preferredMaxQueueLength is the number of calls in each pod at which another
	// starts. The default is the flag --max-waitlist-length.
	// +optional
	// +kubebuilder:validation:Minimum=0
	PreferredMaxQueueLength int32 `json:"preferredMaxQueueLength,omitempty"`

	// templateOverrides replace parts of the PodTemplate base-pod-template.
	// +optional
	TemplateOverrides *TemplateOverrides `json:"templateOverrides,omitempty"`
}

// TemplateOverrides replace parts of a function's pod.
type TemplateOverrides struct {
	// serviceAccountName is the pod's account. Its token is mounted only if the
	// template sets automountServiceAccountToken.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// securityContext is the pod's.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`

	// initContainer changes the container that copies the wrapper in.
	// +optional
	InitContainer *ContainerOverrides `json:"initContainer,omitempty"`

	// container changes the container that runs the function.
	// +optional
	Container *ContainerOverrides `json:"container,omitempty"`
}

// ContainerOverrides replace fields of a container.
type ContainerOverrides struct {
	// resources are the container's requests and limits.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// env lists variables.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Env []corev1.EnvVar `json:"env,omitempty"`

	// envFrom lists ConfigMaps and Secrets of variables.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`
}

// FunctionConfigStatus says who has applied a FunctionConfig.
type FunctionConfigStatus struct {
	// conditions holds Ready, which is True while the spec is in force, and Stalled while it is not.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation that the conditions are about.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// apiServerObservedGeneration is the last generation that the aggregated API applied.
	// +optional
	APIServerObservedGeneration int64 `json:"apiServerObservedGeneration,omitempty"`

	// functionRunnerObservedGeneration is the last generation that a function runner applied.
	// +optional
	FunctionRunnerObservedGeneration int64 `json:"functionRunnerObservedGeneration,omitempty"`

	// controllerObservedGeneration is the last generation that the controllers applied.
	// +optional
	ControllerObservedGeneration int64 `json:"controllerObservedGeneration,omitempty"`

	// error says why the spec is not in force.
	// +optional
	Error string `json:"error,omitempty"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.spec.image`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Server Applied",type=integer,JSONPath=`.status.apiServerObservedGeneration`
// +kubebuilder:printcolumn:name="FnRunner Applied",type=integer,JSONPath=`.status.functionRunnerObservedGeneration`
// +kubebuilder:printcolumn:name="Controller Applied",type=integer,JSONPath=`.status.controllerObservedGeneration`
// +kubebuilder:printcolumn:name="Error",type=string,JSONPath=`.status.error`,priority=1

// FunctionConfig chooses and tunes the runtime of one KRM function. It counts only in the namespace of the function
// pods.
type FunctionConfig struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec says how the function runs.
	// +required
	Spec FunctionConfigSpec `json:"spec"`

	// status says who has applied the spec.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status FunctionConfigStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// FunctionConfigList is a list of FunctionConfig.
type FunctionConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []FunctionConfig `json:"items"`
}

func init() {
	SchemeBuilder.Register(func(s *runtime.Scheme) error {
		s.AddKnownTypes(SchemeGroupVersion, &FunctionConfig{}, &FunctionConfigList{})
		return nil
	})
}
