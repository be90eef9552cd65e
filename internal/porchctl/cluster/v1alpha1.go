// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// v1alpha1API is the aggregated API. Its writes return once Git has them, so there is nothing to wait for.
type v1alpha1API struct{ c *Client }

func (v1alpha1API) version() string { return porchv1alpha1.GroupVersion.Version }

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
	task, err := newTask(draft)
	if err != nil {
		return nil, err
	}
	object := &porchv1alpha1.PackageRevision{
		ObjectMeta: metav1.ObjectMeta{Namespace: a.c.Namespace},
		Spec: porchv1alpha1.PackageRevisionSpec{
			RepositoryName: draft.Name.Repository,
			PackageName:    draft.Name.Package,
			WorkspaceName:  draft.Name.Workspace,
			Tasks:          []porchv1alpha1.Task{task},
		},
	}
	return a.result(object, a.c.Kube.Create(ctx, object))
}

func needsV1alpha2(what, repository string) error {
	return fmt.Errorf("%s %w; annotate Repository %q with %s=true", what, errNeedsV1alpha2, repository, configv1alpha1.MigrationAnnotation)
}

func newTask(draft Draft) (porchv1alpha1.Task, error) {
	switch source := draft.Source; {
	case source.CloneFrom != nil && source.CloneFrom.Helm != nil, source.CopyFrom != nil && source.CopyFrom.Helm != nil:
		return porchv1alpha1.Task{}, needsV1alpha2("importing or upgrading a Helm chart", draft.Name.Repository)
	case source.Init != nil:
		return porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeInit, Init: new(porchv1alpha1.InitTask(*source.Init))}, nil
	case source.CopyFrom != nil:
		edit := &porchv1alpha1.EditTask{Source: &porchv1alpha1.PackageRevisionRef{Name: source.CopyFrom.Name}}
		return porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeEdit, Edit: edit}, nil
	case source.Upgrade != nil:
		return porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeUpgrade, Upgrade: &porchv1alpha1.UpgradeTask{
			OldUpstream:    porchv1alpha1.PackageRevisionRef(source.Upgrade.OldUpstream),
			NewUpstream:    porchv1alpha1.PackageRevisionRef(source.Upgrade.NewUpstream),
			Local:          porchv1alpha1.PackageRevisionRef(source.Upgrade.CurrentPackage),
			Strategy:       string(source.Upgrade.Strategy),
			ConflictPolicy: string(source.Upgrade.ConflictPolicy),
		}}, nil
	}
	return porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeClone, Clone: &porchv1alpha1.CloneTask{Upstream: newUpstream(draft)}}, nil
}

func newUpstream(draft Draft) porchv1alpha1.UpstreamPackage {
	if draft.OCIImage != "" {
		return porchv1alpha1.UpstreamPackage{Type: string(configv1alpha1.RepositoryTypeOCI), Oci: &porchv1alpha1.OciPackage{Image: draft.OCIImage}}
	}
	clone := draft.Source.CloneFrom
	upstream := porchv1alpha1.UpstreamPackage{Type: clone.Type, UpstreamRef: (*porchv1alpha1.PackageRevisionRef)(clone.UpstreamRef)}
	if git := clone.Git; git != nil {
		upstream.Git = &porchv1alpha1.GitPackage{Repo: git.Repo, Ref: git.Ref, Directory: git.Directory, SecretRef: porchv1alpha1.SecretRef(git.SecretRef)}
	}
	return upstream
}

func (a v1alpha1API) move(ctx context.Context, rev *Revision, move Move) (*Revision, error) {
	object := rev.object.(*porchv1alpha1.PackageRevision).DeepCopy()
	object.Spec.Lifecycle = porchv1alpha1.Lifecycle(move.To)
	if move.Verdict {
		return a.result(object, a.c.Kube.SubResource(porchv1alpha1.ApprovalSubresource).
			Update(ctx, object, &client.SubResourceUpdateOptions{UpdateOptions: *move.options()}))
	}
	return a.result(object, a.c.Kube.Update(ctx, object, move.options()))
}

func (a v1alpha1API) changeSubpackage(ctx context.Context, rev *Revision, operation porchv1alpha2.SubpackageOperation) (*Revision, error) {
	task, err := newTask(Draft{
		Name:   NewName(rev.Repository, rev.Package, rev.Workspace),
		Source: porchv1alpha2.PackageSource{CloneFrom: operation.CloneFrom, Upgrade: operation.Upgrade},
	})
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
	lifecycle := porchv1alpha2.Lifecycle(spec.Lifecycle)
	rev := &Revision{
		Name: object.Name, Repository: spec.RepositoryName, Package: spec.PackageName, Workspace: spec.WorkspaceName,
		Number: spec.Revision, Created: object.CreationTimestamp.Time,
		Lifecycle: lifecycle, Stored: lifecycle,
		Self: newLock(status.SelfLock), Upstream: newLock(status.UpstreamLock),
		api: a, object: object,
	}
	if len(spec.Tasks) > 0 {
		task := &spec.Tasks[0]
		rev.Follows = task.UpstreamName()
		if task.Edit != nil && task.Edit.Source != nil {
			rev.CopyOf = task.Edit.Source.Name
		}
	}
	conflicts := make([]porchv1alpha2.MergeConflict, len(status.MergeConflicts))
	for i, conflict := range status.MergeConflicts {
		conflicts[i] = porchv1alpha2.MergeConflict(conflict)
	}
	rev.Merge = newMerge(object, conflicts, status.MergeConflictCount, status.MergeBlocking)
	for _, gate := range spec.ReadinessGates {
		if !slices.ContainsFunc(status.Conditions, func(c porchv1alpha1.Condition) bool { return c.Type == gate.ConditionType && c.Status == isTrue }) {
			rev.UnmetGates = append(rev.UnmetGates, gate.ConditionType)
		}
	}
	return rev
}

func newLock(locator *porchv1alpha1.Locator) porchv1alpha2.GitLock {
	if locator == nil || locator.Git == nil {
		return porchv1alpha2.GitLock{}
	}
	return porchv1alpha2.GitLock(*locator.Git)
}
