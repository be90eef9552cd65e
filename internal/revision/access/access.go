// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package access asks the API server what a user may do, and gives the answer in the rulebook's terms.
package access

import (
	"context"
	"fmt"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apiserver/pkg/endpoints/request"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
)

// collectors delete on behalf of whoever set an owner reference, and may do anything. So they approve nothing.
var collectors = []string{
	"system:kube-controller-manager",
	"system:serviceaccount:kube-system:generic-garbage-collector",
	"system:serviceaccount:kube-system:namespace-controller",
}

// Reviewer makes SubjectAccessReviews.
type Reviewer struct {
	Client client.Writer
	// Operator is the user name of the manager itself.
	Operator string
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
	return authenticationv1.UserInfo{
		Username: user.GetName(), UID: user.GetUID(), Groups: user.GetGroups(), Extra: extra,
	}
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

// Approver describes a user who approves a revision, or its deletion.
func (r Reviewer) Approver(
	ctx context.Context, user authenticationv1.UserInfo, name client.ObjectKey,
) (rulebook.Actor, error) {
	if r.isController(user) {
		return rulebook.Actor{}, nil
	}
	allowed, err := r.May(ctx, user, update(name, "packagerevisions", "approval"))
	return rulebook.Actor{Name: user.Username, MayApprove: allowed}, err
}

// Editor describes a user who changes or deletes a draft.
func (r Reviewer) Editor(
	ctx context.Context, user authenticationv1.UserInfo, name client.ObjectKey,
) (rulebook.Actor, error) {
	if r.isController(user) {
		return rulebook.Actor{}, nil
	}
	if writes, err := r.May(ctx, user, update(name, "packagerevisionresources", "")); err != nil || writes {
		return rulebook.Actor{Name: user.Username}, err
	}
	actor, err := r.Approver(ctx, user, name)
	actor.OnlyReviews = actor.MayApprove
	return actor, err
}

func (r Reviewer) isController(user authenticationv1.UserInfo) bool {
	return user.Username == r.Operator || slices.Contains(collectors, user.Username)
}

func update(name client.ObjectKey, resource, subresource string) authorizationv1.ResourceAttributes {
	return authorizationv1.ResourceAttributes{
		Verb: "update", Group: porchv1alpha2.SchemeGroupVersion.Group, Resource: resource, Subresource: subresource,
		Namespace: name.Namespace, Name: name.Name,
	}
}

// Stamped returns the user whom a stamp names, with the permission that admission found them to have.
func Stamped(object *porchv1alpha2.PackageRevision, stamp string) rulebook.Actor {
	return rulebook.Actor{
		Name:       object.Annotations[stamp],
		MayApprove: object.Annotations[porchv1alpha2.ApprovedAsEditorAnnotation] == "",
	}
}

// StampedApprover returns who approved an object's publication.
func StampedApprover(object *porchv1alpha2.PackageRevision) rulebook.Actor {
	who := Stamped(object, porchv1alpha2.ApprovedByAnnotation)
	who.Rollout = revision.RolloutOf(object.Annotations).Set
	return who
}
