// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

// policySubresource exists only in RBAC. A verb of our own would not do: OLM gives editors every verb on repositories.
const policySubresource = "policy"

func hasPolicy(object *configv1alpha1.Repository) bool {
	return !equality.Semantic.DeepEqual(object.ApprovalPolicy(), configv1alpha1.ApprovalPolicy{})
}

// loosening names the part of an update that weakens a policy or could get round it. It is empty if there is none.
func loosening(old, object *configv1alpha1.Repository) string {
	const under = " under an approval policy"
	newOwner := func(owner metav1.OwnerReference) bool {
		return !slices.ContainsFunc(old.OwnerReferences, func(known metav1.OwnerReference) bool {
			return known.UID == owner.UID && known.Name == owner.Name &&
				known.Kind == owner.Kind && known.APIVersion == owner.APIVersion
		})
	}
	switch {
	case !hasPolicy(old):
		return ""
	case !atLeastAsStrict(object.ApprovalPolicy(), old.ApprovalPolicy()):
		return "weakening spec.approval"
	case !equality.Semantic.DeepEqual(guardedSpec(old), guardedSpec(object)):
		return "changing more of the spec than description, sync and suspend" + under
	case old.Migrated() != object.Migrated():
		// Only v1alpha1 always asks for the right to approve.
		return "changing the annotation " + configv1alpha1.MigrationAnnotation + under
	case old.Labels[configv1alpha1.ShardLabel] != object.Labels[configv1alpha1.ShardLabel]:
		// Another shard may run with other flags.
		return "changing the label " + configv1alpha1.ShardLabel + under
	case slices.ContainsFunc(object.OwnerReferences, newOwner):
		// The garbage collector would delete the Repository for whoever deletes that owner.
		return "adding an owner" + under
	}
	return ""
}

// atLeastAsStrict knows the changes that tighten a policy, and takes any other for one that does not.
func atLeastAsStrict(policy, old configv1alpha1.ApprovalPolicy) bool {
	for _, required := range old.Validators {
		same := func(other configv1alpha1.Validator) bool { return equality.Semantic.DeepEqual(other, required) }
		if !slices.ContainsFunc(policy.Validators, same) {
			return false
		}
	}
	old.Validators = policy.Validators
	old.RequirePermission = old.RequirePermission || policy.RequirePermission
	old.ForbidSelfApproval = old.ForbidSelfApproval || policy.ForbidSelfApproval
	return equality.Semantic.DeepEqual(policy, old)
}

// guardedSpec leaves out the policy, and what has no bearing on it. The rest decides which server we believe, whose
// name a commit has, and how content is checked.
func guardedSpec(object *configv1alpha1.Repository) configv1alpha1.RepositorySpec {
	spec := object.Spec
	spec.Approval, spec.Description, spec.Content, spec.Sync, spec.Suspend = nil, "", nil, nil, false
	return spec
}

func (v *validator) hasPolicyRight(ctx context.Context, verb string, object *configv1alpha1.Repository) (bool, error) {
	req, err := admission.RequestFromContext(ctx)
	if err != nil {
		return false, err
	}
	return v.locator.Access.May(ctx, req.UserInfo, authorizationv1.ResourceAttributes{
		Verb: verb, Group: configv1alpha1.SchemeGroupVersion.Group, Resource: "repositories",
		Subresource: policySubresource,
		Namespace:   object.Namespace, Name: object.Name,
	})
}

func (v *validator) checkPolicyRight(
	ctx context.Context, verb string, object *configv1alpha1.Repository, change string,
) error {
	if allowed, err := v.hasPolicyRight(ctx, verb, object); allowed || err != nil {
		return err
	}
	return policyRefusal(ctx, verb, change)
}

func policyRefusal(ctx context.Context, verb, change string) error {
	req, err := admission.RequestFromContext(ctx)
	if err != nil {
		return err
	}
	return fmt.Errorf("%s needs the right to %s repositories/%s, which the role porch-repository-admin has and "+
		"user %q lacks", change, verb, policySubresource, req.UserInfo.Username)
}
