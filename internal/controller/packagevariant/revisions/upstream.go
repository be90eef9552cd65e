// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

var (
	// ErrNoUpstream means that nothing matches the selection.
	ErrNoUpstream = errors.New("could not find upstream package revision")
	// ErrAmbiguous means that two revisions do.
	ErrAmbiguous = errors.New("spec.upstream.revision and spec.upstream.workspaceName select different revisions")
)

// Upstream is a selected revision.
type Upstream struct {
	*Revision
	// Stored is the revision in Git, which may be ahead of its object.
	Stored store.Revision

	pkg *Package
}

// Upstream finds the revision that a selection means, in any state.
func (c *Catalog) Upstream(ctx context.Context, namespace string, want configv1alpha1.Upstream) (*Upstream, error) {
	missing := fmt.Errorf("%w '%s/%s' in repo '%s'", ErrNoUpstream, want.Package, describe(want), want.Repo)
	pkg, err := c.Open(ctx, namespace, want.Repo, want.Package)
	if errors.Is(err, ErrNoRepository) {
		return nil, fmt.Errorf("%w: %w", missing, err)
	} else if err != nil {
		return nil, err
	}
	// Git decides, since a list that is still filling would give an older revision as the latest.
	// The objects tell whether another replica has seen something newer.
	listed := make([]store.Revision, len(pkg.Revisions))
	for i := range pkg.Revisions {
		rev := &pkg.Revisions[i]
		listed[i] = store.Revision{Key: pkg.NameOf(rev.Workspace).Key, State: store.State(rev.State), Number: rev.Number, OnBranch: pkg.OnBranch(rev)}
	}
	hint, _ := choose(want, listed)
	found, err := pkg.stored(ctx, func(found []store.Revision) bool {
		chosen, _ := choose(want, found)
		if hint == nil || chosen == nil {
			return hint == chosen
		}
		return hint.Key == chosen.Key && hint.State == chosen.State && pkg.find(hint.Workspace).describes(chosen)
	})
	if err != nil {
		return nil, err
	}
	switch chosen, err := choose(want, found); {
	case err != nil:
		return nil, err
	case chosen == nil:
		return nil, missing
	case pkg.find(chosen.Workspace) == nil:
		return nil, pkg.behind()
	default:
		return &Upstream{Revision: pkg.find(chosen.Workspace), Stored: *chosen, pkg: pkg}, nil
	}
}

func describe(want configv1alpha1.Upstream) string {
	switch {
	case want.Latest:
		return "latest"
	case want.Revision != 0:
		return strconv.Itoa(want.Revision)
	case want.WorkspaceName != "":
		return want.WorkspaceName
	}
	return "main"
}

// MaySelect reports whether a revision could be the one that a selection means.
func MaySelect(want configv1alpha1.Upstream, workspace string, number int) bool {
	if want.Latest {
		return number > 0
	}
	return want.WorkspaceName == workspace || (number != 0 && number == wantedNumber(want))
}

func wantedNumber(want configv1alpha1.Upstream) int {
	if want.Revision == 0 && want.WorkspaceName == "" {
		return store.Unnumbered
	}
	return want.Revision
}

func choose(want configv1alpha1.Upstream, candidates []store.Revision) (*store.Revision, error) {
	var named, numbered *store.Revision
	for i := range candidates {
		switch rev := &candidates[i]; {
		case !MaySelect(want, rev.Workspace, rev.Number):
		case rev.Workspace == want.WorkspaceName:
			named = rev
		case rev.Number == store.Unnumbered && !rev.OnBranch:
		// Tags 3 and v3 have one number.
		case numbered == nil || rev.Number > numbered.Number || (rev.Number == numbered.Number && rev.Workspace > numbered.Workspace):
			numbered = rev
		}
	}
	switch {
	case named == nil:
		return numbered, nil
	case numbered != nil && numbered.Number != named.Number:
		return nil, fmt.Errorf("%w: revision %d has the workspace %s; set only one", ErrAmbiguous, numbered.Number, numbered.Workspace)
	}
	return named, nil
}

// Differs reports whether a package with this upstreamLock, which may be nil, is due an upgrade.
func (u *Upstream) Differs(ctx context.Context, lock *kptfile.Lock) (bool, error) {
	switch {
	case lock == nil:
		return false, nil
	case strings.HasPrefix(lock.Ref, "drafts/"), lock.Ref != u.Stored.Ref && numberOf(lock.Ref) != u.Stored.Number:
		return true, nil
	case lock.Commit == "", lock.Commit == u.Stored.Commit && strings.Trim(lock.Directory, "/") == u.Stored.Package:
		return false, nil
	}
	// The branch moves with every package, a tag may have been moved, and another package has the same numbers.
	tree, err := u.lockedTree(ctx, *lock)
	if err != nil {
		return false, fmt.Errorf("reading commit %s of the Kptfile's upstreamLock: %w", lock.Commit, err)
	}
	return tree != "" && tree != u.Stored.Tree, nil
}

func numberOf(ref string) int {
	number, err := strconv.Atoi(strings.TrimPrefix(path.Base(ref), "v"))
	if err != nil {
		return store.Unnumbered
	}
	return number
}

// lockedTree is empty for a remote that is not registered, which a variant never contacts of its own accord.
func (u *Upstream) lockedTree(ctx context.Context, lock kptfile.Lock) (string, error) {
	c := u.pkg.catalog
	key := fmt.Sprintf("%q", []string{u.Namespace, lookup.NormalURL(lock.Repo), lock.Directory, lock.Ref, lock.Commit})
	tree, err, _ := c.fetching.Do(key, func() (any, error) {
		if tree, ok := c.trees.Get(key); ok {
			return tree, nil
		}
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

// Locked names the numbered revision of the same package that a lock points to, or is empty.
// A lock with the URL of a mirror still finds its revision that way.
func (u *Upstream) Locked(lock *kptfile.Lock) string {
	for i := range u.pkg.Revisions {
		rev := &u.pkg.Revisions[i]
		sameCommit := lock.Commit == "" || lock.Commit == rev.Commit
		if rev.Number > 0 && rev.Number == numberOf(lock.Ref) && sameCommit && path.Base(lock.Directory) == path.Base(rev.Package) {
			return rev.Name
		}
	}
	return ""
}
