// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

// snapshot is the refs of a remote at one time. It does not change once readers can see it.
type snapshot struct {
	refs map[string]hash
	// scope says which of the refs have their objects on disk.
	scope scope
	// histories keeps the revisions of packages that have many, by historyKey.
	histories sync.Map
	// packages indexes the drafts, proposals and tags by package directory. Snapshots share the slices.
	packages map[string][]*packageRef
	// retired has the names of the refs that keep a number.
	retired map[string]bool
	disk    *objects.Store
	// objects is disk, or an overlay on it with the objects of a push that are not there yet.
	objects objects.Reader
}

// packageRef is a draft, proposal or tag, with all that a listing needs from its commit.
type packageRef struct {
	refName
	workspace string
	// branch is the one that the commit's annotation names, if any.
	branch string
	number int
	commit hash
	// tree is zero unless the commit has a package in dir.
	tree hash
	// publishedTree is what the commit's annotation says was published under this number, and movedFrom what was.
	publishedTree, movedFrom hash
	// source is what was approved, for a publication, and what was decided on, for a commit that records that.
	source   hash
	rendered bool
	// merged says that the tag records a publication by pull request.
	merged      bool
	publication publication
	// problem says why the commit could not be read.
	problem string
}

func newSnapshot(disk *objects.Store) *snapshot {
	return &snapshot{
		refs: map[string]hash{}, packages: map[string][]*packageRef{}, retired: map[string]bool{},
		disk: disk, objects: disk,
	}
}

// fork returns a copy that set may change.
func (s *snapshot) fork() *snapshot {
	return &snapshot{
		refs: maps.Clone(s.refs), packages: maps.Clone(s.packages), retired: maps.Clone(s.retired),
		scope: s.scope, disk: s.disk, objects: s.objects,
	}
}

// changedRefs returns the names that differ between two sets of refs.
func changedRefs(before, after map[string]hash) []string {
	var names []string
	for name, target := range after {
		if before[name] != target {
			names = append(names, name)
		}
	}
	for name := range before {
		if _, kept := after[name]; !kept {
			names = append(names, name)
		}
	}
	return names
}

// set moves a ref, or for the zero hash removes it.
func (s *snapshot) set(name string, target hash) error {
	if target.IsZero() {
		delete(s.refs, name)
		delete(s.retired, name)
	} else if s.refs[name] = target; strings.HasPrefix(name, retiredPrefix) {
		s.retired[name] = true
	}
	parsed, ok := parseRefName(name)
	if !ok || parsed.state == store.DeletionProposed || !s.scope.wants(name) {
		return nil
	}
	// Clipping makes the append copy the slice.
	refs := slices.Clip(s.packages[parsed.dir])
	if i := slices.IndexFunc(refs, func(r *packageRef) bool { return r.refName == parsed }); i >= 0 {
		refs = slices.Delete(slices.Clone(refs), i, i+1)
	}
	if !target.IsZero() {
		ref := &packageRef{refName: parsed, workspace: parsed.suffix}
		if err := ref.read(s.objects, target); errors.Is(err, objects.ErrDamaged) {
			return err
		} else if err != nil {
			ref.problem = err.Error()
		}
		if ref.branch == "" && ref.state != store.Published {
			ref.branch = branchOfDraft(s.disk, ref.commit, parsed)
		}
		refs = append(refs, ref)
	}
	if s.packages[parsed.dir] = refs; len(refs) == 0 {
		delete(s.packages, parsed.dir)
	}
	return nil
}

func (r *packageRef) read(from objects.Reader, target hash) error {
	if r.state == store.Published {
		r.number = tagNumber(r.suffix)
	}
	commit, err := objects.Peel(from, target)
	if err != nil || commit == nil {
		return err
	}
	r.commit = commit.Hash
	if r.tree, err = packageTree(from, commit.TreeHash, r.dir); err != nil {
		return err
	}
	a := annotations(commit.Message)[r.dir]
	if target != commit.Hash && r.state == store.Published {
		if err := r.readMerge(from, target); err != nil || r.merged {
			return err
		}
	}
	r.rendered, r.branch = a.RenderedTree == r.tree.String(), a.Branch
	if r.state != store.Published {
		if len(a.Decisions) > 0 && len(commit.ParentHashes) == 1 {
			r.source = commit.ParentHashes[0]
		}
		return nil
	}
	if a.Revision == strconv.Itoa(r.number) {
		r.publishedTree = plumbing.NewHash(a.Tree)
	}
	r.publication = publicationOf(commit, a)
	if r.number != store.Unnumbered && a.Workspace != "" {
		r.workspace = a.Workspace
	}
	if len(commit.ParentHashes) > 1 {
		r.source = commit.ParentHashes[1]
	} else {
		r.source = plumbing.NewHash(a.Proposal)
	}
	return nil
}

// packageTree returns the tree at dir if it is a package, and else the zero hash.
func packageTree(from objects.Reader, root hash, dir string) (hash, error) {
	found, err := objects.Descend(from, root, dir)
	if err != nil {
		return hash{}, err
	}
	tree, err := objects.ReadTree(from, found)
	if err != nil || !isPackage(tree) {
		return hash{}, err
	}
	return found, nil
}

// treeAt is packageTree in a commit.
func treeAt(from objects.Reader, commit hash, dir string) (hash, error) {
	root, err := rootOf(from, commit)
	if err != nil {
		return hash{}, err
	}
	return packageTree(from, root, dir)
}

func isPackage(tree objects.Tree) bool {
	return tree.Find(kptfile).IsFile()
}

// rootOf returns the tree of a commit. The zero hash gives the zero hash.
func rootOf(from objects.Reader, commit hash) (hash, error) {
	if commit.IsZero() {
		return hash{}, nil
	}
	c, err := objects.ReadCommit(from, commit)
	return c.TreeHash, err
}

// wasPublished reports whether a directory has a tag that holds a package.
func (s *snapshot) wasPublished(dir string) bool {
	return slices.ContainsFunc(s.packages[dir], func(r *packageRef) bool {
		return r.state == store.Published && !r.tree.IsZero()
	})
}
