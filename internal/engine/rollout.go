// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
)

// CheckApproval returns why the request's approval would not publish its revision as that is now, or nil. It writes
// nothing, and takes the render and the validators to have passed.
func (e *Engine) CheckApproval(ctx context.Context, repo Repository, req Request) (*Refusal, error) {
	_, refusal, err := e.newWork(repo, req).judge(ctx, req.Approval.By, store.Published)
	return refusal, err
}

// rolloutFacts needs the trail.
func (w *work) rolloutFacts(ctx context.Context) (rulebook.RolloutFacts, error) {
	facts := rulebook.RolloutFacts{Editors: w.trail.Editors}
	if len(w.trail.Authors) == 0 {
		facts.Editors = []string{"someone"}
	}
	for _, found := range w.trail.Findings {
		if found.AcceptedBy != "" && !found.Inherited {
			facts.Accepted++
		}
	}
	policy := w.policy()
	if !policy.NeedsApprover() || len(facts.Editors) > 0 {
		return facts, nil
	}
	upstream, err := w.published(ctx, "upstream", w.req.Approval.Upstream)
	if facts.Blueprint = upstream.repo.ID.Name; err == nil && slices.Contains(policy.AutomaticFrom, facts.Blueprint) {
		if w.move == nil {
			w.move, err = w.upstreamsMove(ctx, upstream)
		}
		if err == nil && w.move.tree != w.tree {
			facts.Beyond = cmp.Or(w.move.missing, "the draft has other changes too, such as one to the set's template")
		}
	}
	if refusal := AsRefusal(err); refusal != nil {
		facts.Beyond, err = refusal.Error(), nil
	}
	return facts, err
}

// move is the tree that the upstream's move alone gives a package, or why there is none.
type move struct{ tree, missing string }

// upstreamsMove upgrades the last approved revision once more, in memory. So it does not matter how the draft came
// about, or what its commits say of that.
func (w *work) upstreamsMove(ctx context.Context, upstream origin) (*move, error) {
	approved, err := w.repo.lastApproved(ctx, w.req.Package)
	if err != nil || approved == nil {
		return &move{missing: "the package has no approved revision yet"}, err
	}
	description, err := w.repo.Describe(ctx, *approved)
	if err != nil {
		return nil, err
	}
	was, now := description.Upstream, upstream.lock
	if was == nil || was.Repo != now.Repo || was.Directory != now.Directory || upstream.rev.OnBranch {
		return &move{missing: "the upstream is no published revision of the package that " + approved.Ref +
			" follows"}, nil
	}
	again := w.engine.newWork(w.repo, Request{
		Key: w.req.Key, Creator: w.repo.Operator, To: store.Draft, Render: RenderIfNew,
		Source:  &Source{Upgrade: &Upgrade{New: w.req.Approval.Upstream, Current: approvedName}},
		Origins: withApproved{w.req.Origins, w.repo, *approved},
	})
	if err := again.whileWanted(ctx, again.start, again.render); err != nil {
		return nil, err
	}
	if again.newMerges().Total > 0 {
		// Whoever chose the conflictPolicy would decide what is published.
		return &move{missing: "the upgrade meets the site's own edits"}, nil
	}
	return &move{tree: again.tree}, nil
}

// lastApproved returns the package's newest tag, or nil if it has none, or that tag was moved with git.
func (r Repository) lastApproved(ctx context.Context, pkg string) (*store.Revision, error) {
	revisions, err := r.Revisions(ctx, pkg)
	var last *store.Revision
	for i := range revisions {
		if rev := &revisions[i]; rev.Number > 0 && (last == nil || rev.Number > last.Number) {
			last = rev
		}
	}
	if last != nil && last.MovedFrom != "" {
		return nil, err
	}
	return last, err
}

// approvedName is no object's name.
const approvedName = "the last approved revision"

type withApproved struct {
	Origins
	repo     Repository
	approved store.Revision
}

func (o withApproved) Revision(ctx context.Context, name string) (Repository, store.Revision, error) {
	if name == approvedName {
		return o.repo, o.approved, nil
	}
	return o.Origins.Revision(ctx, name)
}
