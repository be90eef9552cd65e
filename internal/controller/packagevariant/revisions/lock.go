// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision"
)

var (
	// ErrWentBack means that the latest revision is older than the one that a package has.
	ErrWentBack = errors.New("spec.upstream.latest never goes back")
	// ErrTagMoved means that the server lets nothing start from the upstream.
	ErrTagMoved = errors.New("has an open finding: its tag was moved with git")
)

// Accepted fails with ErrTagMoved if the upstream has content that nobody approved.
func (u *Upstream) Accepted() error {
	if !u.TagMoved {
		return nil
	}
	return fmt.Errorf("upstream %s %w. Move the tag back, or accept its content with `porchctl rpkg accept %[1]s`",
		u.Name, ErrTagMoved)
}

// Differs reports whether a package with this upstreamLock, which may be nil, is due an upgrade.
func (u *Upstream) Differs(ctx context.Context, downstream *Package, lock *kptfile.Lock) (bool, error) {
	if lock == nil {
		return false, nil
	}
	if strings.HasPrefix(lock.Ref, "drafts/") {
		return true, nil
	}
	order := revision.ParseVersion(lock.Ref).Compare(revision.VersionOf(u.Stored))
	if u.latest && order > 0 {
		if same, err := u.IsPackageOf(ctx, lock); err != nil {
			return false, err
		} else if same {
			return false, fmt.Errorf("%w: the package has %s, and the latest revision is now %s; restore the tag, "+
				"or go back by setting spec.upstream.workspaceName to %s",
				ErrWentBack, lock.Ref, u.Stored.Ref, u.Stored.Workspace)
		}
	}
	switch {
	case lock.Ref != u.Stored.Ref && order != 0:
		return true, nil
	case lock.Commit == "", lock.Commit == u.Stored.Commit && strings.Trim(lock.Directory, "/") == u.Stored.Package:
		return false, nil
	}
	// The branch moves with every package, a tag may have been moved, and another package has the same numbers.
	tree, err := u.lockedTree(ctx, downstream, *lock)
	if err != nil {
		return false, fmt.Errorf("reading commit %s of the Kptfile's upstreamLock: %w", lock.Commit, err)
	}
	if tree == "" || tree == u.Stored.Tree {
		return false, nil
	}
	return !u.TagMoved, u.Accepted()
}

// IsPackageOf reports whether a lock, which may be nil, points into the upstream's package. A URL that no Repository
// has is taken for a mirror, or for the place that the upstream has moved from.
func (u *Upstream) IsPackageOf(ctx context.Context, lock *kptfile.Lock) (bool, error) {
	if lock == nil || !strings.HasSuffix("/"+strings.Trim(lock.Directory, "/"), "/"+u.Stored.Package) {
		return false, nil
	}
	if slices.Contains(revision.URLsOf(u.pkg.Repository), revision.NormalURL(lock.Repo)) {
		return true, nil
	}
	others, err := u.pkg.catalog.locator.RegisteredAt(ctx, u.Namespace, lock.Repo)
	return len(others) == 0, err
}

// lockedTree is empty for a remote that is not registered, which a variant never contacts of its own accord.
func (u *Upstream) lockedTree(ctx context.Context, downstream *Package, lock kptfile.Lock) (string, error) {
	c := u.pkg.catalog
	key := fmt.Sprintf("%q", []string{
		u.Namespace, revision.NormalURL(lock.Repo), lock.Directory, lock.Ref, lock.Commit,
	})
	if tree, ok := c.trees.Get(key); ok {
		return tree.(string), nil
	}
	// What one site's commits record is no proof for another site, so it is not shared.
	if tree, err := downstream.git.LockedTree(ctx, downstream.Name, lock); err != nil || tree != "" {
		return tree, err
	}
	tree, err, _ := c.fetching.Do(key, func() (any, error) {
		files, err := c.locator.LockedFiles(ctx, u.Namespace, lock)
		if err != nil || files == nil {
			return "", err
		}
		tree, err := u.pkg.git.TreeID(files)
		if err == nil {
			c.trees.Add(key, tree)
		}
		return tree, err
	})
	return tree.(string), err
}

// Locked names the tagged revision of the same package that a lock points to, or is empty.
// A lock with the URL of a mirror still finds its revision that way.
func (u *Upstream) Locked(lock *kptfile.Lock) string {
	version := revision.ParseVersion(lock.Ref)
	for i := range u.pkg.Revisions {
		rev := &u.pkg.Revisions[i]
		sameCommit := lock.Commit == "" || lock.Commit == rev.Commit
		samePackage := path.Base(lock.Directory) == path.Base(rev.Package)
		if version != "" && rev.Release() == version && sameCommit && samePackage {
			return rev.Name
		}
	}
	return ""
}
