// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/store"
)

// AwaitRecovery is how often a revision that turned up in a failing Repository is looked at again. It cannot be left
// to the sync that ends the failure, which may have listed the revisions already.
const AwaitRecovery = 5 * time.Second

// Working is false for a Repository that cannot be read, is suspended or is moving.
func Working(repository *configv1alpha1.Repository) bool {
	ready := meta.FindStatusCondition(repository.Status.Conditions, configv1alpha1.RepositoryReady)
	return !repository.Spec.Suspend && Moving(repository) == nil && ready != nil &&
		ready.Reason != configv1alpha1.ReasonError && ready.Reason != configv1alpha1.ReasonSuspended
}

// RefusalLifetime is how long a refused write counts. A repository that is only meant to be read recovers that way.
const RefusalLifetime = time.Hour

// WriteRefusedLately reports whether a write to the Repository was refused, and none is known to have passed since.
func WriteRefusedLately(repository *configv1alpha1.Repository) bool {
	return sinceRefusal(repository) < RefusalLifetime
}

func sinceRefusal(repository *configv1alpha1.Repository) time.Duration {
	at, _ := time.Parse(time.RFC3339, repository.Annotations[configv1alpha1.WriteRefusedAnnotation])
	return time.Since(at)
}

// writeRefused leaves word on the Repository, since any replica pushes and only the leader writes the status.
func (l *Locator) writeRefused(repository *configv1alpha1.Repository) func(context.Context) {
	key := client.ObjectKeyFromObject(repository)
	if l.Writer == nil || sinceRefusal(repository) < RefusalLifetime/6 {
		return nil
	}
	return func(ctx context.Context) {
		now := time.Now().UTC().Format(time.RFC3339)
		// The changes of a batch fail together.
		if last, _ := l.reported.Swap(store.ID(key), now); last == now {
			return
		}
		marked := &configv1alpha1.Repository{}
		marked.Namespace, marked.Name = key.Namespace, key.Name
		patch := client.MergeFrom(marked.DeepCopy())
		marked.Annotations = map[string]string{configv1alpha1.WriteRefusedAnnotation: now}
		if err := l.Writer.Patch(ctx, marked, patch); client.IgnoreNotFound(err) != nil {
			log.FromContext(ctx).Error(err, "Cannot record a refused push", "repository", key)
		}
	}
}
