// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

// stage orders the updates of a change, for a server that cannot make them all at once.
// Each stage leaves a state that is sound if the next never comes.
type stage int

const (
	moveBranch stage = iota
	writeRefs
	deleteRefs
)

// update is one ref that a change moves.
type update struct {
	wire.Update
	stage stage
}

// planner turns one request into objects and updates. It changes nothing, so a plan can be dropped.
type planner struct {
	view
	remote *remote
	// state is the remote as the earlier changes of the batch leave it.
	state  *snapshot
	atomic bool

	made    *objects.Overlay
	updates []update
	// key names the revision that the caller gets back, if any.
	key *store.Key
	// lastCommit is the newest commit that the plan made.
	lastCommit hash
}

// move plans to set a ref, or for the zero hash to remove it.
func (p *planner) move(name string, target hash) {
	u := update{wire.Update{Name: name, Old: p.state.refs[name], New: target}, writeRefs}
	switch {
	case u.Old == u.New:
		return
	case target.IsZero():
		u.stage = deleteRefs
	case name == p.branchRef():
		u.stage = moveBranch
	}
	p.updates = append(p.updates, u)
}

func (p *planner) remove(names ...refName) {
	for _, name := range names {
		p.move(name.String(), hash{})
	}
}

// create plans a ref that must not exist.
func (p *planner) create(name string, target hash) error {
	if !p.state.refs[name].IsZero() {
		return invalid("the ref %s already exists, and is not part of this revision", name)
	}
	for other := range p.state.refs {
		if isBelow(other, name) || isBelow(name, other) {
			return invalid("the ref %s cannot exist beside %s: Git takes the shorter name for a directory", name, other)
		}
	}
	p.move(name, target)
	return nil
}

func isBelow(name, dir string) bool {
	return len(name) > len(dir) && name[len(dir)] == '/' && strings.HasPrefix(name, dir)
}

// signature applies the repository's own author, if it has one.
func (p *planner) signature(author store.Identity, when time.Time) object.Signature {
	if p.author != (store.Identity{}) {
		author = p.author
	}
	return signature(author, when)
}

// commit makes a commit on parents, whose tree is that of the first with dir replaced by tree.
func (p *planner) commit(dir string, tree hash, author store.Identity, message string, parents ...hash) (hash, error) {
	return p.commitOver(parents[0], dir, tree, author, message, parents...)
}

// commitOver is commit, with the rest of the tree taken from another commit.
func (p *planner) commitOver(
	rest hash, dir string, tree hash, author store.Identity, message string, parents ...hash,
) (hash, error) {
	root, err := rootOf(p.made, rest)
	if err != nil {
		return hash{}, err
	}
	if root, err = p.made.Graft(root, dir, tree); err != nil {
		return hash{}, err
	}
	now := time.Now().UTC()
	p.lastCommit, err = p.made.AddCommit(&object.Commit{
		Author: p.signature(author, now), Committer: signature(p.committer, now), Message: message, TreeHash: root,
		ParentHashes: slices.Compact(slices.DeleteFunc(parents, hash.IsZero)),
	}, p.sign)
	return p.lastCommit, err
}

// expect returns the revision of a key, or nil if there is none. It fails if that is not what the caller saw.
func (p *planner) expect(key store.Key, seen *store.Revision) (*revision, error) {
	current, err := p.find(p.state, key)
	switch {
	case current == nil:
		return nil, err
	case seen == nil:
		return nil, fmt.Errorf("%w: package %q already has the workspace %q", store.ErrConflict,
			key.Package, key.Workspace)
	case !same(current.Revision, *seen):
		return nil, fmt.Errorf("%w: %s is now %s, at commit %s", store.ErrConflict, current.Ref,
			current.State, current.Commit)
	}
	return current, nil
}
