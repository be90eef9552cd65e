// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
)

// taskOf returns the task of a new revision, with only the parameters that its type names.
func taskOf(sent *porchv1alpha1.PackageRevision) porchv1alpha1.Task {
	if len(sent.Spec.Tasks) == 0 {
		return porchv1alpha1.Task{Type: porchv1alpha1.TaskTypeInit, Init: &porchv1alpha1.InitTask{
			Description: sent.Spec.PackageName + " description",
		}}
	}
	return trimmed(sent.Spec.Tasks[0])
}

func trimmed(given porchv1alpha1.Task) porchv1alpha1.Task {
	task := porchv1alpha1.Task{Type: given.Type}
	switch given.Type {
	case porchv1alpha1.TaskTypeInit:
		if task.Init = given.Init; task.Init == nil {
			task.Init = &porchv1alpha1.InitTask{}
		}
	case porchv1alpha1.TaskTypeClone:
		task.Clone = given.Clone
	case porchv1alpha1.TaskTypeEdit:
		task.Edit = given.Edit
	case porchv1alpha1.TaskTypeUpgrade:
		task.Upgrade = given.Upgrade
	}
	return task
}

// sourceOf translates a valid task.
func sourceOf(task porchv1alpha1.Task) *engine.Source {
	switch {
	case task.Init != nil:
		init := task.Init
		return &engine.Source{Init: &kpt.InitOptions{
			Description: init.Description, Site: init.Site, Keywords: init.Keywords, Subpackage: init.Subpackage,
		}}
	case task.Clone != nil:
		upstream := &engine.Upstream{Name: task.UpstreamName()}
		if git := task.Clone.Upstream.Git; git != nil {
			upstream.Git = &engine.GitPackage{
				URL: git.Repo, Directory: git.Directory, Ref: git.Ref, Secret: git.SecretRef.Name,
			}
		}
		return &engine.Source{Clone: upstream}
	case task.Edit != nil:
		return &engine.Source{Copy: &task.Edit.Source.Name}
	}
	upgrade := task.Upgrade
	return &engine.Source{Upgrade: &engine.Upgrade{
		Old: upgrade.OldUpstream.Name, New: upgrade.NewUpstream.Name, Current: upgrade.Local.Name,
		Strategy: merge.Strategy(upgrade.Strategy),
		Winner:   engine.Winner(upgrade.ConflictPolicy), GitRef: upgrade.GitRef,
	}}
}

func subpackageDir(task porchv1alpha1.Task) string {
	switch {
	case task.Clone != nil:
		return task.Clone.SubpackageDir
	case task.Upgrade != nil:
		return task.Upgrade.SubpackageDir
	}
	return ""
}

// origins refuses a task's inputs in the words that v1alpha1 clients know.
type origins struct {
	engine.Origins
	task porchv1alpha1.Task
	repo store.ID
	pkg  string
}

func originsOf(c *catalog.Catalog, repo catalog.Repository, key store.Key, task porchv1alpha1.Task) engine.Origins {
	return origins{c.Locator.OriginsFor(repo.ID, key.Package, askCluster(c.Locator)), task, repo.ID, key.Package}
}

func (o origins) Revision(ctx context.Context, name string) (engine.Repository, store.Revision, error) {
	repo, rev, err := o.Origins.Revision(ctx, name)
	if err != nil {
		return repo, rev, err
	}
	edit, upgrade := o.task.Edit != nil, o.task.Upgrade != nil
	local := upgrade && o.task.Upgrade.Local.Name == name
	switch {
	case local && subpackageDir(o.task) != "":
	case edit && (repo.ID != o.repo || rev.Package != o.pkg):
		err = fmt.Errorf("source revision must be from same package %s/%s", o.repo.Name, o.pkg)
	// A variant works from the branch, where a person may have changed the package.
	case (edit || local) && rev.OnBranch && userOf(ctx) != repo.Operator:
		err = fmt.Errorf("source revision may not be the placeholder package revision %s/%s", repo.ID.Name, name)
	case edit && !rev.State.IsPublished():
		err = errors.New("source revision must be published")
	case upgrade && !rev.State.IsPublished():
		err = fmt.Errorf("all source PackageRevisions of upgrade task must be published, %q is not", name)
	}
	if err != nil {
		err = &engine.Refusal{Cause: engine.Invalid, Err: err}
	}
	return repo, rev, err
}

// Git puts what the task got wrong down to its sender. v1alpha2 would try again, and here nobody does.
func (o origins) Git(ctx context.Context, pkg engine.GitPackage) (content.Files, string, error) {
	files, commit, err := o.Origins.Git(ctx, pkg)
	if store.IsMissingOrDenied(err) {
		err = &engine.Refusal{Cause: engine.Invalid, Err: err}
	}
	return files, commit, err
}

func packageMetadata(object *porchv1alpha1.PackageRevision) porchv1alpha1.PackageMetadata {
	if object.Spec.PackageMetadata == nil {
		return porchv1alpha1.PackageMetadata{}
	}
	return *object.Spec.PackageMetadata
}

func gateNames(gates []porchv1alpha1.ReadinessGate) []string {
	names := make([]string, len(gates))
	for i, gate := range gates {
		names[i] = gate.ConditionType
	}
	return names
}

// initialKptfile adds a new revision's package metadata to what its source has, and sets its gates.
func initialKptfile(sent *porchv1alpha1.PackageRevision) engine.Rewrite {
	metadata, gates := packageMetadata(sent), sent.Spec.ReadinessGates
	if len(metadata.Labels)+len(metadata.Annotations)+len(gates) == 0 {
		return nil
	}
	merged := func(stored, added map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, stored)
		maps.Copy(all, added)
		return all
	}
	return func(files content.Files) (content.Files, error) {
		summary, err := kptfile.Summarize(files[krm.KptfileName].Data)
		if err != nil {
			return nil, err
		}
		edit := kptfile.Metadata{Labels: merged(summary.Labels, metadata.Labels),
			Annotations: merged(summary.Annotations, metadata.Annotations)}
		if len(gates) > 0 {
			edit.Gates = gateNames(gates)
		}
		return kptfile.SetMetadata(files, edit)
	}
}

// editedKptfile writes the parts of the Kptfile that an update sets to something new. It is nil if there are none.
func editedKptfile(old, sent *porchv1alpha1.PackageRevision) engine.Rewrite {
	var edit kptfile.Metadata
	before, after := packageMetadata(old), packageMetadata(sent)
	if !maps.Equal(before.Labels, after.Labels) {
		edit.Labels = after.Labels
	}
	if !maps.Equal(before.Annotations, after.Annotations) {
		edit.Annotations = after.Annotations
	}
	if gates := sent.Spec.ReadinessGates; gates != nil && !slices.Equal(old.Spec.ReadinessGates, gates) {
		edit.Gates = gateNames(gates)
	}
	newConditions := sent.Status.Conditions != nil && !slices.Equal(old.Status.Conditions, sent.Status.Conditions)
	if edit.Labels == nil && edit.Annotations == nil && edit.Gates == nil && !newConditions {
		return nil
	}
	return func(files content.Files) (content.Files, error) {
		files, err := kptfile.SetMetadata(files, edit)
		if err != nil || !newConditions {
			return files, err
		}
		conditions := make([]kptfile.Condition, len(sent.Status.Conditions))
		for i, condition := range sent.Status.Conditions {
			conditions[i] = kptfile.Condition(condition)
		}
		return kptfile.ReplaceConditions(files, conditions)
	}
}
