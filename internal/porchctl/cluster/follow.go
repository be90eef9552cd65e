// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// rewatch is the pause before a watch that has ended is started again.
const rewatch = 3 * time.Second

// Follow calls changed whenever the objects of a kind may have changed, until ctx ends. list is an empty list of the
// kind. It calls watching once the first watch has started, or failed. While no watch works, changed is called at each
// attempt, so that its caller polls.
func (c *Client) Follow(ctx context.Context, list client.ObjectList, watching, changed func()) {
	first := true
	wait.UntilWithContext(context.WithValue(ctx, unasked{}, true), func(ctx context.Context) {
		watcher, err := c.watchFromNow(ctx, list)
		switch {
		case first:
			first = false
			watching()
		case !apierrors.IsNotFound(err):
			// An API that is turned off has no news.
			changed()
		}
		if err != nil {
			return
		}
		defer watcher.Stop()
		for range watcher.ResultChan() {
			changed()
		}
	}, rewatch)
}

func (c *Client) watchFromNow(ctx context.Context, list client.ObjectList) (watch.Interface, error) {
	now := list.DeepCopyObject().(client.ObjectList)
	if err := c.Kube.List(ctx, now, client.InNamespace(c.Namespace), client.Limit(1)); err != nil {
		return nil, err
	}
	from := &metav1.ListOptions{ResourceVersion: now.GetResourceVersion()}
	return c.Kube.Watch(ctx, list, &client.ListOptions{Namespace: c.Namespace, Raw: from})
}
