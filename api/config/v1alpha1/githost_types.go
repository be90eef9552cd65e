// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

// Provider is the kind of a Git host.
// +kubebuilder:validation:MaxLength=63
type Provider string

const (
	ProviderGitHub Provider = "github"
	ProviderGitLab Provider = "gitlab"
	// ProviderGitea covers Forgejo too.
	ProviderGitea Provider = "gitea"
)

// PublishBy is how a change reaches the branch.
// +kubebuilder:validation:Enum=push;pullRequest
type PublishBy string

const (
	PublishByPush        PublishBy = "push"
	PublishByPullRequest PublishBy = "pullRequest"
)

// MergeMethod is how a Git host merges a pull request.
// +kubebuilder:validation:Enum=merge;squash;rebase
type MergeMethod string

// GitHost fits a Repository to the rules of the host that serves it.
type GitHost struct {
	// provider is github, gitlab or gitea, which covers Forgejo. For the public hosts it is known from repo.
	// +optional
	Provider Provider `json:"provider,omitempty"`

	// apiURL is the root of the provider's API. By default it is derived from repo.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	APIURL string `json:"apiURL,omitempty"`

	// publishBy is push, the default, or pullRequest, which needs a provider.
	// +optional
	PublishBy PublishBy `json:"publishBy,omitempty"`

	// mergeMethod is what an approval asks the host for. The default is the first that the host allows of merge,
	// squash and rebase.
	// +optional
	MergeMethod MergeMethod `json:"mergeMethod,omitempty"`

	// signingSecretRef names a Secret in this namespace whose key signs every commit: identity for an SSH key, or
	// git.asc for OpenPGP, with password if the key has one.
	// +optional
	SigningSecretRef SecretRef `json:"signingSecretRef,omitzero"`

	// committer replaces "Package Orchestration Service <porch@kpt.dev>" as the committer of commits.
	// +optional
	Committer *Committer `json:"committer,omitempty"`

	// linearHistory gives each publish commit one parent.
	// +optional
	LinearHistory bool `json:"linearHistory,omitempty"`

	// webhookSecretRef names a Secret in this namespace whose key token proves the host's webhooks.
	// Without it, none is accepted.
	// +optional
	WebhookSecretRef SecretRef `json:"webhookSecretRef,omitzero"`

	// maxRefsPerPush bounds the branches and tags that one push changes. By default it is as many as the provider sends
	// events for.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxRefsPerPush int32 `json:"maxRefsPerPush,omitempty"`
}

// Committer is a Git identity.
type Committer struct {
	// name is shown beside the address.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name,omitempty"`

	// email is what hosts match with an account, and with its keys.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Email string `json:"email"`
}
