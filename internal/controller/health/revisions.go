// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision/apis"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// published returns those revisions of the package, from the API that serves them.
func (p *pass) published(ctx context.Context) (published []lookup.Published, _ error) {
	if !p.repository.Migrated() {
		if p.Locator.V1alpha1 == nil {
			return nil, nil
		}
		return p.Locator.V1alpha1.Published(client.ObjectKeyFromObject(p.repository), p.pkg), nil
	}
	objects, err := p.Locator.Revisions(ctx, p.repository.Namespace, lookup.ByPackage,
		lookup.PackageKey(p.repository.Name, p.pkg))
	for i := range objects {
		object := &objects[i]
		view := apis.FromV1alpha2(object)
		if !view.State.IsPublished() || view.Tree == "" {
			continue
		}
		published = append(published, lookup.Published{
			Latest: object.Labels[porchv1alpha2.LatestRevisionLabel] == "true", Tree: view.Tree, Healthy: view.Healthy,
			Dated: store.Dated{Commit: view.Commit, At: cmp.Or(object.Status.PublishedAt, &metav1.Time{}).Time},
			SetHealthy: func(ctx context.Context, condition *metav1.Condition) error {
				return p.setHealthy(ctx, object.DeepCopy(), condition)
			},
		})
	}
	return published, err
}

func (p *pass) setHealthy(ctx context.Context, object *porchv1alpha2.PackageRevision, to *metav1.Condition) error {
	if to != nil {
		to.ObservedGeneration = object.Status.ObservedGeneration
	}
	object.Status.Conditions = reconciling.WithCondition(object.Status.Conditions, porchv1alpha2.ConditionHealthy, to)
	object.ManagedFields = nil
	return client.IgnoreNotFound(p.Status().Update(ctx, object))
}
