// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// unknownEditor stands for whoever wrote a draft whose commits name nobody.
const unknownEditor = "someone"

// ErrUnnamedBranch means that the package's content on the branch is in no revision that a draft could start from.
var ErrUnnamedBranch = errors.New("the package has changed on the branch, which has no PackageRevision to start from")

// Content is a revision as Git has it.
type Content struct {
	engine.Description
	Files content.Files
}

// Read returns an open revision's content. It fails with ErrBehind if that has changed since the list was made.
func (p *Package) Read(ctx context.Context, rev *Revision) (Content, error) {
	stored, err := lookup.Current(ctx, p.git, p.NameOf(rev.Workspace).Key, rev.describes)
	if err != nil {
		return Content{}, err
	}
	if !rev.describes(stored) || stored.State.IsPublished() {
		return Content{}, p.behind()
	}
	return p.read(ctx, *stored)
}

func (p *Package) read(ctx context.Context, stored store.Revision) (read Content, err error) {
	if read.Description, err = p.git.Describe(ctx, stored); err == nil {
		read.Files, err = p.git.Files(ctx, stored)
	}
	return read, err
}

// Base is the published revision that the next draft starts from.
type Base struct {
	// Revision has only a name and a state if the revision has no object yet.
	*Revision
	// Left says that the package is not on the branch.
	Left bool

	pkg    *Package
	stored store.Revision
}

// Base returns the revision that has what the branch has, whoever put it there, or the newest one if the package has
// left the branch. It is nil if nothing is published. It needs Complete.
func (p *Package) Base(ctx context.Context) (*Base, error) {
	onBranch, err := p.git.OnBranch(ctx, p.Name)
	if err != nil {
		return nil, err
	}
	left := onBranch.Tree == ""
	candidates := slices.DeleteFunc(slices.Clone(p.inGit), func(rev store.Revision) bool {
		listed := p.find(rev.Workspace)
		return !rev.State.IsPublished() || (listed != nil && listed.TagMoved) || (!left && rev.Tree != onBranch.Tree)
	})
	switch {
	case len(candidates) > 0:
	case left:
		return nil, nil
	case p.NameOf(p.Repository.Spec.Git.Branch).Check() != nil:
		return nil, fmt.Errorf("%w; rebase a copy of its last revision, and publish that", ErrUnnamedBranch)
	case slices.ContainsFunc(p.inGit, func(rev store.Revision) bool { return rev.OnBranch }):
		return nil, p.behind()
	default:
		// A directory without a Kptfile is no package.
		return nil, nil
	}
	base := &Base{Left: left, pkg: p, stored: slices.MaxFunc(candidates, byVersion)}
	if base.Revision = p.find(base.stored.Workspace); base.Revision == nil {
		base.Revision = &Revision{}
		base.Name, base.State = p.NameOf(base.stored.Workspace).String(), porchv1alpha2.Lifecycle(base.stored.State)
	} else if !base.State.IsPublished() {
		return nil, p.behind()
	}
	return base, nil
}

// Read returns the base's content.
func (b *Base) Read(ctx context.Context) (Content, error) { return b.pkg.read(ctx, b.stored) }

// Tree identifies the base's content.
func (b *Base) Tree() string { return b.stored.Tree }

// PublishedAt is nil if Git does not say.
func (b *Base) PublishedAt() *metav1.Time {
	if b.stored.PublishedAt.IsZero() {
		return nil
	}
	return new(metav1.NewTime(b.stored.PublishedAt).Rfc3339Copy())
}

// Editors returns who, besides the operator, has written to an open revision or has asked to.
func (p *Package) Editors(ctx context.Context, rev *Revision) ([]string, error) {
	editors := slices.Clone(rev.asked)
	stored, err := lookup.Current(ctx, p.git, p.NameOf(rev.Workspace).Key, rev.describes)
	if err != nil {
		return nil, err
	}
	if stored != nil {
		if stored.State.IsPublished() {
			return nil, p.behind()
		}
		description, err := p.git.Describe(ctx, *stored)
		if err != nil {
			return nil, err
		}
		if editors = append(editors, description.Editors...); len(description.Authors) == 0 {
			editors = append(editors, unknownEditor)
		}
	}
	slices.Sort(editors)
	return slices.DeleteFunc(slices.Compact(editors), func(user string) bool { return user == p.git.Operator }), nil
}

// Maker returns the hold under which the operator created a revision, or "" if Git records none. It needs Complete.
func (p *Package) Maker(ctx context.Context, rev *Revision) (string, error) {
	stored := findStored(p.inGit, rev.Workspace)
	if stored == nil {
		return "", nil
	}
	creation, err := p.git.Creation(ctx, *stored)
	return creation.Origin.Maker, err
}

// Lock returns a revision's upstreamLock, or nil. It needs Complete.
func (p *Package) Lock(ctx context.Context, rev *Revision) (*kptfile.Lock, error) {
	stored := findStored(p.inGit, rev.Workspace)
	if stored == nil {
		return nil, nil
	}
	description, err := p.git.Describe(ctx, *stored)
	return description.Upstream, err
}

// byVersion settles a tie, as between the tags 3, v3 and v3.0.0, in the same way each time. The branch comes first.
func byVersion(a, b store.Revision) int {
	if a.OnBranch != b.OnBranch && a.OnBranch {
		return -1
	} else if a.OnBranch != b.OnBranch {
		return 1
	}
	return cmp.Or(revision.VersionOf(a).Compare(revision.VersionOf(b)),
		cmp.Compare(a.Number, b.Number), cmp.Compare(a.Workspace, b.Workspace))
}
