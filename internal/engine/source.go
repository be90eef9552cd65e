// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/store"
)

// origin is a package that a source reads.
type origin struct {
	files content.Files
	// lock is zero for a chart, and then chart names it.
	lock  kptfile.Lock
	chart string
	// repo and rev are zero unless the package is a revision of a registered repository.
	repo Repository
	rev  store.Revision
}

func newChange(subject string, files content.Files) change {
	return change{Commit: store.Commit{Files: files, Subject: subject}}
}

// inheritFromUpstream excuses the findings that an upstream was published with. One that was never rendered had none.
func (w *work) inheritFromUpstream(from origin) {
	if saysRendered(from.files) {
		w.sources = append(w.sources, inheritance{from.files, from.repo})
	}
}

func (o origin) String() string { return cmp.Or(o.chart, o.lock.Ref) }

// source makes a draft's first commit.
func (w *work) source(ctx context.Context) (change, error) {
	switch source := w.req.Source; {
	case source.Init != nil:
		options := *source.Init
		options.Name = w.req.Package
		files, err := kpt.Init(options)
		return newChange("Create "+w.req.Package, files), invalid(err)
	case source.Clone != nil:
		return w.clone(ctx, *source.Clone)
	case source.Copy != nil:
		return w.copy(ctx, *source.Copy)
	default:
		return w.upgrade(ctx, *source.Upgrade)
	}
}

func (w *work) clone(ctx context.Context, upstream Upstream) (change, error) {
	from, err := w.upstream(ctx, upstream)
	if err != nil {
		return change{}, err
	}
	w.inheritFromUpstream(from)
	_, done, err := parsing(ctx, from.files)
	if err != nil {
		return change{}, err
	}
	defer done()
	files, err := kpt.Clone(from.files, kpt.CloneOptions{
		Name: w.req.Package, Upstream: from.lock, Deployment: w.repo.Deployment,
	})
	if err != nil {
		return change{}, invalid(err)
	}
	return w.locking(newChange(fmt.Sprintf("Clone %s from %s", w.req.Package, from), files), from.lock, from.files)
}

func (w *work) copy(ctx context.Context, name string) (change, error) {
	const role = "copy source"
	repo, rev, err := w.req.Origins.Revision(ctx, name)
	switch {
	case err != nil:
		return change{}, fmt.Errorf("%s: %w", role, err)
	case repo.ID != w.repo.ID:
		return change{}, refuse(Invalid, "%s %q must be in the same repository; clone it instead", role, name)
	case rev.Package != w.req.Package:
		return change{}, refuse(Invalid, "%s %q must be of the same package; clone it instead", role, name)
	}
	from, err := read(ctx, role, name, repo, rev)
	if err != nil {
		return change{}, err
	}
	w.sources = append(w.sources, inheritance{from.files, repo})
	if w.trail.Base, err = w.repo.baseOfCopy(ctx, rev); err != nil {
		return change{}, err
	}
	if chart := w.req.Source.NewChart; chart != nil {
		return w.upgradeChart(ctx, from.files, *chart)
	}
	return newChange("Copy "+rev.Ref, from.files), nil
}

// operate carries out the request's subpackage operation, unless a commit says that it was.
func (w *work) operate(ctx context.Context) error {
	operation := w.req.Operation
	if operation == nil {
		return nil
	}
	err := w.readTrail(ctx)
	if err == nil && !slices.Contains(w.trail.operations, operation.ID) {
		before := w.tree
		err = w.runOperation(ctx, *operation)
		w.outcome.Edited = w.outcome.Edited || w.tree != before
	}
	if refusal := AsRefusal(err); refusal != nil {
		// The draft's other changes still go through.
		w.hold(refuse(Invalid, "subpackage operation on %q: %w", operation.Dir, err))
		return nil
	}
	w.outcome.OperationDone = err == nil
	return err
}

func (w *work) runOperation(ctx context.Context, operation Operation) error {
	parent, err := w.files(ctx)
	if err != nil {
		return err
	}
	var commit change
	if operation.Clone != nil {
		commit, err = w.cloneSubpackage(ctx, parent, operation.Dir, *operation.Clone)
	} else {
		commit, err = w.upgradeSubpackage(ctx, parent, operation.Dir, *operation.Upgrade)
	}
	if err != nil {
		return err
	}
	commit.Note.Operation = operation.ID
	return w.edit(ctx, commit, w.req.Editor)
}

func (w *work) cloneSubpackage(
	ctx context.Context, parent content.Files, dir string, upstream Upstream,
) (change, error) {
	from, err := w.upstream(ctx, upstream)
	if err != nil {
		return change{}, err
	}
	_, done, err := parsing(ctx, from.files)
	if err != nil {
		return change{}, err
	}
	defer done()
	files, err := kpt.CloneSubpackage(parent, dir, from.files, from.lock)
	return newChange(fmt.Sprintf("Clone subpackage %s from %s", dir, from), files), invalid(err)
}

func (w *work) upstream(ctx context.Context, upstream Upstream) (origin, error) {
	switch git := upstream.Git; {
	case upstream.Name != "":
		return w.published(ctx, "upstream", upstream.Name)
	case git != nil:
		files, commit, err := w.req.Origins.Git(ctx, *git)
		lock := kptfile.Lock{Repo: store.RedactURL(git.URL), Directory: git.Directory, Ref: git.Ref, Commit: commit}
		if err != nil {
			return origin{}, fmt.Errorf("upstream %s: %w", lock.Repo, err)
		}
		return origin{files: files, lock: lock}, nil
	case upstream.Chart != nil:
		from, err := w.importChart(ctx, *upstream.Chart)
		return from, cmp.Or(err, memory.Load(ctx, from.files.Size()))
	}
	return origin{}, refuse(Invalid, "cloneFrom needs upstreamRef, git or helm")
}

// published reads a revision that must be published. Errors start with its role.
func (w *work) published(ctx context.Context, role, name string) (origin, error) {
	repo, rev, err := w.req.Origins.Revision(ctx, name)
	if err != nil {
		return origin{}, fmt.Errorf("%s: %w", role, err)
	}
	return read(ctx, role, name, repo, rev)
}

func read(ctx context.Context, role, name string, repo Repository, rev store.Revision) (origin, error) {
	if !rev.State.IsPublished() {
		return origin{}, unapproved("%s %q must be published, and is %s", role, name, rev.State)
	}
	if rev.MovedFrom != "" {
		return origin{}, unapproved("%s %q cannot be used: its tag was moved with git, and nobody has accepted "+
			"the new content; see its status.findings", role, name)
	}
	files, err := repo.Files(ctx, rev)
	if err != nil {
		return origin{}, fmt.Errorf("%s %q: %w", role, name, err)
	}
	return origin{files: files, lock: repo.Lock(rev), repo: repo, rev: rev}, nil
}

// ErrUnapproved matches the refusal of a source that someone may still approve.
var ErrUnapproved = errors.New("the source is not approved")

type unapprovedError struct{ error }

func (unapprovedError) Is(target error) bool { return target == ErrUnapproved }

func unapproved(format string, args ...any) error {
	return invalid(unapprovedError{fmt.Errorf(format, args...)})
}

// invalid marks an error of package kpt, which depends on nothing but its input.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return &Refusal{Cause: Invalid, Err: err}
}
