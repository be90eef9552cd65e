// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// testRoles asks the real authorizer for all that a holder of each role may do with our kinds.
func testRoles(t *testing.T, s *Sandbox) {
	read := []string{
		"get repositories", "list repositories", "watch repositories",
		"get packagerevisions", "list packagerevisions", "watch packagerevisions",
	}
	files := []string{"get packagerevisionresources", "list packagerevisionresources"}
	write := []string{
		"create packagerevisions", "update packagerevisions", "patch packagerevisions", "delete packagerevisions",
		"update packagerevisionresources", "patch packagerevisionresources",
	}
	for role, beyondReading := range map[string][]string{
		"porch-viewer": nil,
		"view":         nil,
		"porch-author": write,
		"edit":         write,
		"porch-approver": {
			"update packagerevisions", "patch packagerevisions", "delete packagerevisions",
			"get packagerevisions/approval", "update packagerevisions/approval", "patch packagerevisions/approval",
		},
		"porch-repository-admin": {
			"create repositories", "update repositories", "patch repositories", "delete repositories",
			"update repositories/policy", "delete repositories/policy",
		},
	} {
		t.Run(role, func(t *testing.T) {
			g := NewWithT(t)
			// A package may hold Secrets, which view does not show.
			if role != "view" {
				beyondReading = slices.Concat(files, beyondReading)
			}
			g.Expect(shell(s, "kubectl create rolebinding "+role+" --user "+role+" --clusterrole "+role)).Error().
				NotTo(HaveOccurred())
			g.Eventually(func(g Gomega) []string { return permissions(t, g, s, role) }).
				Should(ConsistOf(slices.Concat(read, beyondReading)))
		})
	}
}

func permissions(t *testing.T, g Gomega, s *Sandbox, user string) (allowed []string) {
	for path, group := range map[string]string{
		"repositories":              repositories.Group,
		"repositories/policy":       repositories.Group,
		"repositories/status":       repositories.Group,
		"packagerevisions":          porchGroup,
		"packagerevisions/status":   porchGroup,
		"packagerevisions/approval": porchGroup,
		"packagerevisionresources":  porchGroup,
	} {
		resource, subresource, _ := strings.Cut(path, "/")
		for _, verb := range []string{
			"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection",
		} {
			review, err := s.kube.AuthorizationV1().SubjectAccessReviews().
				Create(t.Context(), &authorizationv1.SubjectAccessReview{
					Spec: authorizationv1.SubjectAccessReviewSpec{User: user,
						ResourceAttributes: &authorizationv1.ResourceAttributes{
							Namespace: "default", Verb: verb, Group: group, Resource: resource,
							Subresource: subresource,
						}},
				}, metav1.CreateOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			if review.Status.Allowed {
				allowed = append(allowed, verb+" "+path)
			}
		}
	}
	return allowed
}
