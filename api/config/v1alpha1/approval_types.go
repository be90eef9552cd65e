// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// ApprovalPolicy restricts who may publish, and what.
type ApprovalPolicy struct {
	// requirePermission demands the verb update on packagerevisions/approval from whoever publishes a revision,
	// or deletes a published one.
	// +optional
	RequirePermission bool `json:"requirePermission,omitempty"`

	// forbidSelfApproval refuses an approval from whoever wrote or proposed the draft, or proposed the deletion.
	// +optional
	ForbidSelfApproval bool `json:"forbidSelfApproval,omitempty"`

	// automaticFrom lists the Repositories, in this namespace, whose blueprints a rollout's automatic waves may
	// publish here under this policy.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=63
	AutomaticFrom []string `json:"automaticFrom,omitempty"`

	// validators run on the rendered content of every revision, which is not proposed or published unless all pass.
	// They are not in the Kptfile, so an author cannot remove them.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Validators []Validator `json:"validators,omitempty"`
}

// Validator is a function that checks a package. It fails by its exit code, or with a result of severity error.
// +kubebuilder:validation:XValidation:rule="!(has(self.configMap) && has(self.config))",message="set configMap or config, not both"
type Validator struct {
	// image is the function.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image"`

	// name stands for the step in results and refusals. The default is the image.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// configMap configures the function with the data of a ConfigMap.
	// +optional
	ConfigMap map[string]string `json:"configMap,omitempty"`

	// config configures the function with a whole resource, which has an apiVersion, a kind and a name.
	// +optional
	// +kubebuilder:validation:EmbeddedResource
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`

	// selectors choose the resources that the function sees. The default is all.
	// +optional
	// +listType=atomic
	Selectors []ResourceSelector `json:"selectors,omitempty"`

	// exclude hides resources from the function.
	// +optional
	// +listType=atomic
	Exclude []ResourceSelector `json:"exclude,omitempty"`
}
