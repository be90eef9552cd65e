// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

// erased returns the files that have changed on the branch since the base, and that a draft does not have as they
// are there.
func (r Repository) erased(ctx context.Context, pkg, base, onBranch string, draft content.Files) ([]string, error) {
	if !overtaken(base, onBranch) {
		return nil, nil
	}
	seen, err := r.baseFiles(ctx, pkg, base)
	if err != nil {
		return nil, err
	}
	newer, err := r.Files(ctx, store.Revision{Key: store.Key{Package: pkg}, Tree: onBranch})
	if err != nil {
		return nil, fmt.Errorf("reading the package on the branch: %w", err)
	}
	return slices.DeleteFunc(union(seen.Paths(), newer.Paths()...), func(path string) bool {
		return sameFile(path, seen, newer) || sameFile(path, draft, newer)
	}), nil
}

// overtaken is false for a package that has left the branch, which has nothing to lose.
func overtaken(base, onBranch string) bool {
	return onBranch != "" && onBranch != base
}

// baseFiles takes a base that Git no longer has for an empty one, so that every difference counts as unseen.
func (r Repository) baseFiles(ctx context.Context, pkg, base string) (content.Files, error) {
	if base == "" {
		return content.Files{}, nil
	}
	files, err := r.Files(ctx, store.Revision{Key: store.Key{Package: pkg}, Tree: base})
	if errors.Is(err, store.ErrNotFound) {
		return content.Files{}, nil
	}
	return files, err
}

// sameFile takes the record of a render in the Kptfile for nobody's work.
func sameFile(path string, a, b content.Files) bool {
	first, inA := a[path]
	second, inB := b[path]
	if !inA || !inB {
		return inA == inB
	}
	return first.Equal(second) ||
		(path == krm.KptfileName && kptfile.SameButStatus(content.Files{path: first}, content.Files{path: second}))
}

// baseOfCopy is the tree that a copy of a revision has seen. Whoever copies an old revision means to go back on the
// later ones, but not on what has reached the branch without being published.
func (r Repository) baseOfCopy(ctx context.Context, source store.Revision) (string, error) {
	onBranch, err := r.OnBranch(ctx, source.Package)
	if err != nil || source.OnBranch || onBranch.Tree == source.Tree {
		return source.Tree, err
	}
	siblings, err := r.Revisions(ctx, source.Package)
	if err != nil {
		return "", err
	}
	number, tree := onBranch.PublishedNumber, onBranch.PublishedTree
	for _, sibling := range siblings {
		switch {
		case sibling.OnBranch || !sibling.State.IsPublished():
		case (source.Number == store.Unnumbered || sibling.Number == store.Unnumbered) && sibling.Tree == onBranch.Tree:
			// Such a tag has no place among the numbers.
			return sibling.Tree, nil
		case sibling.Number > number:
			number, tree = sibling.Number, sibling.Tree
		}
	}
	if source.Number >= number || tree == "" {
		return source.Tree, nil
	}
	return tree, nil
}

// baseOfUntracked is the base of a draft whose first commit names none. It has seen the branch that it grew from,
// unless it began as the copy of a tag.
func (r Repository) baseOfUntracked(ctx context.Context, pkg, first, fork string) (string, error) {
	siblings, err := r.Revisions(ctx, pkg)
	tagged := func(tree string) bool {
		return slices.ContainsFunc(siblings, func(rev store.Revision) bool {
			return rev.State.IsPublished() && !rev.OnBranch && rev.Tree == tree
		})
	}
	if tagged(first) && !tagged(fork) {
		return first, err
	}
	return fork, err
}
