// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
)

// User asks the server who the user is.
func (c *Client) User(ctx context.Context) (string, error) {
	review := &authenticationv1.SelfSubjectReview{}
	err := c.Kube.Create(ctx, review)
	return review.Status.UserInfo.Username, err
}

// Right is something that RBAC may allow.
type Right struct {
	Verb        string
	Resource    schema.GroupResource
	Subresource string
}

// May asks the server whether the user has a right in the client's namespace.
func (c *Client) May(ctx context.Context, right Right) (bool, error) {
	review := &authorizationv1.SelfSubjectAccessReview{}
	review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Namespace: c.Namespace, Verb: right.Verb, Group: right.Resource.Group, Resource: right.Resource.Resource,
		Subresource: right.Subresource,
	}
	err := c.Kube.Create(ctx, review)
	return review.Status.Allowed, err
}

// VerdictSubresource is the subresource through which the revision's API takes an approval, or empty.
func (r *Revision) VerdictSubresource() string {
	if _, older := r.api.(v1alpha1API); older {
		return porchv1alpha1.ApprovalSubresource
	}
	return ""
}

// Namespaces lists the cluster's.
func (c *Client) Namespaces(ctx context.Context) ([]string, error) {
	var list corev1.NamespaceList
	err := c.Kube.List(ctx, &list)
	names := make([]string, len(list.Items))
	for i := range list.Items {
		names[i] = list.Items[i].Name
	}
	return names, err
}
