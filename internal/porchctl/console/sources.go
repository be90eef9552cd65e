// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

// kept is a list that is read again only after a watch has told of a change.
type kept[T any] struct {
	changes atomic.Uint64

	mu     sync.Mutex
	value  *T
	readAt uint64
}

func (k *kept[T]) get(read func(into *T) error) (*T, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if now := k.changes.Load(); k.value == nil || k.readAt != now {
		fresh := new(T)
		if err := read(fresh); err != nil {
			return nil, err
		}
		k.value, k.readAt = fresh, now
	}
	return k.value, nil
}

type revisionList struct {
	items []*cluster.Revision
	// warnings name an API that was left out.
	warnings []string
}

// source is the watched objects of one namespace, or of all. Pages share them, and must not change them.
type source struct {
	client       *cluster.Client
	revisions    kept[revisionList]
	repositories kept[configv1alpha1.RepositoryList]
	variants     kept[configv1alpha1.PackageVariantList]
	sets         kept[configv1alpha2.PackageVariantSetList]
	awaited      kept[waveDrafts]
	// watching is closed once no change can be missed.
	watching chan struct{}
}

// sources are those that pages have asked for.
type sources struct {
	life   context.Context
	client *cluster.Client
	access *access
	news   *news
	named  scope

	mu          sync.Mutex
	byNamespace map[string]*source
	// seen are the namespaces in which something could be read.
	seen map[string]bool
}

// open returns nil if the user may not list revisions there.
func (s *sources) open(ctx context.Context, namespace string) (*source, error) {
	if allowed, err := s.access.ask(ctx, namespace, toList); err != nil || !allowed {
		return nil, err
	}
	s.mu.Lock()
	if s.byNamespace == nil {
		s.byNamespace, s.seen = map[string]*source{}, map[string]bool{}
	}
	found := s.byNamespace[namespace]
	if found == nil {
		found = s.start(namespace)
		s.byNamespace[namespace] = found
	}
	s.mu.Unlock()
	select {
	case <-found.watching:
		return found, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *sources) start(namespace string) *source {
	one := &source{client: s.client.In(namespace), watching: make(chan struct{})}
	var started sync.WaitGroup
	for list, outdates := range map[client.ObjectList][]*atomic.Uint64{
		&porchv1alpha1.PackageRevisionList{}:    {&one.revisions.changes},
		&porchv1alpha2.PackageRevisionList{}:    {&one.revisions.changes},
		&configv1alpha1.RepositoryList{}:        {&one.repositories.changes},
		&configv1alpha1.PackageVariantList{}:    {&one.variants.changes, &one.awaited.changes},
		&configv1alpha2.PackageVariantSetList{}: {&one.sets.changes, &one.awaited.changes},
	} {
		started.Add(1)
		go one.client.Follow(s.life, list, started.Done, func() {
			for _, changes := range outdates {
				changes.Add(1)
			}
			s.news.announce()
		})
	}
	go func() {
		started.Wait()
		close(one.watching)
	}()
	return one
}

// forget makes the page after a change show that change, which a watch may not have told of yet.
func (s *sources) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, one := range s.byNamespace {
		one.revisions.changes.Add(1)
		one.sets.changes.Add(1)
	}
}

func (s *sources) known() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.seen))
}

func (s *sources) note(found *stock) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, repository := range found.repositories {
		s.seen[repository.Namespace] = true
	}
}

// view is the sources of a scope, in the order of their namespaces.
type view []*source

// stock is what a view holds.
type stock struct {
	revisions    []*cluster.Revision
	repositories []*configv1alpha1.Repository
	variants     []*configv1alpha1.PackageVariant
	sets         []*configv1alpha2.PackageVariantSet
	awaited      waveDrafts
	warnings     []string
}

// extra is what a page reads beside revisions and repositories.
type extra int

const (
	nothingMore extra = iota
	withVariants
	withAwaited
)

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

func (one *source) read(ctx context.Context, more extra) (found stock, _ error) {
	c := one.client
	list := func(into client.ObjectList) error { return c.Kube.List(ctx, into, client.InNamespace(c.Namespace)) }
	var group errgroup.Group
	group.Go(func() error {
		got, err := one.revisions.get(func(into *revisionList) (err error) {
			var told strings.Builder
			into.items, err = c.Telling(terminal.New(nil, &told, &told)).List(ctx)
			into.warnings = slices.Collect(strings.Lines(told.String()))
			return err
		})
		if err == nil {
			found.revisions, found.warnings = got.items, got.warnings
		}
		return err
	})
	group.Go(func() error {
		got, err := one.repositories.get(func(into *configv1alpha1.RepositoryList) error { return list(into) })
		if err == nil {
			found.repositories = pointers(got.Items)
		}
		return err
	})
	switch more {
	case withAwaited:
		group.Go(func() error {
			got, err := one.awaited.get(func(into *waveDrafts) (err error) {
				*into, err = awaitedIn(ctx, c)
				return err
			})
			if err == nil {
				found.awaited = *got
			}
			return err
		})
	case withVariants:
		group.Go(func() error {
			variants, err := one.variants.get(func(into *configv1alpha1.PackageVariantList) error { return list(into) })
			if err != nil {
				return err
			}
			sets, err := one.sets.get(func(into *configv1alpha2.PackageVariantSetList) error { return list(into) })
			if err == nil {
				found.variants, found.sets = pointers(variants.Items), pointers(sets.Items)
			}
			return err
		})
	}
	err := group.Wait()
	return found, err
}

// read gathers a view for a page, and passes on what had to be left out.
func (s *server) read(v *visit, from view, more extra) (*stock, error) {
	all := &stock{awaited: waveDrafts{}}
	for _, one := range from {
		found, err := one.read(v.ctx, more)
		if err != nil {
			return nil, err
		}
		all.revisions = append(all.revisions, found.revisions...)
		all.repositories = append(all.repositories, found.repositories...)
		all.variants, all.sets = append(all.variants, found.variants...), append(all.sets, found.sets...)
		maps.Copy(all.awaited, found.awaited)
		v.Notes = append(v.Notes, found.warnings...)
	}
	s.sources.note(all)
	v.Several = slices.ContainsFunc(all.repositories, func(r *configv1alpha1.Repository) bool {
		return r.Namespace != all.repositories[0].Namespace
	})
	return all, nil
}
