// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

// AwaitRecovery is how often a revision that turned up in a failing Repository is looked at again. It cannot be left
// to the sync that ends the failure, which may have listed the revisions already.
const AwaitRecovery = 5 * time.Second

// Working is false for a Repository that has failed or is suspended.
func Working(repository *configv1alpha1.Repository) bool {
	ready := meta.FindStatusCondition(repository.Status.Conditions, configv1alpha1.RepositoryReady)
	return !repository.Spec.Suspend && ready != nil &&
		(ready.Reason == configv1alpha1.ReasonReady || ready.Reason == configv1alpha1.ReasonReconciling)
}
