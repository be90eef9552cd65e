// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// This file has the Git host move the branch, and records what it did.

// AwaitingMergeError is an approval that the host has not carried out yet.
type AwaitingMergeError struct {
	PullRequest
	host.HeldError
}

func (e *AwaitingMergeError) Error() string {
	return fmt.Sprintf("pull request %s is awaiting its merge: %s", e.URL, e.Words)
}

// needsMerge reports whether a step changes a branch that only the host moves, and the host has not done so yet.
func (w *work) needsMerge(to store.State) bool {
	removes := to == rulebook.Absent && w.req.Current.OnBranch
	return w.repo.Policy.ByPullRequest && w.pulling.landing == nil && (removes || w.publishes(to))
}

// merge asks the host to merge the very commit that the rulebook has let pass, and then records the result.
func (w *work) merge(ctx context.Context, who rulebook.Actor, to store.State) (store.Revision, error) {
	if !w.pullIs(host.Open) {
		return store.Revision{}, errNoHost
	}
	done, err := w.repo.host.TakeTurn(ctx)
	if err != nil {
		return store.Revision{}, err
	}
	err = w.askToMerge(ctx, who)
	if done(); err == nil {
		err = w.rereadPull(ctx)
	}
	if err == nil {
		err = w.readLanding(ctx)
	}
	switch {
	case err != nil:
		return store.Revision{}, err
	case to == rulebook.Absent:
		return store.Revision{}, w.finishRemoval(ctx)
	}
	return w.tag(ctx, who, to)
}

func (w *work) askToMerge(ctx context.Context, who rulebook.Actor) error {
	ask := func() error {
		if err := w.checkUnchanged(ctx); err != nil {
			return err
		}
		return w.repo.host.Merge(ctx, host.Merge{
			Number: w.pulling.pull.Number, Commit: w.pulling.head.Commit, Method: w.repo.MergeMethod,
			Message: w.mergeMessage(who),
		})
	}
	err := ask()
	if errors.Is(err, host.ErrBehind) && !w.pulling.head.Level {
		if err := w.updateHead(ctx, true); err != nil {
			return err
		}
		if err := w.postStatus(ctx, nil); err != nil {
			return err
		}
		err = ask()
	}
	held, isHeld := errors.AsType[*host.HeldError](err)
	switch {
	case errors.Is(err, host.ErrBehind) || errors.Is(err, host.ErrHeadMoved):
		// The host may not have taken in our last push yet. If someone else pushed, the next try sees that.
		held = &host.HeldError{Words: err.Error()}
	case !isHeld:
		return hostError("merge "+w.pulling.pull.URL, err)
	}
	return &Refusal{Cause: rulebook.AwaitingMerge, Err: &AwaitingMergeError{*w.outcome.PullRequest, *held}}
}

// checkUnchanged stands in for the compare-and-swap of a push. A host checks the head, but not the base.
func (w *work) checkUnchanged(ctx context.Context) error {
	if err := w.repo.Refresh(ctx); err != nil {
		return err
	}
	head, err := w.repo.Head(ctx, *w.req.Current)
	if err != nil {
		return err
	}
	onBranch, err := w.repo.OnBranch(ctx, w.req.Package)
	if err == nil && (onBranch.Tree != w.replaces || head.Commit != w.pulling.head.Commit || head.Gone) {
		return fmt.Errorf("%w: %s has changed before its merge", store.ErrConflict, w.req.Package)
	}
	w.pulling.head.Level = head.Level
	return err
}

// readLanding finds the merge in Git.
func (w *work) readLanding(ctx context.Context) error {
	pull := w.pulling.pull
	landing, err := w.repo.Landing(ctx, w.req.Package, pull.MergeCommit)
	if errors.Is(err, store.ErrNotFound) {
		if err = w.repo.Refresh(ctx); err == nil {
			landing, err = w.repo.Landing(ctx, w.req.Package, pull.MergeCommit)
		}
	}
	if err != nil {
		return fmt.Errorf("looking for the merge of %s: %w", pull.URL, err)
	}
	// After a fast-forward, the commit's first parent is not the base.
	landing.Strays = landing.Strays && pull.MergeCommit != pull.HeadCommit
	w.pulling.landing = &landing
	return nil
}

// followMerge publishes a proposal that the host has merged. One that may not be published can still be withdrawn.
func (w *work) followMerge(ctx context.Context, withdrawing bool) (over bool, _ error) {
	if err := w.readLanding(ctx); err != nil {
		if withdrawing && errors.Is(err, store.ErrNotFound) {
			return false, nil
		}
		return false, err
	}
	to, who := store.Published, w.hostUser()
	if w.req.To == store.DeletionProposed {
		to = w.req.To
	}
	// Whoever pressed the button, an approval of ours that stands has asked for this merge.
	if by := w.req.Approval.By; by.Name != "" && (w.req.To.IsPublished() || w.req.Approval.Tree != "") {
		if _, refusal, err := w.judge(ctx, by, to); err == nil && refusal == nil {
			who = by
		}
	}
	rev, err := w.tag(ctx, who, to)
	switch refusal := AsRefusal(err); {
	case err == nil:
		w.outcome.Revision, w.outcome.Refusal, w.outcome.ByHost = rev, nil, true
	case refusal == nil:
		return false, err
	case withdrawing:
		return false, nil
	default:
		w.dropCommits()
		w.outcome.Refusal, w.outcome.Stranded = refusal, true
	}
	return true, nil
}

func (w *work) tag(ctx context.Context, who rulebook.Actor, to store.State) (store.Revision, error) {
	if w.pulling.landing.Tree == w.tree {
		// The tag takes the decisions, and nothing else can be added now.
		w.commits = nil
	}
	rev, err := w.write(ctx, who, to)
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		err = refuse(refusal.Cause, "pull request %s was merged, and gets no tag, so branch %s holds content that "+
			"was never published: %w. To publish it, reject the revision and propose it again",
			w.pulling.pull.URL, w.pulling.head.Base, refusal)
	}
	return rev, err
}

// hostUser is whoever ended the pull request, or has yet to. The host has permitted them.
func (w *work) hostUser() rulebook.Actor {
	who := rulebook.Actor{Name: w.repo.host.Provider() + ":", MayApprove: true, OnHost: true}
	if w.pulling.pull != nil {
		who.Name += w.pulling.pull.EndedBy.Login
	}
	return who
}

// addReviewFacts adds what is known of the pull request.
func (w *work) addReviewFacts(facts *rulebook.Facts) {
	head, landing := w.pulling.head, w.pulling.landing
	if head == nil {
		return
	}
	if facts.Strays = head.Strays; landing == nil {
		return
	}
	facts.Strays, facts.MergedOther = facts.Strays || landing.Strays, landing.Tree != w.tree
	// Nothing ties a host's users to those of Kubernetes. One name or address is taken for one person.
	by := w.pulling.pull.EndedBy
	if slices.ContainsFunc(append(slices.Clone(facts.Authors), facts.ProposedBy), func(name string) bool {
		return name != "" && (strings.EqualFold(name, by.Login) || strings.EqualFold(name, by.Email))
	}) {
		facts.Authors = append(facts.Authors, w.hostUser().Name)
	}
}

// addReview adds the pull request's part to a change.
func (w *work) addReview(change *store.Change, who rulebook.Actor) {
	if change.Level = w.pulling.level; change.Level && !w.req.Current.OnBranch {
		change.Replaces = &w.replaces
	}
	switch {
	case w.req.Current != nil && w.req.Current.OnBranch:
		proposer := w.req.Approval.ProposedBy
		change.Approval = store.Approval{Author: identity(proposer), ProposedBy: proposer}
	case w.pulling.landing != nil && w.publishes(change.To):
		change.Merged = w.pulling.pull.MergeCommit
		change.Approval.MergedBy, change.Approval.PullRequest = w.hostUser().Name, w.pulling.pull.URL
		if who.OnHost {
			change.Approval.ApprovedBy = ""
		}
	}
}

// followRemoval deals with a removal that the host has merged.
func (w *work) followRemoval(ctx context.Context) error {
	if err := w.readLanding(ctx); err != nil {
		return err
	}
	err := w.finishRemoval(ctx)
	if AsRefusal(err) != nil {
		return nil
	}
	return cmp.Or(err, fmt.Errorf("%w: %s has left the branch", store.ErrConflict, w.req.Package))
}

// finishRemoval takes the proposal back if the package is still there, as it is when someone has added it again.
func (w *work) finishRemoval(ctx context.Context) error {
	still, err := w.repo.Find(ctx, w.req.Key)
	if err != nil || still == nil {
		return cmp.Or(err, w.repo.writer.DropMarks(ctx))
	}
	w.req.Current = still
	return cmp.Or(w.withdraw(ctx), error(refuse(rulebook.ContentChanged,
		"pull request %s was merged, and %s is still on the branch", w.pulling.pull.URL, w.req.Package)))
}
