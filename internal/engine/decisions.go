// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/internal/store"
)

var decisionSubjects = map[store.Action]string{store.ActionProposed: "Propose ", store.ActionRejected: "Reject "}

// recordDecisions gives Git the proposals and rejections that it lacks. They go with the next commit, since upstream's
// format moves a branch and adds none. One gets a commit of its own only if more than the log depends on it.
func (w *work) recordDecisions(ctx context.Context, to store.State) error {
	if len(w.req.Decisions) == 0 {
		return nil
	}
	if err := w.readTrail(ctx); err != nil {
		return err
	}
	policy := w.repo.Policy
	w.decisions = store.Unrecorded(w.req.Decisions, w.trail.decisions, to)
	matters := func(decision store.Event) bool {
		return decision.Message != "" || policy.ByPullRequest ||
			(policy.ForbidSelfApproval && decision.Action == store.ActionProposed)
	}
	writesAnyway := len(w.commits) > 0 || (to.IsPublished() && (!policy.ByPullRequest || w.from == store.Proposed))
	if writesAnyway || !slices.ContainsFunc(w.decisions, matters) {
		return nil
	}
	return w.commitDecision(ctx)
}

// recordClosing makes a rejection of a pull request that was closed, or whose branch was deleted.
func (w *work) recordClosing(ctx context.Context) error {
	rejection := store.Event{
		Action: store.ActionRejected, At: time.Now().UTC(), Message: "The proposal's branch was deleted",
	}
	if pull := w.pulling.pull; pull != nil {
		if rejection.Message = "Closed " + pull.URL; pull.EndedBy.Login != "" {
			rejection.User = w.hostUser().Name
		}
	}
	if w.decisions = append(w.decisions, rejection); len(w.commits) > 0 {
		return nil
	}
	return w.commitDecision(ctx)
}

// commitDecision names the last to decide as the commit's author, and not as one of the revision's.
func (w *work) commitDecision(ctx context.Context) error {
	last := w.decisions[len(w.decisions)-1]
	err := w.annotate(ctx, decisionSubjects[last.Action]+w.req.Package, "")
	if err == nil {
		w.commits[len(w.commits)-1].Author = identity(last.User)
	}
	return err
}

// sealDecisions hands them to the commits that are about to be pushed.
func (w *work) sealDecisions() {
	earlier, proposal := store.CutProposal(w.decisions)
	first, last := &w.commits[0].Note, &w.commits[len(w.commits)-1].Note
	first.Decisions = append(first.Decisions, earlier...)
	last.Decisions = append(last.Decisions, proposal...)
	w.trail.decisions, w.decisions = append(w.trail.decisions, w.decisions...), nil
}

// lastOf returns the latest event with an action, or the zero value.
func lastOf(events []store.Event, action store.Action) store.Event {
	for _, event := range slices.Backward(events) {
		if event.Action == action {
			return event
		}
	}
	return store.Event{}
}

// explain adds to an approval why it was given, and what it changes.
func (w *work) explain(ctx context.Context, approval *store.Approval) error {
	approval.Decisions = w.decisions
	if given := lastOf(w.req.Decisions, store.ActionPublished); given.User == approval.ApprovedBy {
		approval.Message = given.Message
	}
	before, after, err := w.publication(ctx)
	// A merge has put the content on the branch already.
	if err != nil || w.pulling.landing != nil {
		return err
	}
	_, done, err := parsing(ctx, before, after)
	if err != nil {
		return err
	}
	defer done()
	approval.Summary = review.Headline(before, after)
	return nil
}

// publication returns what the branch has of the package, and what would replace that.
func (w *work) publication(ctx context.Context) (before, after content.Files, err error) {
	if before, err = w.repo.baseFiles(ctx, w.req.Package, w.replaces); AsRefusal(err) != nil {
		// What can never be read may still be replaced.
		err = nil
	}
	after, afterErr := w.files(ctx)
	return before, after, cmp.Or(err, afterErr)
}

// Entry is an event of one revision of a package.
type Entry struct {
	Workspace string
	store.Event
}

// Story returns what was done to a revision, oldest first, with the decisions that only the cluster knows so far.
// That of the branch's own revision is the stories of the package's tags.
func (r Repository) Story(ctx context.Context, rev store.Revision, known []store.Event) (entries []Entry, err error) {
	revisions := []store.Revision{rev}
	if rev.OnBranch {
		if revisions, err = r.Revisions(ctx, rev.Package); err != nil {
			return nil, err
		}
		revisions = slices.DeleteFunc(slices.Clone(revisions), func(other store.Revision) bool {
			return other.OnBranch || !other.State.IsPublished()
		})
		slices.SortFunc(revisions, func(a, b store.Revision) int {
			return cmp.Or(a.PublishedAt.Compare(b.PublishedAt), a.Number-b.Number)
		})
	}
	for _, one := range revisions {
		events, err := r.Log(ctx, one)
		if err != nil {
			return nil, err
		}
		if !one.State.IsPublished() {
			events = append(events, store.Unrecorded(known, events, one.State)...)
		}
		for i, event := range events {
			// A draft that goes on after its merge records its decisions again.
			if event.Action == store.ActionEdited || !slices.ContainsFunc(events[:i], event.Same) {
				entries = append(entries, Entry{one.Workspace, event})
			}
		}
	}
	return entries, nil
}
