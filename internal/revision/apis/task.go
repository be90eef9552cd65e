// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package apis

import (
	"fmt"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// Source returns a task in the terms of v1alpha2, or nil if it has no parameters.
func Source(task *porchv1alpha1.Task) *porchv1alpha2.PackageSource {
	switch {
	case task == nil:
	case task.Init != nil:
		return &porchv1alpha2.PackageSource{Init: (*porchv1alpha2.PackageInitSpec)(task.Init)}
	case task.Clone != nil:
		from := task.Clone.Upstream
		clone := &porchv1alpha2.UpstreamPackage{UpstreamRef: (*porchv1alpha2.PackageRevisionRef)(from.UpstreamRef)}
		if git := from.Git; git != nil {
			clone.Git = &porchv1alpha2.GitPackage{
				Repo: git.Repo, Ref: git.Ref, Directory: git.Directory,
				SecretRef: porchv1alpha2.SecretRef(git.SecretRef),
			}
		}
		return &porchv1alpha2.PackageSource{CloneFrom: clone}
	case task.Edit != nil && task.Edit.Source != nil:
		return &porchv1alpha2.PackageSource{CopyFrom: &porchv1alpha2.PackageCopySpec{Name: task.Edit.Source.Name}}
	case task.Upgrade != nil:
		return &porchv1alpha2.PackageSource{Upgrade: &porchv1alpha2.PackageUpgradeSpec{
			OldUpstream:    porchv1alpha2.PackageRevisionRef(task.Upgrade.OldUpstream),
			NewUpstream:    porchv1alpha2.PackageRevisionRef(task.Upgrade.NewUpstream),
			GitRef:         task.Upgrade.GitRef,
			CurrentPackage: porchv1alpha2.PackageRevisionRef(task.Upgrade.Local),
			Strategy:       porchv1alpha2.PackageMergeStrategy(task.Upgrade.Strategy),
			ConflictPolicy: porchv1alpha2.ConflictPolicy(task.Upgrade.ConflictPolicy),
		}}
	}
	return nil
}

// Task is the inverse of Source. No task stands for the import of a Helm chart.
func Task(source *porchv1alpha2.PackageSource) *porchv1alpha1.Task {
	switch {
	case source == nil:
	case source.Init != nil:
		return &porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeInit, Init: (*porchv1alpha1.InitTask)(source.Init)}
	case source.CloneFrom != nil && source.CloneFrom.Helm == nil:
		clone := source.CloneFrom
		from := porchv1alpha1.UpstreamPackage{UpstreamRef: (*porchv1alpha1.PackageRevisionRef)(clone.UpstreamRef)}
		if git := clone.Git; git != nil {
			from.Type = "git"
			from.Git = &porchv1alpha1.GitPackage{
				Repo: git.Repo, Ref: git.Ref, Directory: git.Directory,
				SecretRef: porchv1alpha1.SecretRef(git.SecretRef),
			}
		}
		return &porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeClone, Clone: &porchv1alpha1.CloneTask{Upstream: from}}
	case source.CopyFrom != nil:
		edit := &porchv1alpha1.EditTask{Source: &porchv1alpha1.PackageRevisionRef{Name: source.CopyFrom.Name}}
		return &porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeEdit, Edit: edit}
	case source.Upgrade != nil:
		return &porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeUpgrade, Upgrade: &porchv1alpha1.UpgradeTask{
			OldUpstream:    porchv1alpha1.PackageRevisionRef(source.Upgrade.OldUpstream),
			NewUpstream:    porchv1alpha1.PackageRevisionRef(source.Upgrade.NewUpstream),
			GitRef:         source.Upgrade.GitRef,
			Local:          porchv1alpha1.PackageRevisionRef(source.Upgrade.CurrentPackage),
			Strategy:       string(source.Upgrade.Strategy),
			ConflictPolicy: string(source.Upgrade.ConflictPolicy),
		}}
	}
	return nil
}

// TaskIn is Task for a request to a repository. It refuses a source of which the task would lose a part.
func TaskIn(repository string, source porchv1alpha2.PackageSource) (porchv1alpha1.Task, error) {
	task := Task(&source)
	if task == nil || (source.CopyFrom != nil && source.CopyFrom.Helm != nil) {
		return porchv1alpha1.Task{}, fmt.Errorf(
			"importing or upgrading a Helm chart %w; annotate Repository %q with %s=true",
			ErrNeedsV1alpha2, repository, configv1alpha1.MigrationAnnotation)
	}
	return *task, nil
}
