// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/health"
	"github.com/porch-operator/porch/internal/store"
)

func (p *pass) fromObject(ctx context.Context, name, tree string) (_ health.Verdict, err error) {
	place, seen := health.PlaceOf(p.repository), health.Sighting{Name: name}
	if seen.Object, err = p.get(ctx, place.Kind, name); err != nil {
		return health.Verdict{}, err
	}
	if place.HasResourceGroup() {
		// Without it, the verdict goes no further than Synced.
		seen.Group, err = p.get(ctx, health.ResourceGroupKind, name)
		if _, unreadable := errors.AsType[*health.Unreadable](err); err != nil && !unreadable {
			return health.Verdict{}, err
		}
	}
	return health.OfObject(p.repository, seen, func(commit string) (health.Holding, error) {
		switch held, err := p.treeAt(ctx, commit); {
		case errors.Is(err, store.ErrNotFound):
			return health.Foreign, nil
		case err != nil || held != tree:
			return health.OtherContent, err
		}
		return health.ThisRevision, nil
	})
}

func (p *pass) get(ctx context.Context, kind schema.GroupVersionKind, name string) (*unstructured.Unstructured, error) {
	key := client.ObjectKey{Namespace: health.PlaceOf(p.repository).Namespace, Name: name}
	object, err := p.objects.Get(ctx, kind, key)
	switch unreadable, ok := errors.AsType[*clusterobjects.Unreadable](err); {
	case !ok:
		return object, err
	case unreadable.Cause == clusterobjects.UnknownKind:
		return nil, &health.Unreadable{Reason: configv1alpha1.ReasonUnknownKind, Err: err}
	}
	return nil, &health.Unreadable{Reason: configv1alpha1.ReasonNotGranted, Err: err}
}

// treeAt fetches once for a commit that the agent has seen before us.
func (p *pass) treeAt(ctx context.Context, commit string) (string, error) {
	tree, err := p.repo.TreeAt(ctx, p.pkg, commit)
	key := commitKey{p.repo.ID, commit}
	if _, fetched := p.fetchedFor.Get(key); !errors.Is(err, store.ErrNotFound) || fetched || p.repository.Spec.Suspend {
		return tree, err
	}
	if err := p.repo.Refresh(ctx); err != nil {
		return "", err
	}
	p.fetchedFor.Add(key, true)
	return p.repo.TreeAt(ctx, p.pkg, commit)
}
