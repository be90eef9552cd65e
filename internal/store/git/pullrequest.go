// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

// This file has the refs of a Repository whose branch only the Git host moves.

// keptRevision is a proposal whose branch has gone. It stays until the host has said what became of it.
func (r *packageRef) keptRevision(pkg string) revision {
	rev := r.revision(pkg)
	rev.State, rev.Ref, rev.kept = store.Proposed, short(refName{store.Proposed, r.dir, r.suffix}.String()), r
	return rev
}

func (r *revision) keep(ref *packageRef) {
	if r.State == store.Proposed {
		r.kept = ref
	} else {
		r.Unfinished, r.leftovers = true, append(r.leftovers, ref.refName)
	}
}

func (r revision) gone() bool {
	return r.kept != nil && r.kept == r.ref
}

// withKept adds the kept ref to refs that include the revision's own.
func (r revision) withKept(refs []refName) []refName {
	if r.kept == nil || r.gone() {
		return refs
	}
	return append(refs, r.kept.refName)
}

// keepProposal points the kept ref at what we propose, and returns the other refs. It never follows a branch that
// was moved with git, so it also records the proposed tree.
func (p *planner) keepProposal(current *revision, name refName, commit hash, refs []refName) []refName {
	if current == nil || current.kept == nil || commit == p.lastCommit {
		p.move(name.String(), commit)
	}
	return slices.DeleteFunc(refs, func(other refName) bool { return other == name })
}

// level makes a commit that is the branch with dir replaced, so that any way of merging it gives just that.
func (p *planner) level(dir string, tree hash, author store.Identity, message string, tip hash) (hash, error) {
	head := p.state.refs[p.branchRef()]
	return p.commitOver(head, dir, tree, author, message, tip, head)
}

// proposeRemoval puts the commit that removes a package on the branch that proposes it.
func (p *planner) proposeRemoval(rev store.Revision, change store.Change) error {
	dir, name := p.dir(rev.Package), p.markOf(rev).String()
	marked := p.state.refs[name]
	if !marked.IsZero() && !change.Level {
		return nil
	}
	a := annotation{Removed: dir, Branch: p.branch, ProposedBy: change.Approval.ProposedBy, Nonce: rand.Text()}
	message, err := a.message("Delete " + dir)
	if err != nil {
		return err
	}
	tip := marked
	p.consult(func(log *branchLog) {
		if log.commits[marked] {
			tip = hash{}
		}
	})
	commit, err := p.level(dir, hash{}, change.Approval.Author, message, tip)
	if err == nil && marked.IsZero() {
		return cmp.Or(checkName("package", dir), p.create(name, commit))
	}
	p.move(name, commit)
	return err
}

// tagMerge publishes with an annotated tag, since the commit is the host's, and has none of our record.
func (p *planner) tagMerge(change store.Change, number int, tree hash, message string) error {
	dir, merged := p.dir(change.Package), plumbing.NewHash(change.Merged)
	if found, err := treeAt(p.made, merged, dir); err != nil {
		return err
	} else if found != tree {
		return invalid("commit %s does not hold the proposed content of %s", merged, dir)
	}
	name := refName{store.Published, dir, tagSuffix(number)}.String()
	tag, err := p.made.AddTag(&object.Tag{
		Name: short(name), Tagger: signature(p.committer, time.Now().UTC()), Message: message,
		TargetType: plumbing.CommitObject, Target: merged,
	}, p.sign)
	if err != nil {
		return err
	}
	// A proposal to remove the package was about other content.
	p.remove(refName{store.DeletionProposed, dir, p.branch})
	if err := p.create(name, tag); err != nil {
		return err
	}
	p.keepNumber(dir, number, merged)
	return p.mark(store.Revision{Key: change.Key, Number: number, Commit: change.Merged}, change.To)
}

// readMerge takes the publication from the tag itself, if tagMerge made it.
func (r *packageRef) readMerge(from objects.Reader, target hash) error {
	tag, err := objects.ReadTag(from, target)
	if err != nil {
		return err
	}
	a := annotations(tag.Message)[r.dir]
	if r.merged = a.Proposal != "" && a.Revision == strconv.Itoa(r.number); r.merged {
		r.workspace, r.branch = cmp.Or(a.Workspace, r.workspace), a.Branch
		r.publishedTree, r.source = plumbing.NewHash(a.Tree), plumbing.NewHash(a.Proposal)
		r.publication = publication{cmp.Or(a.approver(), a.MergedBy), tag.Tagger.When.UTC(), a.Message}
	}
	return nil
}

// publicationOnBranch is that of the newest tag of a pull request with the branch's content, or else of the last
// commit that names the package.
func (v view) publicationOnBranch(rev store.Revision, last logged) publication {
	found, number := last.publication, last.number
	if v.byPullRequest && number <= 0 {
		// A draft's commit got there by a merge, and its author approved nothing.
		found = publication{}
	}
	for _, ref := range v.source.current.Load().packages[v.dir(rev.Package)] {
		if ref.merged && ref.number > number && ref.branch == v.branch && ref.publishedTree.String() == rev.Tree {
			found, number = ref.publication, ref.number
		}
	}
	return found
}

// newlyApproved returns the branch's own revision if a merge's tag has come, which is later than its content did.
func (v view) newlyApproved(before, after *snapshot, pkg string, current []revision) []store.Key {
	tagged := slices.ContainsFunc(after.packages[v.dir(pkg)], func(ref *packageRef) bool {
		return ref.merged && before.refs[ref.String()].IsZero()
	})
	if at := slices.IndexFunc(current, func(rev revision) bool { return rev.OnBranch }); tagged && at >= 0 {
		return []store.Key{current[at].Key}
	}
	return nil
}

func (r *repository) DropMarks(ctx context.Context) error {
	stale, err := read(ctx, r, r.staleMarks)
	if err != nil || len(stale) == 0 {
		return err
	}
	_, err = r.submit(ctx, 0, func(p *planner) error {
		stale, err := p.staleMarks(p.state)
		p.remove(stale...)
		return err
	})
	return err
}

func (v view) staleMarks(s *snapshot) (stale []refName, _ error) {
	if s.refs[v.branchRef()].IsZero() {
		return nil, nil
	}
	for name := range s.refs {
		mark, ok := parseRefName(name)
		pkg, inside := v.packageAt(mark.dir)
		if !ok || !inside || mark.state != store.DeletionProposed || mark.suffix != v.branch {
			continue
		}
		if tree, err := v.branchTree(s, pkg); err != nil {
			return nil, fmt.Errorf("reading %s on the branch: %w", mark.dir, err)
		} else if tree.IsZero() {
			stale = append(stale, mark)
		}
	}
	return stale, nil
}
