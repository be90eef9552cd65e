// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision/apis"
)

// v1alpha1API is the aggregated API. Its writes return once Git has them, so there is nothing to wait for.
type v1alpha1API struct{ c *Client }

func (v1alpha1API) version() string { return porchv1alpha1.SchemeGroupVersion.Version }

func (v1alpha1API) settle(_ context.Context, rev *Revision) (*Revision, error) { return rev, nil }

func (v1alpha1API) awaitDeletion(context.Context, *Revision) error { return nil }

func (v1alpha1API) numberField() string { return "spec.revision" }

func (a v1alpha1API) decode(from *unstructured.Unstructured) (*Revision, error) {
	object := &porchv1alpha1.PackageRevision{}
	return a.result(object, runtime.DefaultUnstructuredConverter.FromUnstructured(from.Object, object))
}

func (a v1alpha1API) get(ctx context.Context, name string) (*Revision, error) {
	object := &porchv1alpha1.PackageRevision{}
	return a.result(object, a.c.Kube.Get(ctx, a.c.Key(name), object))
}

func (a v1alpha1API) list(ctx context.Context, options ...client.ListOption) ([]*Revision, error) {
	list := &porchv1alpha1.PackageRevisionList{}
	if err := a.c.Kube.List(ctx, list, options...); err != nil {
		return nil, err
	}
	revisions := make([]*Revision, 0, len(list.Items))
	for i := range list.Items {
		revisions = append(revisions, a.convert(&list.Items[i]))
	}
	return revisions, nil
}

func (a v1alpha1API) create(ctx context.Context, draft Draft) (*Revision, error) {
	if draft.OCIImage != "" {
		draft.Source.CloneFrom = &porchv1alpha2.UpstreamPackage{}
	}
	object, err := draft.in(a.c.Namespace).V1alpha1()
	if err != nil {
		return nil, err
	}
	if draft.OCIImage != "" {
		object.Spec.Tasks[0].Clone.Upstream = porchv1alpha1.UpstreamPackage{
			Type: string(configv1alpha1.RepositoryTypeOCI), Oci: &porchv1alpha1.OciPackage{Image: draft.OCIImage},
		}
	}
	return a.result(object, a.c.Kube.Create(ctx, object))
}

func (a v1alpha1API) move(ctx context.Context, rev *Revision, move Move) (*Revision, error) {
	object := rev.object.(*porchv1alpha1.PackageRevision).DeepCopy()
	object.Spec.Lifecycle = porchv1alpha1.Lifecycle(move.To)
	move.annotate(&object.ObjectMeta)
	if move.Verdict {
		return a.result(object, a.c.Kube.SubResource(porchv1alpha1.ApprovalSubresource).
			Update(ctx, object, &client.SubResourceUpdateOptions{UpdateOptions: *move.options()}))
	}
	return a.result(object, a.c.Kube.Update(ctx, object, move.options()))
}

func (a v1alpha1API) changeSubpackage(
	ctx context.Context, rev *Revision, operation porchv1alpha2.SubpackageOperation,
) (*Revision, error) {
	source := porchv1alpha2.PackageSource{CloneFrom: operation.CloneFrom, Upgrade: operation.Upgrade}
	task, err := apis.TaskIn(rev.Repository, source)
	if err != nil {
		return nil, err
	}
	if task.Clone != nil {
		task.Clone.SubpackageDir = operation.SubpackageDir
	} else {
		task.Upgrade.SubpackageDir = operation.SubpackageDir
	}
	object := rev.object.(*porchv1alpha1.PackageRevision).DeepCopy()
	object.Spec.Tasks = append(object.Spec.Tasks, task)
	return a.result(object, a.c.Kube.Update(ctx, object))
}

func (a v1alpha1API) result(object *porchv1alpha1.PackageRevision, err error) (*Revision, error) {
	if err != nil {
		return nil, err
	}
	return a.convert(object), nil
}

func (a v1alpha1API) convert(object *porchv1alpha1.PackageRevision) *Revision {
	spec, status := &object.Spec, &object.Status
	rev := &Revision{View: apis.FromV1alpha1(object), api: a, object: object}
	conflicts := make([]porchv1alpha2.MergeConflict, len(status.MergeConflicts))
	for i, conflict := range status.MergeConflicts {
		conflicts[i] = porchv1alpha2.MergeConflict(conflict)
	}
	rev.Merge = Merge{Conflicts: conflicts, Total: status.MergeConflictCount}
	for _, gate := range spec.ReadinessGates {
		if !slices.ContainsFunc(status.Conditions, func(c porchv1alpha1.Condition) bool {
			return c.Type == gate.ConditionType && c.Status == isTrue
		}) {
			rev.UnmetGates = append(rev.UnmetGates, gate.ConditionType)
		}
	}
	return rev
}
