// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package access asks the API server what a user may do.
package access

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apiserver/pkg/endpoints/request"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Reviewer makes SubjectAccessReviews.
type Reviewer struct {
	Client client.Writer
}

// UserOf returns who made a request to the aggregated server.
func UserOf(ctx context.Context) authenticationv1.UserInfo {
	user, ok := request.UserFrom(ctx)
	if !ok {
		return authenticationv1.UserInfo{}
	}
	extra := map[string]authenticationv1.ExtraValue{}
	for key, values := range user.GetExtra() {
		extra[key] = values
	}
	return authenticationv1.UserInfo{Username: user.GetName(), UID: user.GetUID(), Groups: user.GetGroups(), Extra: extra}
}

// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// May reports whether the user may do something.
func (r Reviewer) May(
	ctx context.Context, user authenticationv1.UserInfo, action authorizationv1.ResourceAttributes,
) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, ResourceAttributes: &action,
		Extra: map[string]authorizationv1.ExtraValue{},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := r.Client.Create(ctx, review); err != nil {
		return false, fmt.Errorf("checking whether %q may %s %s: %w", user.Username, action.Verb, action.Resource, err)
	}
	return review.Status.Allowed, nil
}
