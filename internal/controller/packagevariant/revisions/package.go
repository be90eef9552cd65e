// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/apis"
	"github.com/porch-operator/porch/internal/store"
)

// Package is the revisions of one package at one moment.
type Package struct {
	Repository *configv1alpha1.Repository
	Name       string
	Revisions  []Revision

	catalog *Catalog
	api     api
	git     engine.Repository
	// inGit is set by Complete.
	inGit []store.Revision
}

// APIVersion is the API that serves the package.
func (p *Package) APIVersion() string { return p.api.version() }

// NameOf returns the derived name of a workspace's revision.
func (p *Package) NameOf(workspace string) revision.Name {
	return revision.Name{Repository: p.Repository.Name, Key: store.Key{Package: p.Name, Workspace: workspace}}
}

// OnBranch reports whether a revision is the one that follows the branch.
func (p *Package) OnBranch(rev *Revision) bool {
	return rev.Workspace == p.Repository.Spec.Git.Branch && rev.Number == store.Unnumbered
}

func (p *Package) find(workspace string) *Revision {
	if i := slices.IndexFunc(p.Revisions, func(rev Revision) bool { return rev.Workspace == workspace }); i >= 0 {
		return &p.Revisions[i]
	}
	return nil
}

// stored returns the package's revisions in Git. It goes to the remote first if upToDate doubts the snapshot.
func (p *Package) stored(ctx context.Context, upToDate func([]store.Revision) bool) ([]store.Revision, error) {
	read := func() ([]store.Revision, error) {
		found, err := p.git.Revisions(ctx, p.Name)
		return slices.DeleteFunc(slices.Clone(found), func(rev store.Revision) bool {
			return p.NameOf(rev.Workspace).Check() != nil
		}), err
	}
	found, err := read()
	if err == nil && !upToDate(found) {
		if err = p.git.Refresh(ctx); err == nil {
			found, err = read()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("repository %q: %w", p.Repository.Name, err)
	}
	return found, nil
}

// Complete fails with ErrBehind until the list and Git agree on which revisions there are, as they do not while a
// Repository is first synced or migrates, or just after a ref has gone.
func (p *Package) Complete(ctx context.Context) (err error) {
	p.inGit, err = p.stored(ctx, func(found []store.Revision) bool { return p.agrees(found) && p.sameBranch(found) })
	if err == nil && !p.agrees(p.inGit) {
		return p.behind()
	}
	return err
}

// agrees lets the branch's own revision lack an object, which it gets some time after each first publication.
func (p *Package) agrees(found []store.Revision) bool {
	unlisted := func(stored store.Revision) bool { return !stored.OnBranch && p.find(stored.Workspace) == nil }
	return !slices.ContainsFunc(found, unlisted) &&
		!slices.ContainsFunc(p.Revisions, func(rev Revision) bool { return rev.unpublishedIn(found) })
}

// unpublishedIn reports whether Git lacks what the object has as published. If the ref comes back before the object
// goes, no event tells of that.
func (r *Revision) unpublishedIn(found []store.Revision) bool {
	stored := findStored(found, r.Workspace)
	return r.State.IsPublished() && r.DeletionTimestamp.IsZero() && (stored == nil || !stored.State.IsPublished())
}

// sameBranch is false if another replica may have seen more of the branch.
func (p *Package) sameBranch(found []store.Revision) bool {
	return !slices.ContainsFunc(found, func(stored store.Revision) bool {
		rev := p.find(stored.Workspace)
		return stored.OnBranch && rev != nil && rev.State != "" && !rev.describes(&stored)
	})
}

func findStored(found []store.Revision, workspace string) *store.Revision {
	if i := slices.IndexFunc(found, func(rev store.Revision) bool { return rev.Workspace == workspace }); i >= 0 {
		return &found[i]
	}
	return nil
}

// Exists reports whether the package has a revision, as an object or in Git. It needs Complete.
func (p *Package) Exists() bool { return len(p.Revisions)+len(p.inGit) > 0 }

func (p *Package) behind() error {
	return fmt.Errorf("repository %q: %w", p.Repository.Name, ErrBehind)
}

// describes reports whether the object has seen this content. A write to a draft needs the very commit.
func (r *Revision) describes(stored *store.Revision) bool {
	return stored != nil && (stored.Commit == r.Commit || (stored.State != store.Draft && stored.Tree == r.Tree))
}

// Create makes a draft, under its derived name.
func (p *Package) Create(ctx context.Context, draft Draft) error {
	draft.Namespace, draft.Name = p.Repository.Namespace, p.NameOf(draft.Workspace).String()
	request := apis.Draft{Metadata: draft.ObjectMeta, Name: p.NameOf(draft.Workspace), Source: draft.source()}
	if err := p.api.create(ctx, p.Repository, request); err != nil {
		return fmt.Errorf("creating %s: %w", draft.Name, err)
	}
	return nil
}

// Write stores the files of a draft that differ from before. Like every change below, it fails with a conflict
// if the revision is no longer as it was listed.
func (p *Package) Write(ctx context.Context, rev *Revision, before, after content.Files, authors []string) error {
	resources := &porchv1alpha1.PackageRevisionResources{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: rev.Namespace, Name: rev.Name + "?partial=true", ResourceVersion: rev.contentVersion,
		},
		Spec: porchv1alpha1.PackageRevisionResourcesSpec{Resources: map[string]string{}},
	}
	revision.SetOnBehalfOf(&resources.ObjectMeta, authors)
	for name, file := range after {
		if !file.Equal(before[name]) {
			resources.Spec.Resources[name] = string(file.Data)
		}
	}
	return failedTo("updating", rev, p.catalog.client.Update(ctx, resources))
}

// Edit changes a revision's metadata, and brings rev's own up to date.
func (p *Package) Edit(ctx context.Context, rev *Revision, edit func(*metav1.ObjectMeta)) error {
	edited := rev.DeepCopy()
	edit(edited)
	object := p.api.object(*edited)
	if err := p.catalog.client.Patch(ctx, object, objects.LockedPatch(p.api.object(rev.ObjectMeta))); err != nil {
		return failedTo("updating", rev, err)
	}
	rev.ObjectMeta, rev.ResourceVersion = *edited, object.GetResourceVersion()
	return nil
}

// SetLifecycle asks for a state.
func (p *Package) SetLifecycle(ctx context.Context, rev *Revision, to porchv1alpha2.Lifecycle) error {
	object, patch := p.transition(rev, to, metav1.ObjectMeta{ResourceVersion: rev.ResourceVersion})
	return failedTo("updating", rev, p.catalog.client.Patch(ctx, object, patch))
}

// Delete asks for a revision's deletion.
func (p *Package) Delete(ctx context.Context, rev *Revision) error {
	unchanged := client.Preconditions{ResourceVersion: &rev.ResourceVersion}
	return failedTo("deleting", rev,
		client.IgnoreNotFound(p.catalog.client.Delete(ctx, p.api.object(rev.ObjectMeta), unchanged)))
}

func failedTo(action string, rev *Revision, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s: %w", action, rev.Name, err)
}

// Reference names a revision in an event.
func (p *Package) Reference(rev *Revision) *corev1.ObjectReference {
	return &corev1.ObjectReference{
		APIVersion: p.APIVersion(), Kind: "PackageRevision", Namespace: rev.Namespace, Name: rev.Name, UID: rev.UID,
	}
}
