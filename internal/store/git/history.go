// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

// branchLog is what one walk of a branch's history found. It is extended as the branch grows.
type branchLog struct {
	mu      sync.Mutex
	head    hash
	commits map[hash]bool
	// latest holds the newest annotated commit of each package directory.
	latest map[string]logged
	// published holds the publish commits, by package directory and number.
	published map[string]map[int][]logged
	// branch is the name of the branch.
	branch string
}

type logged struct {
	commit            hash
	committed         time.Time
	number            int
	publication       publication
	workspace, branch string
	// tree is zero unless the annotation names it. draft is the last parent.
	tree, draft hash
}

// compare breaks ties by number, because a draft and its publication often fall within one second.
func (l logged) compare(other logged) int {
	return cmp.Or(l.committed.Compare(other.committed), cmp.Compare(l.number, other.number),
		slices.Compare(l.commit[:], other.commit[:]))
}

// withLog brings a branch's log up to the current snapshot, and lends it to use.
func (r *remote) withLog(branchRef string, use func(*branchLog) error) error {
	r.mu.Lock()
	if r.logs[branchRef] == nil {
		r.logs[branchRef] = &branchLog{branch: short(branchRef)}
	}
	log := r.logs[branchRef]
	r.mu.Unlock()

	log.mu.Lock()
	defer log.mu.Unlock()
	// A caller's own snapshot may be older than the log, which would look like a rewound branch.
	s := r.current.Load()
	if err := log.extend(s.disk, s.refs[branchRef]); err != nil {
		return err
	}
	return use(log)
}

func (l *branchLog) extend(disk *objects.Store, head hash) error {
	if head == l.head {
		return nil
	}
	if _, err := rootOf(disk, head); err != nil {
		return err
	}
	commits, latest := map[hash]bool{}, map[string]logged{}
	type publishCommit struct {
		dir string
		logged
	}
	var published []publishCommit
	continues := false
	for todo := []hash{head}; len(todo) > 0; {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		continues = continues || next == l.head
		// A shallow remote lacks the parents of its oldest commits.
		if l.commits[next] || commits[next] || !disk.Has(next) {
			continue
		}
		parents, annotated, err := objects.Skim(disk, next, annotationPrefix)
		if err != nil {
			return err
		}
		if commits[next], todo = true, append(todo, parents...); !annotated {
			continue
		}
		commit, err := objects.ReadCommit(disk, next)
		if err != nil {
			return err
		}
		for dir, a := range annotations(commit.Message) {
			number, _ := strconv.Atoi(a.Revision)
			entry := logged{
				commit: next, committed: commit.Committer.When, number: number, publication: publicationOf(commit, a),
				workspace: a.Workspace, branch: a.Branch, tree: plumbing.NewHash(a.Tree),
			}
			if a.Proposal != "" {
				entry.draft = plumbing.NewHash(a.Proposal)
			} else if len(parents) > 0 {
				entry.draft = parents[len(parents)-1]
			}
			// Another branch's commits get here only by a merge with git, which nobody approved for this one.
			if a.Branch == "" || a.Branch == l.branch {
				keepNewest(latest, dir, entry)
			}
			if number > 0 && a.Workspace != "" {
				published = append(published, publishCommit{dir, entry})
			}
		}
	}
	switch {
	case l.head.IsZero():
		l.commits, l.latest, l.published = commits, latest, map[string]map[int][]logged{}
	case continues:
		maps.Copy(l.commits, commits)
		for dir, entry := range latest {
			keepNewest(l.latest, dir, entry)
		}
	default:
		l.head, l.commits, l.latest, l.published = hash{}, nil, nil, nil
		return l.extend(disk, head)
	}
	for _, p := range published {
		if l.published[p.dir] == nil {
			l.published[p.dir] = map[int][]logged{}
		}
		l.published[p.dir][p.number] = append(l.published[p.dir][p.number], p.logged)
	}
	l.head = head
	return nil
}

func keepNewest(latest map[string]logged, dir string, entry logged) {
	if entry.compare(latest[dir]) > 0 {
		latest[dir] = entry
	}
}

// beyond returns the commits that tip reaches and the branch does not, each before its parents.
func (l *branchLog) beyond(disk *objects.Store, tip hash) ([]*object.Commit, error) {
	var commits []*object.Commit
	seen := map[hash]bool{}
	var visit func(hash) error
	visit = func(at hash) error {
		if l.commits[at] || seen[at] || !disk.Has(at) {
			return nil
		}
		seen[at] = true
		commit, err := objects.ReadCommit(disk, at)
		if err != nil {
			return err
		}
		for _, parent := range commit.ParentHashes {
			if err := visit(parent); err != nil {
				return err
			}
		}
		commits = append(commits, commit)
		return nil
	}
	err := visit(tip)
	slices.Reverse(commits)
	return commits, err
}

func (l *branchLog) entry(from objects.Reader, commit *object.Commit, dir, workspace string) (store.LogEntry, error) {
	tree, err := packageTree(from, commit.TreeHash, dir)
	if err != nil {
		return store.LogEntry{}, err
	}
	entry := store.LogEntry{Tree: treeID(tree)}
	if author := (store.Identity{Name: commit.Author.Name, Email: commit.Author.Email}); author != defaultAuthor {
		entry.Author = author
	}
	for _, joined := range append(slices.Clone(commit.ParentHashes), commit.Hash) {
		if l.commits[joined] {
			onBranch, err := treeAt(from, joined, dir)
			if err != nil {
				return store.LogEntry{}, err
			}
			entry.Joins, entry.BranchTree = true, treeID(onBranch)
		}
	}
	if a, ok := annotations(commit.Message)[dir]; ok && a.Workspace == workspace {
		entry.Note = &store.Note{
			Task: a.Task.Type, User: a.User, Rendered: a.RenderedTree == tree.String(), Operation: a.Operation,
			Merge: a.Merge, Trail: a.trail(), Decisions: a.Decisions,
		}
	}
	return entry, nil
}

func withParents(commits []*object.Commit) (all []hash) {
	for _, commit := range commits {
		all = append(append(all, commit.Hash), commit.ParentHashes...)
	}
	return all
}
