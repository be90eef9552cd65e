// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"context"
	"slices"
	"time"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/health"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

const (
	// latestCommits are asked about, beside the one that published the revision. An agent reports on the head that it
	// fetched.
	latestCommits = 10
	// overAfter is how long a commit below the head is still asked about, after its last news.
	overAfter = time.Hour
	// grace is how long the host may fail before the verdict is in doubt. That restarts a soak.
	grace = time.Minute
)

// posted is what the Git host last said of a commit. All packages of a Repository share it.
type posted struct {
	statuses []host.Status
	// due is when to ask again.
	asked, changed, due time.Time
	// webhook is the Repository's last, as of asked.
	webhook string
	// failing is when the host began to fail, and err is how.
	failing time.Time
	err     error
}

func hostError(err error) error {
	if err == nil {
		return nil
	}
	return &health.Unreadable{Reason: configv1alpha1.ReasonHostError, Err: err}
}

func (p *pass) fromStatuses(ctx context.Context, prefix string, rev lookup.Published) (health.Verdict, error) {
	if err := p.repo.CheckCommitStatuses(); err != nil {
		return health.Verdict{}, hostError(err)
	}
	commits, err := p.commitsOf(ctx, rev)
	if err != nil {
		return health.Verdict{}, err
	}
	var statuses, latest []host.Status
	for i, commit := range commits {
		known := p.known(commit)
		if known.asked.IsZero() || i == 0 || time.Since(known.changed) < overAfter || known.err != nil {
			known = p.ask(ctx, commit, known)
			if p.again.IsZero() || known.due.Before(p.again) {
				p.again = known.due
			}
		}
		if known.err != nil && (rev.Healthy == nil || time.Since(known.failing) > grace) {
			return health.Verdict{}, hostError(known.err)
		} else if known.asked.IsZero() {
			// The stored verdict stands, and the pass is tried again.
			return health.Verdict{}, known.err
		}
		if statuses = append(statuses, known.statuses...); i < latestCommits {
			latest = statuses
		}
	}
	verdict := health.OfStatuses(prefix, statuses)
	// The commits that are no longer asked about may have a failure, which an earlier success does not end.
	if verdict.Reason == porchv1alpha2.ReasonHealthy && health.OfStatuses(prefix, latest).Unsure {
		verdict.Unsure = true
	}
	return verdict, nil
}

// commitsOf returns those that an agent may report on, newest first. An earlier time at which the branch had the same
// content does not count.
func (p *pass) commitsOf(ctx context.Context, rev lookup.Published) ([]store.Dated, error) {
	commits, err := p.repo.LatestCommits(ctx, p.pkg, rev.Tree, latestCommits)
	// The agent may have fetched a commit that came by git, and that we have not seen.
	if err == nil && len(commits) > 0 && !p.repository.Spec.Suspend {
		if head := p.known(commits[0]); !head.asked.IsZero() && p.isDue(head) && p.repo.Refresh(ctx) == nil {
			commits, err = p.repo.LatestCommits(ctx, p.pkg, rev.Tree, latestCommits)
		}
	}
	if !slices.ContainsFunc(commits, func(other store.Dated) bool { return other.Commit == rev.Commit }) {
		commits = append(commits, rev.Dated)
	}
	return commits, err
}

func (p *pass) known(commit store.Dated) posted {
	if known, ok := p.statuses.Get(commitKey{p.repo.ID, commit.Commit}); ok {
		return known.(posted)
	}
	return posted{changed: commit.At}
}

func (p *pass) webhook() string { return p.repository.Annotations[configv1alpha1.WebhookAtAnnotation] }

func (p *pass) isDue(known posted) bool {
	return !known.due.After(time.Now()) || known.webhook != p.webhook()
}

// ask goes to the host if that is due.
func (p *pass) ask(ctx context.Context, commit store.Dated, known posted) posted {
	if !p.isDue(known) {
		return known
	}
	now := time.Now()
	statuses, err := p.repo.CommitStatuses(ctx, commit.Commit)
	if known.webhook = p.webhook(); err != nil {
		if known.err == nil {
			known.failing = now
		}
		known.due = now.Add(host.Pause(known.failing))
	} else {
		if !known.asked.IsZero() && !slices.EqualFunc(statuses, known.statuses, sameStatus) {
			known.changed = now
		}
		known.statuses, known.asked, known.due = statuses, now, now.Add(host.Pause(known.changed))
	}
	known.err = err
	p.statuses.Add(commitKey{p.repo.ID, commit.Commit}, known)
	return known
}

func sameStatus(a, b host.Status) bool { return a.Name == b.Name && a.Verdict == b.Verdict }
