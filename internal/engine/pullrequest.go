// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// This file keeps a proposal and its pull request in step. Each step looks at Git and at the host first, so a request
// that is cut short anywhere can be made again.

// PullRequest is where a proposal is reviewed on the Git host.
type PullRequest struct {
	Number int64
	URL    string
}

// pulling is a request's view of its pull request.
type pulling struct {
	// head is nil unless the revision is a proposal to change the branch, and pull until the host has shown one.
	head *store.Head
	pull *host.PullRequest
	// landing is what the merge put on the branch, once there has been one.
	landing *store.Landing
	// level says that the next write takes the base in.
	level bool
}

func (w *work) between() host.Branches {
	return host.Branches{Head: w.pulling.head.Branch, Base: w.pulling.head.Base}
}

func (w *work) pullIs(state host.State) bool {
	return w.pulling.pull != nil && w.pulling.pull.State == state
}

func (w *work) setPull(pull host.PullRequest) {
	w.repo.host.Learn(w.between(), pull)
	w.pulling.pull, w.outcome.PullRequest = &pull, &PullRequest{Number: pull.Number, URL: pull.URL}
}

// readHead looks at the branch that the revision's pull request would merge, if it has one.
func (w *work) readHead(ctx context.Context) error {
	if w.pulling.head = nil; !w.repo.Policy.ByPullRequest || w.req.Current == nil || !w.req.Current.HasHead() {
		return nil
	}
	head, err := w.repo.Head(ctx, *w.req.Current)
	if err != nil {
		return err
	}
	w.pulling.head = &head
	// The host's users go by porch/ready, which needs a verdict on the render.
	w.req.Render = max(w.req.Render, RenderIfNew)
	w.req.Approval.ProposedTree = cmp.Or(head.Tree, w.req.Approval.ProposedTree)
	return nil
}

// pushByPullRequest goes no further than a proposal by itself. The rest is the host's to do.
func (w *work) pushByPullRequest(ctx context.Context, to store.State) (Outcome, error) {
	if w.repo.host == nil {
		return Outcome{}, errNoHost
	}
	stop := to
	if w.publishes(to) {
		stop = store.Proposed
	}
	if w.pulling.head != nil {
		if over, err := w.followHost(ctx, rulebook.Rank(to) < rulebook.Rank(w.from)); over || err != nil {
			return w.outcome, err
		}
	}
	if stop == store.Proposed && w.proposalMoved() && !w.outcome.Edited {
		// A commit of ours would make that content the proposed one.
		w.dropCommits()
	}
	if _, err := w.push(ctx, stop); err != nil {
		return Outcome{}, err
	}
	if !w.outcome.Revision.HasHead() {
		w.outcome.PullRequest = nil
		return w.outcome, nil
	}
	err := w.offer(ctx, w.outcome.Revision)
	if err == nil && stop != to {
		var rev store.Revision
		if rev, err = w.write(ctx, w.req.Approval.By, to); err == nil {
			w.outcome.Revision = rev
		}
	}
	if refusal := AsRefusal(err); refusal != nil {
		w.outcome.Refusal = refusal
	} else {
		w.outcome.Unfinished = err
	}
	return w.outcome, nil
}

var errNoHost = fmt.Errorf("%w: spec.git.publishBy is pullRequest, which needs spec.git.provider to be github, "+
	"gitlab or gitea", store.ErrInvalid)

// followHost acts on a pull request that has ended, and reports whether that leaves nothing more to do.
// If the proposal is being withdrawn, it closes the pull request first, so that no merge can come after.
func (w *work) followHost(ctx context.Context, withdrawing bool) (over bool, err error) {
	w.outcome.Revision = *w.req.Current
	if err := w.findPull(ctx, withdrawing || w.pulling.head.Gone); err != nil {
		return false, err
	}
	switch {
	case w.pullIs(host.Merged) && w.req.Current.OnBranch:
		return true, w.followRemoval(ctx)
	case w.pullIs(host.Merged):
		return w.followMerge(ctx, withdrawing)
	case !withdrawing && (w.pullIs(host.Closed) || w.pulling.head.Gone):
		return true, w.withdraw(ctx)
	}
	return false, nil
}

// findPull leaves out a pull request that ended for an earlier proposal on the same branch.
func (w *work) findPull(ctx context.Context, closing bool) error {
	head := w.pulling.head
	// The last listing will do only for a proposal that stays as it is, and shows no sign of a merge.
	fresh := closing || head.Merged || head.Overtaken || w.req.To != w.from
	pull, err := w.repo.host.Find(ctx, w.between(), fresh)
	if pull == nil {
		return hostError("find the pull request", err)
	}
	ours := head.Proposal != "" && (strings.Contains(pull.Body, marker(head.Proposal)) ||
		(!strings.Contains(pull.Body, markerStart) && (pull.Number == w.req.PullRequest || head.Gone)))
	if !ours && (pull.State != host.Open || head.Gone) {
		return nil
	}
	if w.setPull(*pull); !closing || pull.State != host.Open {
		return nil
	}
	if err := w.repo.host.Close(ctx, pull.Number); err != nil {
		return hostError("close "+pull.URL, err)
	}
	// It may have been merged just before.
	return w.rereadPull(ctx)
}

func (w *work) rereadPull(ctx context.Context) error {
	pull, err := w.repo.host.PullRequest(ctx, w.pulling.pull.Number)
	if err == nil {
		w.setPull(pull)
	}
	return hostError("read "+w.pulling.pull.URL, err)
}

func hostError(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("asking the Git host to %s: %w", action, err)
}

// withdraw takes back a proposal whose pull request was closed.
func (w *work) withdraw(ctx context.Context) (err error) {
	back := store.Draft
	if w.req.Current.OnBranch {
		back = store.Published
	} else if err := w.recordClosing(ctx); err != nil {
		return err
	}
	w.outcome.Refusal, w.outcome.PullRequest, w.outcome.ByHost = nil, nil, true
	w.outcome.Revision, err = w.write(ctx, w.hostUser(), back)
	return err
}

// offer gives a proposal that is in Git a head that can be merged, a pull request, and its status.
func (w *work) offer(ctx context.Context, rev store.Revision) error {
	if err := w.carryOn(ctx, rev); err != nil {
		return err
	}
	refusal, err := w.readiness(ctx)
	if err != nil {
		return err
	}
	head := w.pulling.head
	// A host opens no pull request for a head that its base has.
	level := (refusal == nil && head.Overtaken) || (head.Merged && w.pulling.pull == nil)
	if head.Proposal == "" && rev.OnBranch {
		level, refusal = true, nil
	}
	if level || head.Proposal == "" {
		if err := w.updateHead(ctx, level); err != nil {
			return err
		}
	}
	if err := w.openPull(ctx); err != nil {
		return err
	}
	return w.postStatus(ctx, refusal)
}

// carryOn lets the request go on from a revision that it has pushed.
func (w *work) carryOn(ctx context.Context, rev store.Revision) error {
	w.req.Current, w.from, w.commits, w.outcome.Revision = &rev, rev.State, nil, rev
	if w.req.To.IsPublished() && !rev.State.IsPublished() {
		// What the approval ran ahead of is in Git now.
		w.req.Approval.Tree = w.outcome.ApprovedTree
	}
	return w.readHead(ctx)
}

// updateHead writes what a pull request's head lacks. With level, that includes a commit with the same content that
// has the base as a parent. Nothing is forced, and any way of merging it then gives the proposed tree.
func (w *work) updateHead(ctx context.Context, level bool) error {
	if level && !w.req.Current.OnBranch {
		subject := fmt.Sprintf("Bring %s level with %s", w.req.Package, w.pulling.head.Base)
		if err := w.annotate(ctx, subject, ""); err != nil {
			return err
		}
	}
	w.pulling.level = level
	rev, err := w.write(ctx, rulebook.Actor{}, w.from)
	if w.pulling.level = false; err != nil {
		return err
	}
	return w.carryOn(ctx, rev)
}

// openPull also takes over one that a person has opened for the proposal's branch.
func (w *work) openPull(ctx context.Context) error {
	described := func() bool {
		return w.pullIs(host.Open) && strings.Contains(w.pulling.pull.Body, marker(w.pulling.head.Proposal))
	}
	if described() {
		return nil
	}
	text, err := w.pullText(ctx)
	if err != nil {
		return err
	}
	if !w.pullIs(host.Open) {
		pull, err := w.repo.host.Open(ctx, w.pulling.head.Branch, w.pulling.head.Base, text)
		if err != nil {
			return hostError("open a pull request", err)
		}
		if w.setPull(pull); described() {
			return nil
		}
	}
	pull := *w.pulling.pull
	if err := w.repo.host.Edit(ctx, pull.Number, text); err != nil {
		return hostError("describe "+pull.URL, err)
	}
	pull.Text = text
	w.setPull(pull)
	return nil
}

// dropCommits forgets what the request would have added to the revision.
func (w *work) dropCommits() {
	if w.commits = nil; w.tree != w.req.Current.Tree {
		w.tree, w.loaded, w.trail = w.req.Current.Tree, nil, nil
		w.outcome.Edited, w.outcome.MetadataDone, w.outcome.OperationDone, w.outcome.RebaseDone = false, false, false,
			false
	}
}
