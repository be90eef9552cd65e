// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

// RepositoryHealthReadable is the condition of a Repository that has spec.health. While it is False, its reason is
// also that of the Healthy condition of the Repository's revisions and variants.
const (
	RepositoryHealthReadable = "HealthReadable"

	ReasonReadable = "Readable"
	// ReasonChecking is on a variant until its Repository has the condition.
	ReasonChecking          = "Checking"
	ReasonInvalidExpression = "InvalidExpression"
	// ReasonUnknownKind is a kind that the cluster does not serve. One that is not granted gives ReasonNotGranted.
	ReasonUnknownKind = "UnknownKind"
	// ReasonHostError means that the Git host does not give the commit statuses.
	ReasonHostError = "HostError"
)

// Health says where a GitOps agent reports on the Repository's packages.
// +kubebuilder:validation:XValidation:rule="[has(self.object), has(self.commitStatus), has(self.commitStatusExpr)].exists_one(set, set)",message="set exactly one of object, commitStatus and commitStatusExpr"
// +kubebuilder:validation:XValidation:rule="has(self.object) || !(has(self.commitExpr) || has(self.healthyExpr) || has(self.failedExpr))",message="commitExpr, healthyExpr and failedExpr need object"
type Health struct {
	// object is the agent's object in this cluster.
	// +optional
	Object *HealthObject `json:"object,omitempty"`

	// commitExpr is CEL over object, and gives the commit that the agent has applied. Like the next two, it has a
	// default for Flux's Kustomization, Argo CD's Application, and Config Sync's RootSync and RepoSync.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	CommitExpr string `json:"commitExpr,omitempty"`

	// healthyExpr says whether what was applied works. Without it, another kind of object gets no further than Synced.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	HealthyExpr string `json:"healthyExpr,omitempty"`

	// failedExpr says whether it has failed. It wins over healthyExpr.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	FailedExpr string `json:"failedExpr,omitempty"`

	// commitStatus is the start of the name of a status that an agent posts on the Git host.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	CommitStatus string `json:"commitStatus,omitempty"`

	// commitStatusExpr gives commitStatus for each package, as CEL over packageName and repositoryName.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	CommitStatusExpr string `json:"commitStatusExpr,omitempty"`
}

// HealthObject names the object that reports on a package.
// +kubebuilder:validation:XValidation:rule="has(self.name) != has(self.nameExpr)",message="set exactly one of name and nameExpr"
type HealthObject struct {
	// apiVersion is the object's group and version.
	// +required
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([^/]+/)?[^/]+$`
	APIVersion string `json:"apiVersion"`

	// kind is the object's kind, which the ClusterRole porch-health must cover.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// name is that of one object for all packages.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// nameExpr gives a name for each package, as CEL over packageName and repositoryName.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	NameExpr string `json:"nameExpr,omitempty"`

	// namespace defaults to the Repository's, and for a RootSync to config-management-system. To use expressions of
	// your own in another namespace, you must be allowed to get the kind there.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`
}

// HasExpressions reports whether the object is read by expressions other than the defaults.
func (h *Health) HasExpressions() bool {
	return h.CommitExpr != "" || h.HealthyExpr != "" || h.FailedExpr != ""
}
