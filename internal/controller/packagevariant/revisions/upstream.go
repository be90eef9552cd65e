// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/mod/semver"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/revision"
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

	latest bool
	pkg    *Package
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
		listed[i] = store.Revision{Key: pkg.NameOf(rev.Workspace).Key, State: store.State(rev.State),
			Number: rev.Number, OnBranch: pkg.OnBranch(rev)}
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
	case hint != nil && pkg.find(hint.Workspace).unpublishedIn(found):
		return nil, pkg.behind()
	case chosen == nil:
		return nil, missing
	case pkg.find(chosen.Workspace) == nil:
		return nil, pkg.behind()
	case chosen.State.IsPublished() && !chosen.OnBranch && !pkg.find(chosen.Workspace).describes(chosen):
		// Only the object knows whether a tag's new content has been accepted.
		return nil, pkg.behind()
	default:
		return &Upstream{Revision: pkg.find(chosen.Workspace), Stored: *chosen, latest: want.Latest, pkg: pkg}, nil
	}
}

// TagWorkspace returns the workspace of a tagged revision with this content, which stays while a branch moves on.
// It is empty if there is none.
func (u *Upstream) TagWorkspace() string {
	if !u.Stored.OnBranch {
		return u.Stored.Workspace
	}
	newest := &Revision{}
	for i := range u.pkg.Revisions {
		if rev := &u.pkg.Revisions[i]; rev.State.IsPublished() && !u.pkg.OnBranch(rev) && rev.Tree == u.Stored.Tree &&
			(newest.Workspace == "" || rev.Number > newest.Number) {
			newest = rev
		}
	}
	return newest.Workspace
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
		version := revision.VersionOf(store.Revision{Key: store.Key{Workspace: workspace}, Number: number})
		return version != "" && semver.Prerelease(string(version)) == ""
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
		case rev.Number == store.Unnumbered && rev.OnBranch == want.Latest:
		case numbered == nil || byVersion(*rev, *numbered) > 0:
			numbered = rev
		}
	}
	switch {
	case named == nil:
		return numbered, nil
	case numbered != nil && numbered.Number != named.Number:
		return nil, fmt.Errorf("%w: revision %d has the workspace %s; set only one", ErrAmbiguous, numbered.Number,
			numbered.Workspace)
	}
	return named, nil
}
