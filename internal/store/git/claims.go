// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

// This file checks a ref against the branch's history, which remembers what a ref alone can lose.

// retiredPrefix holds a ref for a number that no publish commit records, so that it stays taken without its tag.
const retiredPrefix = "refs/porch/retired/"

// consult lends the branch's log to a question. A log that cannot be read knows nothing: the damage is reported by
// whatever reads those commits next.
func (v view) consult(ask func(*branchLog)) {
	_ = v.source.withLog(v.branchRef(), func(log *branchLog) error {
		ask(log)
		return nil
	})
}

// owns reports whether a ref was made for this branch, under this or a name that it no longer has.
func (v view) owns(s *snapshot, ref *packageRef) (ours bool) {
	if ref.branch == "" || ref.branch == v.branch {
		return true
	}
	if !s.refs[headsPrefix+ref.branch].IsZero() {
		return false
	}
	// A draft is reviewed wherever it ends up. A tag is ours only if its commit is on the branch.
	if ours = ref.state != store.Published; !ours {
		v.consult(func(log *branchLog) { ours = log.commits[ref.commit] })
	}
	return ours
}

// asPublished returns a numbered tag with the workspace that it was published in. If it has been moved to other
// content since, it has no approver.
func (v view) asPublished(ref *packageRef) *packageRef {
	if ref.state != store.Published || ref.number == store.Unnumbered || ref.tree.IsZero() ||
		ref.publishedTree == ref.tree {
		return ref
	}
	var records []logged
	v.consult(func(log *branchLog) { records = slices.Clone(log.published[ref.dir][ref.number]) })
	checked, disk := *ref, v.source.current.Load().disk
	checked.movedFrom = ref.publishedTree
	// Format 1 and upstream Porch use a number again after a deletion, so there may be several.
	slices.SortFunc(records, logged.compare)
	for _, record := range records {
		tree := record.tree
		if tree.IsZero() && record.commit == ref.commit {
			return ref
		} else if tree.IsZero() {
			tree, _ = treeAt(disk, record.commit, ref.dir) // as in consult
		}
		if tree.IsZero() || (record.branch != "" && record.branch != v.branch) {
			continue
		}
		checked.publication, checked.movedFrom = record.publication, tree
		// Moving the tag is the way to be rid of a workspace that gives no valid name.
		if len(validation.IsDNS1123Label(record.workspace)) == 0 {
			checked.workspace = record.workspace
		}
		if tree == ref.tree {
			checked.movedFrom = hash{}
			break
		}
	}
	if !checked.movedFrom.IsZero() {
		checked.publication = publication{}
	}
	return &checked
}

// nextNumber passes over every number that the package has had, unless nothing is left of the package. It also counts
// the tags that give no revision, since their names are taken.
func (p *planner) nextNumber(dir string, onBranch hash, key store.Key, tip draftTip) int {
	highest := 0
	for _, ref := range p.state.packages[dir] {
		highest = max(highest, ref.number)
	}
	if highest == 0 && onBranch.IsZero() {
		return 1
	}
	for _, number := range p.retiredNumbers(dir) {
		highest = max(highest, number)
	}
	p.consult(func(log *branchLog) {
		// A server that is not atomic may have taken this very publish commit, and then refused its tag.
		last := log.latest[dir]
		retried := last.workspace == key.Workspace && last.tree == tip.tree && onBranch == tip.tree &&
			(last.draft == tip.commit || (!p.atomic && tip.commit == p.lastCommit))
		for number := range log.published[dir] {
			if !retried || number != last.number {
				highest = max(highest, number)
			}
		}
		if retried {
			highest = max(highest, last.number-1)
		}
	})
	return highest + 1
}

// retire keeps the number of a tag that is being deleted, if nothing else would.
func (p *planner) retire(tag *packageRef) {
	if tag.state != store.Published || tag.number == store.Unnumbered {
		return
	}
	recorded := slices.ContainsFunc(p.state.packages[tag.dir], func(other *packageRef) bool {
		return other.number > tag.number
	})
	p.consult(func(log *branchLog) { recorded = recorded || len(log.published[tag.dir][tag.number]) > 0 })
	if name := retiredName(tag.dir, tag.number); !recorded && p.state.refs[name].IsZero() {
		p.move(name, tag.commit)
	}
}

// keepNumber does that beforehand for a merge's tag, which someone may delete with git. One ref serves the package.
func (p *planner) keepNumber(dir string, number int, commit hash) {
	earlier := p.retiredNumbers(dir)
	if slices.ContainsFunc(earlier, func(other int) bool { return other >= number }) {
		return
	}
	// It goes after the tag, so that a tag which is refused uses no number up.
	p.updates = append(p.updates, update{wire.Update{Name: retiredName(dir, number), New: commit}, deleteRefs})
	for _, other := range earlier {
		p.move(retiredName(dir, other), hash{})
	}
}

func retiredName(dir string, number int) string {
	return retiredPrefix + join(dir, tagSuffix(number))
}

func (p *planner) retiredNumbers(dir string) (numbers []int) {
	for name := range p.state.retired {
		if suffix, ok := strings.CutPrefix(name, retiredPrefix+dir+"/"); ok && tagNumber(suffix) > 0 {
			numbers = append(numbers, tagNumber(suffix))
		}
	}
	return numbers
}

// lostBranch reports whether the branch is missing, and has been there: we have seen it, or a tag was made for it.
func (v view) lostBranch(s *snapshot) bool {
	if !s.refs[v.branchRef()].IsZero() {
		return false
	}
	for _, refs := range s.packages {
		if slices.ContainsFunc(refs, func(ref *packageRef) bool {
			return ref.state == store.Published && ref.branch == v.branch
		}) {
			return true
		}
	}
	return v.branchSeen
}

// maxPlainCommits bounds the search for a draft's branch.
const maxPlainCommits = 100

// branchOfDraft returns the branch that a draft or proposal was made for, if its commits say.
func branchOfDraft(from *objects.Store, tip hash, name refName) string {
	// Damage is reported by whatever reads those commits next.
	commits, _ := sinceOurs(from, tip, name)
	if len(commits) == 0 {
		return ""
	}
	if a := annotations(commits[len(commits)-1].Message)[name.dir]; a.Workspace == name.suffix {
		return a.Branch
	}
	return ""
}

// sinceOurs returns the commits that someone added to a draft with git, and then the last one of ours. If there is
// none of ours, it returns the tip alone.
func sinceOurs(from objects.Reader, tip hash, name refName) (commits []*object.Commit, _ error) {
	// A shallow remote lacks the parents of its oldest commits.
	for len(commits) < maxPlainCommits && from.Has(tip) {
		commit, err := objects.ReadCommit(from, tip)
		if err != nil {
			return nil, err
		}
		commits = append(commits, commit)
		if all := annotations(commit.Message); all[name.dir].Workspace == name.suffix {
			return commits, nil
		} else if len(all) > 0 || len(commit.ParentHashes) == 0 {
			break
		}
		tip = commit.ParentHashes[0]
	}
	return commits[:min(len(commits), 1)], nil
}
