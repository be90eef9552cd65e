// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package clusterobjects

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic/dynamicinformer"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
)

const (
	// askAgain paces the look for a missing grant or CRD. Porch may watch neither.
	askAgain = 3 * time.Second
	// confirmEvery paces the look for a grant that was taken back, which ends no watch.
	confirmEvery = 30 * time.Second
)

// feed follows one kind in one namespace.
type feed struct {
	feedKey
	watcher *Watcher
	stop    context.CancelFunc
	// known is closed once there is a store or an error.
	known chan struct{}

	mu      sync.Mutex
	store   toolscache.Store
	err     error
	readers map[ctrl.Request][]Match
}

// setReader removes a reader that has no matches, and returns how many readers there are.
func (f *feed) setReader(request ctrl.Request, matches []Match) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	if delete(f.readers, request); matches != nil {
		f.readers[request] = matches
	}
	return len(f.readers)
}

// await returns the objects, once they have been listed.
func (f *feed) await(ctx context.Context) (toolscache.Store, error) {
	ctx, cancel := context.WithTimeout(ctx, firstListTimeout)
	defer cancel()
	select {
	case <-f.known:
	case <-ctx.Done():
		return nil, fmt.Errorf("listing %s: %w", f.kind.Kind, ctx.Err())
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.store, f.err
}

func (f *feed) run(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := f.follow(ctx); ctx.Err() == nil {
			f.publish(nil, err)
		}
	}, askAgain)
}

func (f *feed) publish(store toolscache.Store, err error) {
	f.mu.Lock()
	first, news := f.store == nil && f.err == nil, fmt.Sprint(err) != fmt.Sprint(f.err)
	f.store, f.err = store, err
	f.mu.Unlock()
	if first {
		close(f.known)
	} else if news {
		f.wake(true)
	}
}

// follow returns when the kind can no longer be read.
func (f *feed) follow(ctx context.Context) error {
	resource, err := f.resource(ctx)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	informer := dynamicinformer.NewFilteredDynamicInformer(f.watcher.dynamic, resource, f.namespace, 0,
		nil, nil).Informer()
	err = informer.SetWatchErrorHandlerWithContext(func(
		ctx context.Context, reflector *toolscache.Reflector, err error,
	) {
		switch {
		case apierrors.IsForbidden(err):
			end(f.notGranted(resource))
		case apierrors.IsNotFound(err):
			end(f.unknown())
		default:
			toolscache.DefaultWatchErrorHandler(ctx, reflector, err)
		}
	})
	if err == nil {
		err = informer.SetTransform(f.trim)
	}
	if err == nil {
		_, err = informer.AddEventHandler(f.handler())
	}
	if err != nil {
		return err
	}
	go informer.RunWithContext(ctx)
	if toolscache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		f.publish(informer.GetStore(), nil)
	}
	_ = wait.PollUntilContextCancel(ctx, confirmEvery, false, func(ctx context.Context) (bool, error) {
		if granted, err := f.watcher.inRole(ctx, resource); err == nil && !granted {
			end(f.notGranted(resource))
		}
		return false, nil
	})
	return context.Cause(ctx)
}

// resource asks before an informer does, since one that may list but not watch would fail only after it had synced.
func (f *feed) resource(ctx context.Context) (schema.GroupVersionResource, error) {
	mapping, err := f.watcher.mapper.RESTMapping(f.kind.GroupKind(), f.kind.Version)
	switch {
	case meta.IsNoMatchError(err):
		return schema.GroupVersionResource{}, f.unknown()
	case err != nil:
		return schema.GroupVersionResource{}, err
	case mapping.Scope.Name() != meta.RESTScopeNameNamespace:
		return mapping.Resource, unreadable(NotGranted,
			"%s is cluster-scoped, and only objects in namespace %s are read", f.kind.Kind, f.namespace)
	}
	granted, err := f.watcher.granted(ctx, f.namespace, mapping.Resource)
	if err != nil {
		return mapping.Resource, fmt.Errorf("checking the permission to read %s: %w", f.kind.Kind, err)
	} else if !granted {
		return mapping.Resource, f.notGranted(mapping.Resource)
	}
	return mapping.Resource, nil
}

func (f *feed) unknown() error {
	return unreadable(UnknownKind, "no matches for kind %q in version %q", f.kind.Kind, f.kind.GroupVersion())
}

func (f *feed) notGranted(resource schema.GroupVersionResource) error {
	return unreadable(NotGranted,
		"Porch may not read %s (kind %s); grant list and watch on it in a ClusterRole labelled %s=true",
		resource.GroupResource(), f.kind.Kind, f.watcher.purpose.label)
}

// trim drops what nobody reads.
func (f *feed) trim(object any) (any, error) {
	if object, ok := object.(*unstructured.Unstructured); ok {
		object.SetManagedFields(nil)
		delete(object.Object, "binaryData")
		if !f.watcher.purpose.needsStatus {
			delete(object.Object, "status")
		}
	}
	return object, nil
}

// handler also wakes every reader when the kind gets its first object or loses its last.
func (f *feed) handler() toolscache.ResourceEventHandler {
	count := 0
	return toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(object any, initial bool) {
			if count++; !initial {
				f.wake(count == 1, object.(*unstructured.Unstructured))
			}
		},
		UpdateFunc: func(old, object any) {
			before, after := old.(*unstructured.Unstructured), object.(*unstructured.Unstructured)
			probe := before.DeepCopy()
			if probe.SetResourceVersion(after.GetResourceVersion()); !equality.Semantic.DeepEqual(probe, after) {
				f.wake(false, before, after)
			}
		},
		DeleteFunc: func(object any) {
			if last, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
				object = last.Obj
			}
			count--
			f.wake(count == 0, object.(*unstructured.Unstructured))
		},
	}
}

// wake queues all readers, or those that care about one of the objects.
func (f *feed) wake(all bool, objects ...*unstructured.Unstructured) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for request, matches := range f.readers {
		if all || slices.ContainsFunc(matches, func(match Match) bool { return slices.ContainsFunc(objects, match) }) {
			f.watcher.queue.Add(request)
		}
	}
}
