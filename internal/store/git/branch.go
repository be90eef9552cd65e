// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

// maxWalkedEntries ends the search for packages in trees that name each other many times over.
const maxWalkedEntries = 2_000_000

// noBranchError has both of the phrases that clients of upstream Porch look for.
type noBranchError string

func (e noBranchError) Error() string {
	return fmt.Sprintf("branch %[1]q not found in repository: branch %[1]q doesn't exist; "+
		"push it, or set spec.git.createBranch", string(e))
}

func (noBranchError) Unwrap() error {
	return store.ErrNoBranch
}

// lostBranchError is for a branch that has been there. Making a new one would keep its backup from being pushed.
type lostBranchError string

func (e lostBranchError) Error() string {
	return fmt.Sprintf("branch %[1]q not found in repository: branch %[1]q doesn't exist any more, and is not created "+
		"again; push it from a backup, or to start afresh, delete this Repository and any tags that are left, "+
		"and register it again", string(e))
}

func (lostBranchError) Unwrap() error {
	return store.ErrNoBranch
}

// top returns the place's directory at the head of the branch.
func (p place) top(from objects.Reader, refs map[string]hash) (hash, error) {
	root, err := rootOf(from, refs[p.branchRef()])
	if err != nil {
		return hash{}, err
	}
	return objects.Descend(from, root, p.directory)
}

// branchTree returns a package's tree on the branch, or the zero hash if it is absent or inside another package.
func (v view) branchTree(s *snapshot, pkg string) (hash, error) {
	at, err := v.top(s.objects, s.refs)
	if err != nil || strings.Count(pkg, "/") >= objects.MaxDepth {
		return hash{}, err
	}
	for name := range strings.SplitSeq(pkg, "/") {
		tree, err := objects.ReadTree(s.objects, at)
		if err != nil || isPackage(tree) {
			return hash{}, err
		}
		at = tree.Find(name).Dir()
	}
	return packageTree(s.objects, at, "")
}

// replacedTree returns the package's tree that a publication would replace, even if it is inside another package.
func (v view) replacedTree(s *snapshot, pkg string) (hash, error) {
	top, err := v.top(s.objects, s.refs)
	if err != nil {
		return hash{}, err
	}
	return packageTree(s.objects, top, pkg)
}

// treeID gives the zero hash as the empty string.
func treeID(tree hash) string {
	if tree.IsZero() {
		return ""
	}
	return tree.String()
}

// treeChange is a package's tree on the branch in two snapshots. The zero hash means that it has none.
type treeChange struct {
	before, after hash
}

// changedOnBranch finds the packages that differ on the branch. It enters only the directories that do.
func (v view) changedOnBranch(before, after *snapshot) (map[string]treeChange, error) {
	// The earlier snapshot's own objects are lost if the cache was rebuilt.
	earlier := &snapshot{refs: before.refs, objects: before.objects}
	if before.disk != after.disk && after.disk.Has(before.refs[v.branchRef()]) {
		earlier.objects = after.objects
	}
	w := &branchWalk{before: earlier.objects, after: after.objects, found: map[string]treeChange{}}
	old, err := v.top(earlier.objects, earlier.refs)
	if err != nil {
		return w.found, err
	}
	current, err := v.top(after.objects, after.refs)
	if err != nil {
		return w.found, err
	}
	return w.found, w.compare("", treeChange{old, current}, 0)
}

type branchWalk struct {
	before, after objects.Reader
	found         map[string]treeChange
	entries       int
}

func (w *branchWalk) compare(pkg string, trees treeChange, depth int) error {
	if trees.before == trees.after || depth > objects.MaxDepth {
		return nil
	}
	was, oldTree, err := look(w.before, trees.before)
	if err != nil {
		return err
	}
	is, tree, err := look(w.after, trees.after)
	if err != nil {
		return err
	}
	if was != is && pkg != "" {
		w.found[pkg] = treeChange{was, is}
	}
	oldTree, tree, shared := objects.Unshared(oldTree, tree)
	oldDirs, dirs := oldTree.Dirs(), tree.Dirs()
	for name := range oldDirs {
		if _, kept := dirs[name]; !kept {
			dirs[name] = hash{}
		}
	}
	if w.entries += shared + len(dirs); w.entries > maxWalkedEntries {
		return fmt.Errorf("%w: the branch has more than %d directories", content.ErrTooLarge, maxWalkedEntries)
	}
	for name, dir := range dirs {
		if err := w.compare(join(pkg, name), treeChange{oldDirs[name], dir}, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// look returns a tree's hash if it is a package, and else the tree, in which to search on.
func look(from objects.Reader, at hash) (pkg hash, rest objects.Tree, err error) {
	tree, err := objects.ReadTree(from, at)
	if isPackage(tree) {
		return at, nil, nil
	}
	return hash{}, tree, err
}

// checkPlace refuses a package directory whose publication would change or destroy what others have on the branch.
func (v view) checkPlace(s *snapshot, dir string) error {
	at, err := rootOf(s.objects, s.refs[v.branchRef()])
	if err != nil {
		return err
	}
	above := ""
	for name := range strings.SplitSeq(dir, "/") {
		tree, err := objects.ReadTree(s.objects, at)
		if err != nil {
			return err
		}
		if isPackage(tree) && !s.wasPublished(dir) {
			return invalid("packages cannot be nested: %q is inside the package that has %s on branch %q",
				dir, join(above, kptfile), v.branch)
		}
		entry := tree.Find(name)
		above, at = join(above, name), entry.Dir()
		if at != entry.Hash {
			return invalid("the package cannot be at %q: %q is a file on branch %q", dir, above, v.branch)
		}
	}
	tree, err := objects.ReadTree(s.objects, at)
	if len(tree) > 0 && !isPackage(tree) {
		return invalid("packages cannot be nested, or replace other files: the directory %q on branch %q "+
			"is not a package, and holds other packages or files", dir, v.branch)
	}
	return err
}
