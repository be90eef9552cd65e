// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

const bookmarkInterval = time.Minute

// stream is one watch. It reads the mirror's events at its own pace, so a slow client holds up nobody.
type stream struct {
	mirror    *metastore.Mirror
	selector  prr.Selector
	namespace string
	bookmarks bool
	// after is the version up to which the client has everything.
	after  metastore.Version
	events chan watch.Event
}

// Watch implements rest.Watcher. Versions are the store's, so any replica can resume a watch that another began.
func (r *revisions) Watch(ctx context.Context, options *metainternal.ListOptions) (watch.Interface, error) {
	selector, err := prr.ParseSelector(options)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	var from metastore.Version
	if options.ResourceVersion != "" {
		if from, err = metastore.ParseVersion(options.ResourceVersion); err != nil {
			// It may be one of upstream Porch's.
			return nil, apierrors.NewResourceExpired(fmt.Sprintf("resource version %q is not one of this server's",
				options.ResourceVersion))
		}
	}
	initial := ptr.Deref(options.SendInitialEvents, from == 0)
	query := queryOf(selector.Scope(ctx))
	if !initial {
		query.Limit = 1
	}
	var page metastore.Page
	if err = r.catalog.Mirror.Await(ctx, 0); err == nil {
		page, err = r.catalog.Store.List(ctx, query)
	}
	if err != nil {
		return nil, fail("", err)
	}
	if initial || from == 0 {
		from = page.Version
	}
	if _, err := r.catalog.Mirror.Since(from); err != nil || from > page.Version {
		return nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %s (%s)", from, page.Version))
	}
	s := &stream{r.catalog.Mirror, selector, query.Namespace, options.AllowWatchBookmarks, from, make(chan watch.Event)}
	watcher := watch.NewProxyWatcher(s.events)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		select {
		case <-watcher.StopChan():
		case <-ctx.Done():
		}
	}()
	go func() {
		defer close(s.events)
		if initial {
			s.sendInitial(ctx, page.Records)
		}
		s.follow(ctx)
	}()
	return watcher, nil
}

func (s *stream) sendInitial(ctx context.Context, records []*metastore.Record) {
	for _, record := range records {
		if object := s.view(record); object != nil {
			s.send(ctx, watch.Added, object)
		}
	}
	s.bookmark(ctx, map[string]string{metav1.InitialEventsAnnotationKey: set})
}

func (s *stream) follow(ctx context.Context) {
	ticker := time.NewTicker(bookmarkInterval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		feed, err := s.mirror.Since(s.after)
		if errors.Is(err, metastore.ErrExpired) {
			s.send(ctx, watch.Error, &apierrors.NewResourceExpired("the watch fell too far behind").ErrStatus)
		}
		if err != nil {
			return
		}
		for _, event := range feed.Events {
			s.relay(ctx, event)
		}
		s.after = feed.Version
		select {
		case <-feed.More:
		case <-ticker.C:
			s.bookmark(ctx, nil)
		case <-ctx.Done():
		}
	}
}

// relay shows a revision that enters or leaves the selection as added or deleted.
func (s *stream) relay(ctx context.Context, event metastore.Event) {
	switch before, after := s.view(event.Before), s.view(event.After); {
	case before == nil && after != nil:
		s.send(ctx, watch.Added, after)
	case after != nil:
		s.send(ctx, watch.Modified, after)
	case before != nil:
		before.ResourceVersion = event.Version.String()
		s.send(ctx, watch.Deleted, before)
	}
}

func (s *stream) view(record *metastore.Record) *porchv1alpha1.PackageRevision {
	if record == nil || (s.namespace != "" && record.Key.Namespace != s.namespace) {
		return nil
	}
	return selected(s.selector, record)
}

func (s *stream) bookmark(ctx context.Context, annotations map[string]string) {
	if s.bookmarks {
		s.send(ctx, watch.Bookmark, &porchv1alpha1.PackageRevision{
			ObjectMeta: metav1.ObjectMeta{ResourceVersion: s.after.String(), Annotations: annotations},
		})
	}
}

func (s *stream) send(ctx context.Context, change watch.EventType, object runtime.Object) {
	// With both cases ready, select might send a later event after it has dropped one.
	if ctx.Err() != nil {
		return
	}
	select {
	case s.events <- watch.Event{Type: change, Object: object}:
	case <-ctx.Done():
	}
}
