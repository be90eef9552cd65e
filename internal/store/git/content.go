// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

func (r *repository) Files(ctx context.Context, rev store.Revision) (content.Files, error) {
	return read(ctx, r, func(s *snapshot) (content.Files, error) {
		survey, err := r.survey(ctx, s, rev)
		if err != nil {
			return nil, err
		}
		return load(ctx, survey)
	})
}

// load is the one place where a package gets from Git into memory.
func load(ctx context.Context, survey *objects.Survey) (content.Files, error) {
	if err := memory.Load(ctx, survey.Bytes); err != nil {
		return nil, err
	}
	return survey.Read(survey.Paths()...)
}

func (r *repository) Outline(ctx context.Context, rev store.Revision) (store.Outline, error) {
	return read(ctx, r, func(s *snapshot) (store.Outline, error) {
		survey, err := r.survey(ctx, s, rev)
		if err != nil {
			return store.Outline{}, err
		}
		files, err := survey.Read(kptfile)
		return store.Outline{Paths: survey.Paths(), Size: survey.Bytes, Kptfile: files[kptfile].Data}, err
	})
}

func (r *repository) survey(ctx context.Context, s *snapshot, rev store.Revision) (*objects.Survey, error) {
	disk, tree, err := r.treeOf(ctx, s, rev)
	if err != nil {
		return nil, err
	}
	if err := disk.Complete(tree); err != nil {
		return nil, remoteError("fetch", r.remote.key.url, err)
	}
	survey, err := objects.NewSurvey(disk, tree, r.remote.cache.limits)
	if err != nil {
		return nil, fmt.Errorf("read package %q: %w", rev.Package, err)
	}
	return survey, nil
}

// treeOf falls back on the commit, so that a package can be read at a commit that no revision has any more.
func (r *repository) treeOf(ctx context.Context, s *snapshot, rev store.Revision) (*objects.Store, hash, error) {
	tree := plumbing.NewHash(rev.Tree)
	if rev.Tree == "" {
		latest, found, err := r.hasCommit(ctx, plumbing.NewHash(rev.Commit))
		if s = latest; found {
			tree, err = treeAt(s.disk, plumbing.NewHash(rev.Commit), r.dir(rev.Package))
		}
		if err != nil {
			return nil, hash{}, err
		}
	} else if !s.disk.Has(tree) {
		if err := s.disk.Fetch(objects.WithTrees, tree); err != nil && !errors.Is(err, wire.ErrNotServed) {
			return nil, hash{}, remoteError("fetch", r.remote.key.url, err)
		}
	}
	if !s.disk.Has(tree) {
		return nil, hash{}, fmt.Errorf("package %q at commit %s: %w", rev.Package, rev.Commit, store.ErrNotFound)
	}
	return s.disk, tree, nil
}
