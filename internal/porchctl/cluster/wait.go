// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pollInterval is the pause after a watch that ended or was refused.
const pollInterval = 250 * time.Millisecond

// errGone means that the object of a wait was deleted.
var errGone = errors.New("was deleted")

// A pending function says what an object is still waiting for, or "".
type pending[T any] func(*T) string

// await follows an object until nothing is pending. list is an empty list of its kind.
func await[T any, P interface {
	*T
	client.Object
}](ctx context.Context, c *Client, start P, list client.ObjectList, check pending[T]) (P, error) {
	ctx, cancel := c.deadline(ctx)
	defer cancel()
	defer c.console.Progress("")

	w := waiter[T, P]{client: c, start: start, list: list, check: check}
	w.see(start)
	for w.waiting != "" {
		err := w.follow(ctx)
		switch {
		case errors.Is(err, errGone):
			return nil, fmt.Errorf("%s %w", start.GetName(), err)
		case apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err):
			return nil, fmt.Errorf("cannot wait for %s; use --wait=false: %w", start.GetName(), err)
		case err != nil && ctx.Err() == nil:
			w.waiting = err.Error()
		}
		if w.waiting == "" {
			break
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%w waiting for %s: %s", context.Cause(ctx), start.GetName(), w.waiting)
		case <-time.After(pollInterval):
		}
	}
	return w.latest, nil
}

type waiter[T any, P interface {
	*T
	client.Object
}] struct {
	client        *Client
	list          client.ObjectList
	check         pending[T]
	start, latest P
	waiting       string
}

func (w *waiter[T, P]) see(object P) {
	if w.latest, w.waiting = object, w.check(object); w.waiting != "" {
		w.client.console.Progress(fmt.Sprintf("Waiting for %s: %s", object.GetName(), w.waiting))
	}
}

// follow reads the object, then watches it for as long as one watch lasts. A user who may not watch ends up polling.
func (w *waiter[T, P]) follow(ctx context.Context) error {
	key, object := client.ObjectKeyFromObject(w.start), P(new(T))
	switch err := w.client.Kube.Get(ctx, key, object); {
	case apierrors.IsNotFound(err), err == nil && object.GetUID() != w.start.GetUID():
		return errGone
	case err != nil:
		return err
	}
	if w.see(object); w.waiting == "" {
		return nil
	}
	events, err := w.client.Kube.Watch(ctx, w.list, client.InNamespace(key.Namespace), client.MatchingFields{"metadata.name": key.Name},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: object.GetResourceVersion()}})
	if err != nil {
		return nil
	}
	defer events.Stop()
	for event := range events.ResultChan() {
		object, ok := event.Object.(P)
		switch {
		case !ok:
			return nil
		case event.Type == watch.Deleted:
			return errGone
		}
		if w.see(object); w.waiting == "" {
			break
		}
	}
	return nil
}
