// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	"context"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/health"
)

// checkHealth keeps expressions from reading another namespace for a user who may not. The defaults give away only
// what an agent says of this Repository's commits.
func (v *validator) checkHealth(ctx context.Context, old, object *configv1alpha1.Repository) error {
	spec := object.Spec.Health
	if spec == nil || spec.Object == nil || !spec.HasExpressions() ||
		equality.Semantic.DeepEqual(old.Spec.Health, spec) {
		return nil
	}
	place := health.PlaceOf(object)
	if place.Namespace == object.Namespace {
		return nil
	}
	req, err := admission.RequestFromContext(ctx)
	if err != nil {
		return err
	}
	mapping, err := v.mapper.RESTMapping(place.Kind.GroupKind(), place.Kind.Version)
	if err != nil {
		return fmt.Errorf("spec.health.object: %w", err)
	}
	allowed, err := v.locator.Access.May(ctx, req.UserInfo, authorizationv1.ResourceAttributes{
		Verb: "get", Group: place.Kind.Group, Resource: mapping.Resource.Resource, Namespace: place.Namespace,
		Name: spec.Object.Name,
	})
	if err != nil || allowed {
		return err
	}
	return fmt.Errorf("spec.health: expressions over namespace %s need the right to get %s there, which user %q lacks",
		place.Namespace, mapping.Resource.GroupResource(), req.UserInfo.Username)
}
