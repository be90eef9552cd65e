// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package migration

import (
	"encoding/json"
	"fmt"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/store"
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
			clone.Git = &porchv1alpha2.GitPackage{Repo: git.Repo, Ref: git.Ref, Directory: git.Directory, SecretRef: porchv1alpha2.SecretRef(git.SecretRef)}
		}
		return &porchv1alpha2.PackageSource{CloneFrom: clone}
	case task.Edit != nil && task.Edit.Source != nil:
		return &porchv1alpha2.PackageSource{CopyFrom: &porchv1alpha2.PackageCopySpec{Name: task.Edit.Source.Name}}
	case task.Upgrade != nil:
		return &porchv1alpha2.PackageSource{Upgrade: &porchv1alpha2.PackageUpgradeSpec{
			OldUpstream:    porchv1alpha2.PackageRevisionRef(task.Upgrade.OldUpstream),
			NewUpstream:    porchv1alpha2.PackageRevisionRef(task.Upgrade.NewUpstream),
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
		from := porchv1alpha1.UpstreamPackage{UpstreamRef: (*porchv1alpha1.PackageRevisionRef)(source.CloneFrom.UpstreamRef)}
		if git := source.CloneFrom.Git; git != nil {
			from.Type = "git"
			from.Git = &porchv1alpha1.GitPackage{Repo: git.Repo, Ref: git.Ref, Directory: git.Directory, SecretRef: porchv1alpha1.SecretRef(git.SecretRef)}
		}
		return Redacted(porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeClone, Clone: &porchv1alpha1.CloneTask{Upstream: from}})
	case source.CopyFrom != nil:
		edit := &porchv1alpha1.EditTask{Source: &porchv1alpha1.PackageRevisionRef{Name: source.CopyFrom.Name}}
		return &porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeEdit, Edit: edit}
	case source.Upgrade != nil:
		return &porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeUpgrade, Upgrade: &porchv1alpha1.UpgradeTask{
			OldUpstream:    porchv1alpha1.PackageRevisionRef(source.Upgrade.OldUpstream),
			NewUpstream:    porchv1alpha1.PackageRevisionRef(source.Upgrade.NewUpstream),
			Local:          porchv1alpha1.PackageRevisionRef(source.Upgrade.CurrentPackage),
			Strategy:       string(source.Upgrade.Strategy),
			ConflictPolicy: string(source.Upgrade.ConflictPolicy),
		}}
	}
	return nil
}

// Redacted returns a copy of the task that is fit to be kept: its URL has no credentials.
func Redacted(task porchv1alpha1.Task) *porchv1alpha1.Task {
	redacted := task.DeepCopy()
	if clone := redacted.Clone; clone != nil && clone.Upstream.Git != nil {
		clone.Upstream.Git.Repo = store.RedactURL(clone.Upstream.Git.Repo)
	}
	return redacted
}

// Note returns a task as a commit records it. It is empty for a task without parameters.
func Note(task *porchv1alpha1.Task) store.Note {
	var members map[porchv1alpha1.TaskType]json.RawMessage
	encoded, _ := json.Marshal(task) // an API type always encodes
	if json.Unmarshal(encoded, &members) != nil || task == nil || members[task.Type] == nil {
		return store.Note{}
	}
	return store.Note{Task: store.Task(task.Type), Parameters: string(members[task.Type])}
}

// FromNote is the inverse of Note. Anyone who can push writes these, so it returns nil for one that is odd or huge.
func FromNote(note store.Note) *porchv1alpha1.Task {
	task := porchv1alpha1.Task{Type: porchv1alpha1.TaskType(note.Task)}
	if len(note.Parameters) > MaxTaskBytes || json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", note.Task, note.Parameters), &task) != nil {
		return nil
	}
	return Redacted(task)
}

// MaxTaskBytes bounds the parameters of a task, as JSON.
const MaxTaskBytes = 32 << 10
