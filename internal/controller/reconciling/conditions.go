// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciling

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WithCondition returns a copy of some conditions in which that of a type is the given one, or with nil, is gone.
// It is for a condition that one controller writes into another's status, and keeps its time as it is.
func WithCondition(conditions []metav1.Condition, kind string, condition *metav1.Condition) []metav1.Condition {
	conditions = slices.Clone(conditions)
	switch at := slices.IndexFunc(conditions, func(c metav1.Condition) bool { return c.Type == kind }); {
	case at >= 0 && condition != nil:
		conditions[at] = *condition
	case at >= 0:
		conditions = slices.Delete(conditions, at, at+1)
	case condition != nil:
		conditions = append(conditions, *condition)
	}
	return conditions
}
