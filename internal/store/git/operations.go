// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

// preparedChange is a change that passed the checks which need no snapshot.
// Its files are hashed by the caller's goroutine, to keep that work off the one worker.
type preparedChange struct {
	store.Change
	contents []objects.Content
	size     int64
}

func prepare(change store.Change, limits content.Limits) (*preparedChange, error) {
	if err := checkChange(change); err != nil {
		return nil, err
	}
	prepared := &preparedChange{Change: change}
	for _, commit := range change.Commits {
		if file, ok := commit.Files[kptfile]; !ok || file.Mode == content.Symlink {
			return nil, invalid("package must contain Kptfile at root")
		}
		c, err := objects.NewContent(commit.Files, limits)
		if err != nil {
			return nil, invalid("%w", err)
		}
		prepared.contents = append(prepared.contents, c)
		prepared.size += commit.Files.Size()
	}
	return prepared, nil
}

func checkChange(change store.Change) error {
	from := change.From
	switch {
	case prefixes[change.To] == "":
		return invalid("%q is not a lifecycle state", change.To)
	case from == nil && len(change.Commits) == 0:
		return invalid("a new revision needs content")
	case from == nil && change.To == store.DeletionProposed:
		return invalid("a revision cannot be created as %s", change.To)
	case from == nil || !from.State.IsPublished():
		return checkKey(change.Key)
	case len(change.Commits) > 0:
		return invalid("the content of a published revision cannot change")
	case !change.To.IsPublished():
		return invalid("a published revision cannot go back to %s", change.To)
	}
	return nil
}

func (p *planner) apply(change *preparedChange) error {
	p.key = &change.Key
	current, err := p.expect(change.Key, change.From)
	if err == nil && change.Level {
		err = p.checkReplaced(change.Change, hash{})
	}
	switch {
	case err != nil:
		return err
	case current == nil && change.From != nil:
		return fmt.Errorf("%w: %s is gone", store.ErrConflict, change.From.Ref)
	case current == nil && change.Workspace == p.branch:
		return invalid("the workspace %q is the name of the repository's branch", change.Workspace)
	case current != nil && current.State.IsPublished():
		if current.Unfinished && current.ref.merged {
			p.keepNumber(current.ref.dir, current.Number, current.ref.commit)
		}
		p.remove(current.leftovers...)
		if p.byPullRequest && current.OnBranch && change.To == store.DeletionProposed {
			return p.proposeRemoval(current.Revision, change.Change)
		}
		return p.mark(current.Revision, change.To)
	}
	if p.lostBranch(p.state) {
		return lostBranchError(p.branch)
	}
	dir := p.dir(change.Package)
	if err := content.CheckCheckout(dir, content.File{}); err != nil && current == nil {
		return invalid("%w", err)
	}
	if current == nil || change.To.IsPublished() {
		if err := p.checkPlace(p.state, dir); err != nil {
			return err
		}
	}
	tip := draftTip{commit: p.state.refs[p.branchRef()]}
	var branches []refName
	if current != nil {
		tip = draftTip{current.ref.commit, current.ref.tree, current.Rendered}
		branches = append(current.leftovers, current.ref.refName)
		if current.State == store.Proposed && (change.To != store.Proposed || !p.byPullRequest) {
			branches = current.withKept(branches)
		}
	}
	if tip, err = p.addCommits(change, tip); err != nil {
		return err
	}
	if change.To.IsPublished() {
		err := p.publish(change, tip)
		// These go last, since they show that a publication in stages is unfinished.
		p.remove(branches...)
		return err
	}
	if p.byPullRequest && change.To == store.Proposed {
		branches = p.keepProposal(current, refName{kept, dir, change.Workspace}, tip.commit, branches)
	}
	return p.keepOnly(refName{change.To, dir, change.Workspace}, tip.commit, branches)
}

// keepOnly leaves a revision with one branch, which may be among those that it has.
func (p *planner) keepOnly(target refName, commit hash, branches []refName) error {
	for _, branch := range branches {
		if branch == target {
			p.move(target.String(), commit)
		} else {
			p.remove(branch)
		}
	}
	if slices.Contains(branches, target) {
		return nil
	}
	return p.create(target.String(), commit)
}

// draftTip is the commit on which a revision's next content goes. Its tree is zero for a new revision.
type draftTip struct {
	commit, tree hash
	rendered     bool
}

func (p *planner) addCommits(change *preparedChange, tip draftTip) (draftTip, error) {
	dir := p.dir(change.Package)
	for i, commit := range change.Commits {
		files, note := change.contents[i], commit.Note
		informs := note.Rendered && !tip.rendered || note.Operation != "" || note.Merge != nil || note.Trail != nil ||
			len(note.Decisions) > 0
		if files.Root == tip.tree && !informs {
			continue
		}
		a := annotation{
			Package: dir, Workspace: change.Workspace, Revision: "0", Task: newTask(note),
			Branch: p.branch, User: note.User, Operation: note.Operation, Merge: note.Merge, Origin: note.Origin,
			Decisions: note.Decisions,
		}
		a.setTrail(note.Trail)
		if note.Rendered {
			a.RenderedTree = files.Root.String()
		}
		message, err := a.message(commit.Subject)
		if err != nil {
			return tip, err
		}
		if err := p.adopt(files, tip.commit, dir); err != nil {
			return tip, err
		}
		var next hash
		if change.Level && i == len(change.Commits)-1 {
			next, err = p.level(dir, files.Root, commit.Author, message, tip.commit)
		} else {
			next, err = p.commit(dir, files.Root, commit.Author, message, tip.commit)
		}
		if err != nil {
			return tip, err
		}
		tip = draftTip{next, files.Root, note.Rendered}
	}
	return tip, nil
}

// adopt adds the objects of new content, except those that the parent commit shows the server to have.
func (p *planner) adopt(files objects.Content, parent hash, dir string) error {
	root, err := rootOf(p.made, parent)
	if err != nil {
		return err
	}
	earlier, err := objects.Descend(p.made, root, dir)
	if err != nil {
		return err
	}
	return p.made.Adopt(files, earlier)
}

// checkReplaced fails if the package on the branch is not what the change was judged against. It has the new tree
// already if a server that is not atomic took the commit and refused its tag.
func (p *planner) checkReplaced(change store.Change, next hash) error {
	onBranch, err := p.replacedTree(p.state, change.Package)
	if err != nil || change.Replaces == nil || *change.Replaces == treeID(onBranch) ||
		(onBranch == next && !next.IsZero()) {
		return err
	}
	return fmt.Errorf("%w: %s has changed on branch %s", store.ErrConflict, p.dir(change.Package), p.branch)
}

func (p *planner) publish(change *preparedChange, tip draftTip) error {
	dir := p.dir(change.Package)
	onBranch, err := p.replacedTree(p.state, change.Package)
	if err != nil {
		return err
	}
	if err := p.checkReplaced(change.Change, tip.tree); err != nil {
		return err
	}
	number := p.nextNumber(dir, onBranch, change.Key, tip)
	if tagNumber(tagSuffix(number)) != number {
		return invalid("the package has a tag with the number %d, which is the highest that can be", number-1)
	}
	a := annotation{
		Package: dir, Workspace: change.Workspace, Revision: strconv.Itoa(number), Branch: p.branch,
		Tree:       tip.tree.String(),
		ProposedBy: change.Approval.ProposedBy, ApprovedBy: change.Approval.ApprovedBy,
		Rollout: change.Approval.Rollout,
		Authors: change.Approval.Authors, Findings: change.Approval.Accepted,
	}
	a.Message, a.Decisions = change.Approval.Message, change.Approval.Decisions
	a.MergedBy, a.PullRequest = change.Approval.MergedBy, change.Approval.PullRequest
	if change.Merged != "" || p.linear {
		if err := p.summarize(&a, tip.commit); err != nil {
			return err
		}
	}
	subject := fmt.Sprintf("Approving package revision %s/%d: %s", dir, number, change.Approval.Summary)
	message, err := a.message(strings.TrimSuffix(subject, ": "))
	if err != nil {
		return err
	}
	if change.Merged != "" {
		return p.tagMerge(change.Change, number, tip.tree, message)
	}
	if onBranch.IsZero() {
		// A mark that outlived its revision must not catch the next one of that name.
		p.remove(refName{store.DeletionProposed, dir, p.branch})
	}
	commit, err := p.untagged(dir, message, change.Approval.Author, tip)
	if err == nil && commit.IsZero() {
		commit, err = p.advanceBranch(dir, message, change.Approval.Author, tip)
	}
	if err != nil {
		return err
	}
	if err := p.create(refName{store.Published, dir, tagSuffix(number)}.String(), commit); err != nil {
		return err
	}
	return p.mark(store.Revision{Key: change.Key, Number: number, Commit: commit.String()}, change.To)
}

func (p *planner) advanceBranch(dir, message string, author store.Identity, tip draftTip) (commit hash, err error) {
	head := p.state.refs[p.branchRef()]
	missing := head.IsZero()
	if missing {
		if head, err = p.initialCommit(); err != nil {
			return hash{}, err
		}
	}
	parents := []hash{head, tip.commit}
	if p.linear {
		parents = parents[:1]
	}
	if commit, err = p.commit(dir, tip.tree, author, message, parents...); err != nil {
		return hash{}, err
	}
	if missing {
		return commit, p.create(p.branchRef(), commit)
	}
	p.move(p.branchRef(), commit)
	return commit, nil
}

// untagged finds this very publish commit on the branch, where a server that is not atomic took it and
// then refused its tag. Tagging that one keeps retries from piling up commits.
func (p *planner) untagged(dir, message string, author store.Identity, tip draftTip) (hash, error) {
	root, err := rootOf(p.made, p.state.refs[p.branchRef()])
	if err != nil {
		return hash{}, err
	}
	if tree, err := objects.Descend(p.made, root, dir); err != nil || tree != tip.tree {
		return hash{}, err
	}
	var latest hash
	err = p.remote.withLog(p.branchRef(), func(log *branchLog) error {
		latest = log.latest[dir].commit
		return nil
	})
	if err != nil || latest.IsZero() {
		return hash{}, err
	}
	commit, err := objects.ReadCommit(p.made, latest)
	if err != nil || commit.Message != message || commit.Author.Email != p.signature(author, time.Time{}).Email {
		return hash{}, err
	}
	// Content commits that go out with the publication are made anew by each attempt, so only their tree can match.
	remade := !p.atomic && tip.commit == p.lastCommit
	if !remade && !p.linear && !slices.Contains(commit.ParentHashes, tip.commit) {
		return hash{}, nil
	}
	if tree, err := objects.Descend(p.made, commit.TreeHash, dir); err != nil || tree != tip.tree {
		return hash{}, err
	}
	return latest, nil
}

// mark adds or removes the branch that proposes a published revision for deletion.
func (p *planner) mark(rev store.Revision, to store.State) error {
	name := p.markOf(rev)
	if to == store.Published {
		p.remove(name)
		return nil
	}
	if !p.state.refs[name.String()].IsZero() {
		return nil
	}
	if err := checkName("revision", join(name.dir, name.suffix)); err != nil {
		return err
	}
	return p.create(name.String(), plumbing.NewHash(rev.Commit))
}

func (p *planner) ensureBranch() error {
	if !p.state.refs[p.branchRef()].IsZero() {
		return nil
	}
	commit, err := p.initialCommit()
	if err != nil {
		return err
	}
	return p.create(p.branchRef(), commit)
}

func (p *planner) initialCommit() (hash, error) {
	if p.lostBranch(p.state) {
		return hash{}, lostBranchError(p.branch)
	}
	if !p.createBranch {
		return hash{}, noBranchError(p.branch)
	}
	files, err := objects.NewContent(content.Files{"README.md": {Data: []byte("Created by porch")}},
		content.DefaultLimits)
	if err != nil {
		return hash{}, err
	}
	if err := p.made.Adopt(files, hash{}); err != nil {
		return hash{}, err
	}
	who := signature(p.committer, time.Now().UTC())
	return p.made.AddCommit(&object.Commit{
		Author: who, Committer: who, Message: "Initial commit: Creating main branch\n", TreeHash: files.Root,
	}, p.sign)
}
