// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

const (
	// wakeGap is the least time between two wakes of a Repository. Deliveries within it become one wake, at its end.
	wakeGap     = 500 * time.Millisecond
	wakeWorkers = 4
	// longestRetry paces a write that fails. It is not given up, since hosts do not deliver again.
	longestRetry = time.Minute
)

func newWakes() workqueue.TypedRateLimitingInterface[client.ObjectKey] {
	return workqueue.NewTypedRateLimitingQueue(
		workqueue.NewTypedItemExponentialFailureRateLimiter[client.ObjectKey](wakeGap, longestRetry))
}

// wakeAll works until the queue is shut down and empty.
func (r *Receiver) wakeAll(ctx context.Context) {
	for {
		key, over := r.wakes.Get()
		if over {
			return
		}
		if err := r.wake(ctx, key); err != nil {
			log.FromContext(ctx).Error(err, "Cannot pass a webhook on", "repository", key)
			r.wakes.AddRateLimited(key)
		} else {
			r.wakes.Forget(key)
		}
		time.AfterFunc(wakeGap, func() { r.wakes.Done(key) })
	}
}

// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=repositories,verbs=patch

// wake goes through Kubernetes, since the Repository's reconciler may be on another replica or shard.
func (r *Receiver) wake(ctx context.Context, key client.ObjectKey) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, configv1alpha1.WebhookAtAnnotation,
		time.Now().UTC().Format(time.RFC3339Nano))
	repository := &configv1alpha1.Repository{}
	repository.Namespace, repository.Name = key.Namespace, key.Name
	return client.IgnoreNotFound(r.Client.Patch(ctx, repository, client.RawPatch(types.MergePatchType, patch)))
}
