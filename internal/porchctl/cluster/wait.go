// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// errGone means that the object of a wait was deleted.
var errGone = errors.New("was deleted")

// A pending function says what an object is still waiting for, or "".
type pending[T any] func(*T) string

// await follows an object until nothing is pending. list is an empty list of its kind.
func await[T any, P interface {
	*T
	client.Object
}](ctx context.Context, c *Client, start P, list client.ObjectList, check pending[T]) (P, error) {
	defer c.console.Progress("")
	key, latest := client.ObjectKeyFromObject(start), start
	var waiting atomic.Value
	settled := func() bool {
		reason := check(latest)
		if waiting.Store(reason); reason != "" {
			c.console.Progress(fmt.Sprintf("Waiting for %s: %s", key.Name, reason))
		}
		return reason == ""
	}
	if settled() {
		return latest, nil
	}
	ctx, cancel := c.deadline(ctx)
	defer cancel()
	// The informer retries every failure, and would log each to the user's terminal.
	following, giveUp := context.WithCancelCause(klog.NewContext(ctx, klog.Logger{}))
	defer giveUp(nil)
	gone := fmt.Errorf("%s %w", key.Name, errGone)

	source := oneObject{&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			object := P(new(T))
			err := c.Kube.Get(ctx, key, object)
			switch {
			case apierrors.IsNotFound(err):
				giveUp(gone)
			case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
				giveUp(fmt.Errorf("cannot wait for %s; use --wait=false: %w", key.Name, err))
			case err != nil && ctx.Err() == nil:
				waiting.Store(err.Error())
			}
			version := metav1.ListMeta{ResourceVersion: object.GetResourceVersion()}
			return &metav1.List{ListMeta: version, Items: []runtime.RawExtension{{Object: object}}}, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			named := client.MatchingFields{metav1.ObjectNameField: key.Name}
			return c.Kube.Watch(ctx, list, &client.ListOptions{Namespace: key.Namespace, Raw: &options}, named)
		},
	}}
	_, err := watchtools.UntilWithSync(following, source, start, nil, func(event watch.Event) (bool, error) {
		if latest = event.Object.(P); event.Type == watch.Deleted || latest.GetUID() != start.GetUID() {
			return false, gone
		}
		return settled(), nil
	})
	switch {
	case err == nil:
		return latest, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%w waiting for %s: %s", context.Cause(ctx), key.Name, waiting.Load())
	case following.Err() != nil:
		return nil, context.Cause(following)
	}
	return nil, err
}

// oneObject lists with a get. That is never older than our own write, as an informer's first list may be, and it
// serves a user who may not list. One who may not watch either ends up polling.
type oneObject struct{ *cache.ListWatch }

// IsWatchListSemanticsUnSupported keeps the informer from starting with a watch in place of the list.
func (oneObject) IsWatchListSemanticsUnSupported() bool { return true }
