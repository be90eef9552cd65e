// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repository

import (
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// lastingAfter is when a failure that might have passed by itself counts as lasting.
const lastingAfter = 2 * time.Minute

// answers are the failures that trying again does not mend.
var answers = []error{store.ErrAuth, store.ErrNoRepository, store.ErrNoBranch, store.ErrRefused}

// withStalled returns status with the condition Stalled as it follows from trouble, which may be nil.
func withStalled(
	status configv1alpha1.RepositoryStatus, generation int64, trouble *reconciling.Trouble,
) configv1alpha1.RepositoryStatus {
	status.Conditions = slices.Clone(status.Conditions)
	if trouble == nil {
		revision.SetStalled(&status.Conditions, metav1.Condition{}, false)
		return status
	}
	was := meta.FindStatusCondition(status.Conditions, configv1alpha1.RepositoryReady)
	lasting := trouble.Cure == reconciling.Edit ||
		slices.ContainsFunc(answers, func(answer error) bool { return errors.Is(trouble, answer) }) ||
		was != nil && was.Reason == trouble.Reason && time.Since(was.LastTransitionTime.Time) > lastingAfter
	revision.SetStalled(&status.Conditions, metav1.Condition{
		Status: metav1.ConditionFalse, Reason: trouble.Reason, ObservedGeneration: generation,
		Message: content.Clip(trouble.Error(), revision.MaxMessage),
	}, lasting)
	return status
}
