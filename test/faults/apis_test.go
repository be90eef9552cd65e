// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

// shown is a revision as either API shows it.
type shown struct {
	key
	object client.Object
	// wanted is spec.lifecycle, and state what the object says that Git has.
	wanted, state api.Lifecycle
	number        int
	latest        bool
	commit        string
	// trouble is the reason why the object is not ready, and detail its message.
	trouble, detail string
}

// version hides how the two APIs differ.
type version interface {
	// aggregated says that a replica serves the PackageRevisions itself.
	aggregated() bool
	empty() (client.Object, client.ObjectList)
	draft(name metav1.ObjectMeta, repository string, k key, source string, sibling bool) client.Object
	show(object runtime.Object) shown
	move(ctx context.Context, c client.Client, s shown, to api.Lifecycle) error
}

type v1alpha2 struct{}

func (v1alpha2) aggregated() bool { return false }

func (v1alpha2) empty() (client.Object, client.ObjectList) {
	return &api.PackageRevision{}, &api.PackageRevisionList{}
}

func (v1alpha2) draft(name metav1.ObjectMeta, repository string, k key, source string, sibling bool) client.Object {
	spec := api.PackageRevisionSpec{
		RepositoryName: repository, PackageName: k.pkg, WorkspaceName: k.workspace,
		Lifecycle: api.LifecycleDraft, Source: harness.CloneOf(source),
	}
	if sibling {
		spec.Source = harness.CopyOf(source)
	}
	return &api.PackageRevision{ObjectMeta: name, Spec: spec}
}

func (v1alpha2) show(object runtime.Object) shown {
	rev := object.(*api.PackageRevision)
	s := shown{
		key: key{rev.Spec.PackageName, rev.Spec.WorkspaceName}, object: rev,
		wanted: rev.Spec.Lifecycle, state: rev.Status.Lifecycle, number: rev.Status.Revision,
		latest: rev.Labels[api.LatestRevisionLabel] == "true",
	}
	if lock := rev.Status.SelfLock; lock != nil {
		s.commit = lock.Git.Commit
	}
	switch ready := meta.FindStatusCondition(rev.Status.Conditions, api.ConditionReady); {
	case rev.DeletionTimestamp != nil:
		s.trouble, s.detail = "Terminating", fmt.Sprint(ready)
	case ready == nil || ready.ObservedGeneration != rev.Generation:
		s.trouble = "Unobserved"
	case ready.Status != metav1.ConditionTrue:
		s.trouble, s.detail = ready.Reason, ready.Message
	}
	return s
}

func (v1alpha2) move(ctx context.Context, c client.Client, s shown, to api.Lifecycle) error {
	rev := s.object.(*api.PackageRevision)
	rev.Spec.Lifecycle = to
	return c.Update(ctx, rev)
}

type v1alpha1 struct{}

func (v1alpha1) aggregated() bool { return true }

func (v1alpha1) empty() (client.Object, client.ObjectList) {
	return &porchv1alpha1.PackageRevision{}, &porchv1alpha1.PackageRevisionList{}
}

func (v1alpha1) draft(name metav1.ObjectMeta, repository string, k key, source string, sibling bool) client.Object {
	from := &porchv1alpha1.PackageRevisionRef{Name: source}
	task := porchv1alpha1.Task{
		Type:  porchv1alpha1.TaskTypeClone,
		Clone: &porchv1alpha1.CloneTask{Upstream: porchv1alpha1.UpstreamPackage{UpstreamRef: from}},
	}
	if sibling {
		task = porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeEdit, Edit: &porchv1alpha1.EditTask{Source: from}}
	}
	return &porchv1alpha1.PackageRevision{ObjectMeta: name, Spec: porchv1alpha1.PackageRevisionSpec{
		RepositoryName: repository, PackageName: k.pkg, WorkspaceName: k.workspace, Tasks: []porchv1alpha1.Task{task},
	}}
}

func (v1alpha1) show(object runtime.Object) shown {
	rev := object.(*porchv1alpha1.PackageRevision)
	state := api.Lifecycle(rev.Spec.Lifecycle)
	s := shown{
		key: key{rev.Spec.PackageName, rev.Spec.WorkspaceName}, object: rev,
		wanted: state, state: state, number: rev.Spec.Revision,
		latest: rev.Labels[porchv1alpha1.LatestRevisionLabel] == "true",
	}
	if lock := rev.Status.SelfLock; lock != nil {
		s.commit = lock.Git.Commit
	}
	return s
}

func (v1alpha1) move(ctx context.Context, c client.Client, s shown, to api.Lifecycle) error {
	rev := s.object.(*porchv1alpha1.PackageRevision)
	rev.Spec.Lifecycle = porchv1alpha1.Lifecycle(to)
	if s.wanted == api.LifecycleProposed {
		return c.SubResource(porchv1alpha1.ApprovalSubresource).Update(ctx, rev)
	}
	return c.Update(ctx, rev)
}
