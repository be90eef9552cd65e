// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package clusterobjects

import (
	"context"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const injectionRole = "porch-injection"

// Purpose is what objects are read for. Each has its own grant.
type Purpose struct {
	roles []string
	// label marks the ClusterRoles that make up the first of roles.
	label       string
	needsStatus bool
}

var (
	// ForVariants is to inject and to select.
	ForVariants = Purpose{roles: []string{injectionRole}, label: "config.porch.kpt.dev/aggregate-to-injection"}
	// ForHealth may also read what variants can copy anyway.
	ForHealth = Purpose{
		roles: []string{"porch-health", injectionRole}, label: "config.porch.kpt.dev/aggregate-to-health",
		needsStatus: true,
	}
)

var readVerbs = []string{"list", "watch"}

// granted reports whether a resource is in a role of the purpose, and the manager may read it. The manager's other
// rights are for its own work, and no user gets the use of them.
func (w *Watcher) granted(ctx context.Context, namespace string, resource schema.GroupVersionResource) (bool, error) {
	if listed, err := w.inRole(ctx, resource); err != nil || !listed {
		return false, err
	}
	for _, verb := range readVerbs {
		review := &authorizationv1.SelfSubjectAccessReview{}
		review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: verb, Group: resource.Group, Resource: resource.Resource,
		}
		if err := w.client.Create(ctx, review); err != nil || !review.Status.Allowed {
			return false, err
		}
	}
	return true, nil
}

// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,verbs=get,resourceNames=porch-injection;porch-health

// inRole reads the rules itself, since an access review answers for a user and not for one role.
func (w *Watcher) inRole(ctx context.Context, resource schema.GroupVersionResource) (bool, error) {
	var rules []rbacv1.PolicyRule
	for _, name := range w.purpose.roles {
		role := &rbacv1.ClusterRole{}
		if err := w.live.Get(ctx, client.ObjectKey{Name: name}, role); client.IgnoreNotFound(err) != nil {
			return false, err
		}
		rules = append(rules, role.Rules...)
	}
	has := func(list []string, name string) bool {
		return slices.Contains(list, name) || slices.Contains(list, "*")
	}
	return !slices.ContainsFunc(readVerbs, func(verb string) bool {
		return !slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
			return has(rule.Verbs, verb) && has(rule.APIGroups, resource.Group) &&
				has(rule.Resources, resource.Resource) && len(rule.ResourceNames) == 0
		})
	}), nil
}
