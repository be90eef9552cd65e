// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

func (r *repository) Heads(ctx context.Context) ([]store.HeadRef, error) {
	return read(ctx, r, func(s *snapshot) (heads []store.HeadRef, _ error) {
		packages := map[string]bool{}
		for name := range s.refs {
			ref, ok := parseRefName(name)
			proposes := ref.state != store.Published && ref.state != store.Draft
			if pkg, inside := r.packageAt(ref.dir); ok && inside && proposes {
				packages[pkg] = true
			}
		}
		for _, pkg := range slices.Sorted(maps.Keys(packages)) {
			revs, err := r.revisions(s, pkg)
			if err != nil {
				return nil, err
			}
			for _, rev := range revs {
				if rev.HasHead() {
					heads = append(heads, r.headRef(rev.Revision))
				}
			}
		}
		return heads, nil
	})
}

func (v view) headRef(rev store.Revision) store.HeadRef {
	head := store.HeadRef{Key: rev.Key, Branch: rev.Ref, Base: v.branch}
	if rev.OnBranch {
		head.Branch = short(v.markOf(rev).String())
	}
	return head
}

func (r *repository) Head(ctx context.Context, seen store.Revision) (store.Head, error) {
	return read(ctx, r, func(s *snapshot) (store.Head, error) {
		rev, err := r.find(s, seen.Key)
		if err != nil {
			return store.Head{}, err
		} else if rev == nil || !same(rev.Revision, seen) {
			return store.Head{}, fmt.Errorf("%w: %s", store.ErrConflict, seen.Ref)
		}
		head, dir := store.Head{HeadRef: r.headRef(seen), Gone: rev.gone()}, r.dir(seen.Package)
		tip, proposed := plumbing.NewHash(seen.Commit), hash{}
		if rev.OnBranch {
			tip = s.refs[r.markOf(seen).String()]
			if left, err := treeAt(s.disk, tip, dir); err != nil {
				return store.Head{}, err
			} else if left.IsZero() {
				proposed = tip
			}
		} else if rev.kept != nil {
			proposed, head.Tree = rev.kept.commit, rev.kept.tree.String()
		}
		head.Commit = tip.String()
		if proposed, err = beforeLevelling(s.disk, proposed); err != nil {
			return store.Head{}, err
		}
		head.Proposal = treeID(proposed)
		return head, r.compareWithBase(s, tip, dir, &head)
	})
}

// beforeLevelling passes over the merges on top of a commit.
func beforeLevelling(from *objects.Store, at hash) (hash, error) {
	for from.Has(at) {
		commit, err := objects.ReadCommit(from, at)
		if err != nil || len(commit.ParentHashes) < 2 {
			return at, err
		}
		at = commit.ParentHashes[0]
	}
	return at, nil
}

// compareWithBase works out what a merge would do.
func (v view) compareWithBase(s *snapshot, tip hash, dir string, head *store.Head) error {
	var joins []hash
	err := v.source.withLog(v.branchRef(), func(log *branchLog) error {
		head.Merged = log.commits[tip]
		commits, err := log.beyond(s.disk, tip)
		for _, commit := range commits {
			for _, parent := range commit.ParentHashes {
				if log.commits[parent] {
					joins = append(joins, parent)
				}
			}
		}
		return err
	})
	if err != nil || head.Merged {
		return err
	}
	base := s.refs[v.branchRef()]
	fork, err := newestOf(s.disk, joins)
	if err != nil {
		return err
	}
	seen, err := treeAt(s.disk, fork, dir)
	if err != nil {
		return err
	}
	current, err := treeAt(s.disk, base, dir)
	if err != nil {
		return err
	}
	head.Level, head.Overtaken = fork == base, seen != current || fork.IsZero()
	if !fork.IsZero() {
		head.Strays, err = differOutside(s.disk, fork, tip, dir)
	}
	return err
}

// newestOf returns the first of some commits if it descends from all the others, and else the zero hash.
func newestOf(from *objects.Store, commits []hash) (hash, error) {
	if len(commits) == 0 {
		return hash{}, nil
	}
	missing, seen := slices.Clone(commits), map[hash]bool{}
	for todo := []hash{commits[0]}; len(todo) > 0; todo = todo[1:] {
		at := todo[0]
		if missing = slices.DeleteFunc(missing, func(other hash) bool { return other == at }); len(missing) == 0 {
			return commits[0], nil
		}
		if seen[at] || !from.Has(at) {
			continue
		}
		commit, err := objects.ReadCommit(from, at)
		if err != nil {
			return hash{}, err
		}
		seen[at], todo = true, append(todo, commit.ParentHashes...)
	}
	return hash{}, nil
}

func differOutside(from objects.Reader, a, b hash, dir string) (bool, error) {
	rest := func(commit hash) (hash, error) {
		root, err := rootOf(from, commit)
		if err != nil {
			return hash{}, err
		}
		return objects.NewOverlay(from).Graft(root, dir, hash{})
	}
	first, err := rest(a)
	second, secondErr := rest(b)
	return first != second, cmp.Or(err, secondErr)
}

func (r *repository) Landing(ctx context.Context, pkg, commit string) (store.Landing, error) {
	return read(ctx, r, func(s *snapshot) (landing store.Landing, _ error) {
		at, onBranch := plumbing.NewHash(commit), false
		r.consult(func(log *branchLog) { onBranch = log.commits[at] })
		if !onBranch || !s.disk.Has(at) {
			return landing, fmt.Errorf("commit %s on branch %s: %w", commit, r.branch, store.ErrNotFound)
		}
		merge, err := objects.ReadCommit(s.disk, at)
		if err != nil {
			return landing, err
		}
		tree, err := packageTree(s.disk, merge.TreeHash, r.dir(pkg))
		if landing.Tree = treeID(tree); err == nil && len(merge.ParentHashes) > 1 {
			landing.Strays, err = differOutside(s.disk, merge.ParentHashes[0], at, r.dir(pkg))
		}
		return landing, err
	})
}

func (r *repository) Trials(ctx context.Context, pkg, prefix string) ([]store.Trial, error) {
	return read(ctx, r, func(s *snapshot) (trials []store.Trial, _ error) {
		isTrial := func(name string) bool { return strings.HasPrefix(name, headsPrefix+prefix) }
		if err := r.fetchOthers(ctx, s, isTrial); err != nil {
			return nil, err
		}
		for name, commit := range s.refs {
			// One that could not be fetched has left the queue.
			if !isTrial(name) || !s.disk.Has(commit) {
				continue
			}
			tree, err := treeAt(s.disk, commit, r.dir(pkg))
			if err != nil {
				return nil, err
			}
			trials = append(trials, store.Trial{Branch: short(name), Commit: commit.String(), Tree: treeID(tree)})
		}
		slices.SortFunc(trials, func(a, b store.Trial) int { return cmp.Compare(a.Branch, b.Branch) })
		return trials, nil
	})
}
