// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package clusterobjects reads and watches the cluster's objects that variants inject, that sets select, and in which
// agents report health.
//
// A kind is watched only in the namespaces that use it, and only for as long as they do.
package clusterobjects

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/internal/controller/detach"
)

const firstListTimeout = 30 * time.Second

// Match says whether a reader cares about an object.
type Match func(*unstructured.Unstructured) bool

// Watcher serves one controller, and must be one of its sources.
type Watcher struct {
	purpose Purpose
	dynamic dynamic.Interface
	mapper  meta.RESTMapper
	client  client.Writer
	live    client.Reader

	mu    sync.Mutex
	life  context.Context
	queue detach.Queue
	feeds map[feedKey]*feed
}

type feedKey struct {
	namespace string
	kind      schema.GroupVersionKind
}

// NewWatcher returns a Watcher that watches nothing yet.
func NewWatcher(mgr ctrl.Manager, purpose Purpose) (*Watcher, error) {
	dynamicClient, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	return &Watcher{
		dynamic: dynamicClient, mapper: mgr.GetRESTMapper(), client: mgr.GetClient(), live: mgr.GetAPIReader(),
		feeds: map[feedKey]*feed{}, purpose: purpose,
	}, err
}

// Start implements source.Source.
func (w *Watcher) Start(ctx context.Context, queue detach.Queue) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.life, w.queue = ctx, queue
	return nil
}

// String names the source in the controller's log.
func (*Watcher) String() string { return "granted objects" }

// Reader reads for one reconcile. The request is queued when what it read changes.
type Reader struct {
	watcher *Watcher
	request ctrl.Request
	matches map[feedKey][]Match
}

// Reader starts a reconcile's reads.
func (w *Watcher) Reader(request ctrl.Request) *Reader {
	return &Reader{watcher: w, request: request, matches: map[feedKey][]Match{}}
}

// Select returns the objects of the request's namespace that match, in order of name, and whether the kind has any
// object there. They must not be changed. A kind that cannot be read gives an *Unreadable.
func (r *Reader) Select(
	ctx context.Context, kind schema.GroupVersionKind, match Match,
) ([]*unstructured.Unstructured, bool, error) {
	store, err := r.follow(ctx, feedKey{r.request.Namespace, kind}, match)
	if err != nil {
		return nil, false, err
	}
	all := store.List()
	var matching []*unstructured.Unstructured
	for _, object := range all {
		if object := object.(*unstructured.Unstructured); match(object) {
			matching = append(matching, object)
		}
	}
	slices.SortFunc(matching, func(a, b *unstructured.Unstructured) int {
		return strings.Compare(a.GetName(), b.GetName())
	})
	return matching, len(all) > 0, nil
}

// Get is Select for one object, in any namespace. It returns nil if there is none.
func (r *Reader) Get(
	ctx context.Context, kind schema.GroupVersionKind, key client.ObjectKey,
) (*unstructured.Unstructured, error) {
	store, err := r.follow(ctx, feedKey{key.Namespace, kind}, func(object *unstructured.Unstructured) bool {
		return object.GetName() == key.Name
	})
	if err != nil {
		return nil, err
	}
	found, _, err := store.GetByKey(key.String())
	object, _ := found.(*unstructured.Unstructured)
	return object, err
}

func (r *Reader) follow(ctx context.Context, key feedKey, match Match) (toolscache.Store, error) {
	if key.kind.Group == "" && strings.EqualFold(key.kind.Kind, "Secret") {
		return nil, unreadable(NotGranted, "Secrets are never injected or selected, or read for health")
	}
	r.matches[key] = append(r.matches[key], match)
	return r.watcher.subscribe(key, r.request, slices.Clone(r.matches[key])).await(ctx)
}

// Done ends the request's interest in the kinds that this Reader did not read.
func (r *Reader) Done() {
	w := r.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	for key, f := range w.feeds {
		if r.matches[key] == nil && f.setReader(r.request, nil) == 0 {
			f.stop()
			delete(w.feeds, key)
		}
	}
}

func (w *Watcher) subscribe(key feedKey, request ctrl.Request, matches []Match) *feed {
	w.mu.Lock()
	defer w.mu.Unlock()
	f := w.feeds[key]
	if f == nil {
		ctx, stop := context.WithCancel(w.life)
		f = &feed{feedKey: key, watcher: w, stop: stop, known: make(chan struct{}), readers: map[ctrl.Request][]Match{}}
		w.feeds[key] = f
		go f.run(ctx)
	}
	f.setReader(request, matches)
	return f
}

// Cause is why a kind cannot be read.
type Cause int

const (
	// UnknownKind means that the cluster does not serve it.
	UnknownKind Cause = iota
	NotGranted
)

// Unreadable is an answer of the cluster, and no passing failure. Its readers are queued when the answer changes.
type Unreadable struct {
	Cause   Cause
	message string
}

func (u *Unreadable) Error() string { return u.message }

func unreadable(cause Cause, format string, args ...any) error {
	return &Unreadable{Cause: cause, message: fmt.Sprintf(format, args...)}
}
