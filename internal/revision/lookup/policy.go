// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
)

// PolicyOf returns a Repository's spec.approval in the engine's terms.
func PolicyOf(repository *configv1alpha1.Repository) engine.Policy {
	spec := repository.ApprovalPolicy()
	policy := engine.Policy{
		Policy: rulebook.Policy{
			RequirePermission: spec.RequirePermission, ForbidSelfApproval: spec.ForbidSelfApproval,
			AutomaticFrom: spec.AutomaticFrom,
		},
	}
	if git := repository.Spec.Git; git != nil {
		policy.ByPullRequest = git.PublishBy == configv1alpha1.PublishByPullRequest
	}
	for _, given := range spec.Validators {
		validator := render.Validator{Function: kptfile.Function{
			Name: given.Name, Image: given.Image, ConfigMap: given.ConfigMap,
			Selectors: selectors(given.Selectors), Exclude: selectors(given.Exclude),
		}}
		if given.Config != nil {
			validator.Config = given.Config.Raw
		}
		policy.Validators = append(policy.Validators, validator)
	}
	return policy
}

func selectors(given []configv1alpha1.ResourceSelector) []kptfile.Selector {
	converted := make([]kptfile.Selector, len(given))
	for i, selector := range given {
		converted[i] = kptfile.Selector(selector)
	}
	return converted
}
