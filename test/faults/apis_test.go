// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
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
	commit, tree  string
	findings      int
	// trouble is the reason why the object is not ready, and detail its message.
	trouble, detail string
}

// version hides how the two APIs differ.
type version interface {
	fmt.Stringer
	// aggregated says that a replica serves the PackageRevisions itself.
	aggregated() bool
	empty() (client.Object, client.ObjectList)
	draft(name metav1.ObjectMeta, repository string, k key, source string, sibling bool) client.Object
	show(object runtime.Object) shown
	setLifecycle(object client.Object, to api.Lifecycle)
	addSubpackage(object client.Object, dir, url, ref string)
}

type v1alpha2 struct{}

func (v1alpha2) String() string { return "v1alpha2" }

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
		tree:   rev.Status.Tree, findings: rev.Status.OpenFindings,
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
	case rev.Annotations[api.RebaseAnnotation] != "" && !s.state.IsPublished():
		s.trouble = "Rebasing"
	}
	return s
}

func (v1alpha2) setLifecycle(object client.Object, to api.Lifecycle) {
	object.(*api.PackageRevision).Spec.Lifecycle = to
}

func (v1alpha2) addSubpackage(object client.Object, dir, url, ref string) {
	from := &api.UpstreamPackage{Type: "git", Git: &api.GitPackage{Repo: url, Ref: ref, Directory: partDir}}
	object.(*api.PackageRevision).Spec.SubpackageOperation = &api.SubpackageOperation{
		SubpackageDir: dir, CloneFrom: from,
	}
}

type v1alpha1 struct{}

func (v1alpha1) String() string { return "v1alpha1" }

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
		tree:   rev.Status.Tree, findings: rev.Status.OpenFindings,
	}
	if lock := rev.Status.SelfLock; lock != nil {
		s.commit = lock.Git.Commit
	}
	return s
}

func (v1alpha1) setLifecycle(object client.Object, to api.Lifecycle) {
	object.(*porchv1alpha1.PackageRevision).Spec.Lifecycle = porchv1alpha1.Lifecycle(to)
}

func (v1alpha1) addSubpackage(object client.Object, dir, url, ref string) {
	from := &porchv1alpha1.GitPackage{Repo: url, Ref: ref, Directory: partDir}
	task := &porchv1alpha1.CloneTask{SubpackageDir: dir, Upstream: porchv1alpha1.UpstreamPackage{
		Type: "git", Git: from,
	}}
	spec := &object.(*porchv1alpha1.PackageRevision).Spec
	spec.Tasks = append(spec.Tasks, porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeClone, Clone: task})
}
