// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
)

// APIVersion is the version that serves the revision.
func (r *Revision) APIVersion() string { return r.api.version() }

// Condition returns one of the status, which has no reason if it is absent.
func (r *Revision) Condition(conditionType string) metav1.Condition {
	switch object := r.object.(type) {
	case *porchv1alpha2.PackageRevision:
		return revision.Condition(object, conditionType)
	case *porchv1alpha1.PackageRevision:
		for _, c := range object.Status.Conditions {
			if c.Type == conditionType {
				status := metav1.ConditionStatus(c.Status)
				return metav1.Condition{Type: c.Type, Status: status, Reason: c.Reason, Message: c.Message}
			}
		}
	}
	return metav1.Condition{}
}
