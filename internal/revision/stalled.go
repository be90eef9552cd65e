// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// waits are the reasons of Ready=False that are no failure.
var waits = []string{
	porchv1alpha2.ReasonPending, porchv1alpha2.ReasonTransientRetry, porchv1alpha2.ReasonGateNotMet,
	porchv1alpha2.ReasonAwaitingMerge, porchv1alpha2.ReasonSuspended,
}

// SetStalled gives an object of any kind the condition Stalled, in the words of its Ready, or takes it away. It is the
// only way to tell kstatus of a failure: Ready=False alone reads as work in progress.
func SetStalled(conditions *[]metav1.Condition, ready metav1.Condition, lasting bool) {
	if ready.Status != metav1.ConditionFalse || !lasting {
		meta.RemoveStatusCondition(conditions, porchv1alpha2.ConditionStalled)
		return
	}
	ready.Type, ready.Status = porchv1alpha2.ConditionStalled, metav1.ConditionTrue
	meta.SetStatusCondition(conditions, ready)
}

func isFailure(reason string) bool { return !slices.Contains(waits, reason) }
