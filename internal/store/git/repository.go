// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

// repository implements store.Repository.
type repository struct {
	view
	remote    *remote
	signer    func(context.Context) (store.Signer, error)
	deleteTag func(ctx context.Context, name string) error
	// These are as in store.Config.
	paused       error
	writeRefused func(context.Context)
}

func newRepository(v view, r *remote, config store.Config) *repository {
	v.source = r
	return &repository{
		view: v, remote: r, signer: config.Signer, deleteTag: config.DeleteTag, paused: config.Paused,
		writeRefused: config.WriteRefused,
	}
}

// submit has a change planned and pushed. Without its key, the repository writes nothing.
func (r *repository) submit(ctx context.Context, size int64, plan func(*planner) error) (_ store.Revision, err error) {
	if r.paused != nil {
		return store.Revision{}, r.paused
	}
	defer func() {
		if r.writeRefused != nil && (errors.Is(err, store.ErrAuth) || wire.TurnedAway(err)) {
			r.writeRefused(ctx)
		}
	}()
	v := r.view
	if r.signer != nil {
		if v.sign, err = r.signer(ctx); err != nil {
			return store.Revision{}, err
		}
	}
	return r.remote.submit(ctx, v, size, plan)
}

// read runs a query on the snapshot. If the cache turns out to be damaged, it has it rebuilt and asks again.
func read[T any](ctx context.Context, r *repository, query func(*snapshot) (T, error)) (T, error) {
	var none T
	s, err := r.remote.snapshot(ctx, r.place)
	if err != nil {
		return none, err
	}
	result, err := intact(s, query)
	if lost := errors.Is(err, store.ErrNotFound) && s.disk.Damaged(); !lost && !isDamage(err) {
		return result, err
	}
	if r.remote.current.Load().disk == s.disk {
		if err := r.remote.refresh(ctx); err != nil {
			return none, err
		}
	}
	return intact(r.remote.current.Load(), query)
}

// intact fails a query during which a read failed, since some take an unreadable object for an absent one.
func intact[T any](s *snapshot, query func(*snapshot) (T, error)) (T, error) {
	failures := s.disk.Failures()
	result, err := query(s)
	if !isDamage(err) && s.disk.Failures() != failures {
		var none T
		return none, objects.ErrDamaged
	}
	return result, err
}

func isDamage(err error) bool {
	return errors.Is(err, objects.ErrDamaged)
}

func (r *repository) Refresh(ctx context.Context) error {
	if r.paused != nil {
		return r.paused
	}
	return r.remote.refresh(ctx)
}

func (r *repository) CheckWrite(ctx context.Context) error {
	session, err := r.remote.client.Open(ctx, wire.ReceivePack, r.remote.login())
	if err == nil {
		err = session.Probe()
		session.Close()
	}
	return remoteError("push to", r.remote.key.url, err)
}

func (r *repository) Includes(ctx context.Context, tip, commit string) (bool, error) {
	wanted := plumbing.NewHash(commit)
	return read(ctx, r, func(s *snapshot) (found bool, err error) {
		err = r.remote.withLog(r.branchRef(), func(log *branchLog) error {
			commits, err := log.beyond(s.disk, plumbing.NewHash(tip))
			found = log.commits[wanted] ||
				slices.ContainsFunc(commits, func(c *object.Commit) bool { return c.Hash == wanted })
			return err
		})
		return found, err
	})
}

func (r *repository) EnsureBranch(ctx context.Context) (string, error) {
	s, err := r.remote.snapshot(ctx, r.place)
	if err != nil {
		return "", err
	}
	if r.lostBranch(s) {
		// The snapshot may be older than the branch.
		if err := r.Refresh(ctx); err != nil {
			return "", err
		}
		if s = r.remote.current.Load(); r.lostBranch(s) {
			return "", lostBranchError(r.branch)
		}
	}
	if s.refs[r.branchRef()].IsZero() && r.createBranch {
		if _, err := r.submit(ctx, 0, (*planner).ensureBranch); err != nil {
			return "", err
		}
		s = r.remote.current.Load()
	}
	if head := s.refs[r.branchRef()]; !head.IsZero() {
		return head.String(), nil
	}
	return "", noBranchError(r.branch)
}

func (r *repository) List(ctx context.Context) (store.Listing, error) {
	return read(ctx, r, func(s *snapshot) (store.Listing, error) {
		listing, err := r.list(s)
		if err != nil {
			return store.Listing{}, err
		}
		return listing, r.addPublications(listing.Revisions)
	})
}

// manyRefs is where working a package's revisions out for each of them would begin to show.
const manyRefs = 16

type historyKey struct {
	place
	byPullRequest bool
	pkg           string
}

func (r *repository) Revisions(ctx context.Context, pkg string) ([]store.Revision, error) {
	return read(ctx, r, func(s *snapshot) ([]store.Revision, error) {
		key := historyKey{r.place, r.byPullRequest, pkg}
		if known, ok := s.histories.Load(key); ok {
			return known.([]store.Revision), nil
		}
		found, err := r.revisions(s, pkg)
		if err != nil {
			return nil, err
		}
		revs := exported(found)
		if err = r.addPublications(revs); err == nil && len(revs) > manyRefs && !s.disk.Damaged() {
			s.histories.Store(key, revs)
		}
		return revs, err
	})
}

// addPublications completes the branch's own revisions from its history.
func (r *repository) addPublications(revs []store.Revision) error {
	if !slices.ContainsFunc(revs, func(rev store.Revision) bool { return rev.OnBranch }) {
		return nil
	}
	return r.remote.withLog(r.branchRef(), func(log *branchLog) error {
		for i, rev := range revs {
			if rev.OnBranch {
				p := r.publicationOnBranch(rev, log.latest[r.dir(rev.Package)])
				revs[i].PublishedBy, revs[i].PublishedAt = p.by, p.at
			}
		}
		return nil
	})
}

func (r *repository) OnBranch(ctx context.Context, pkg string) (store.BranchPackage, error) {
	return read(ctx, r, func(s *snapshot) (store.BranchPackage, error) {
		tree, err := r.replacedTree(s, pkg)
		if err != nil {
			return store.BranchPackage{}, err
		}
		var last logged
		err = r.remote.withLog(r.branchRef(), func(log *branchLog) error {
			last = log.latest[r.dir(pkg)]
			return nil
		})
		found := store.BranchPackage{Tree: treeID(tree)}
		if err != nil || last.number <= 0 {
			return found, err
		}
		// The log may be ahead of this snapshot, and of its objects.
		published, err := treeAt(r.remote.current.Load().disk, last.commit, r.dir(pkg))
		found.PublishedNumber, found.PublishedTree = last.number, treeID(published)
		return found, err
	})
}

func (r *repository) History(ctx context.Context, rev store.Revision) ([]store.LogEntry, error) {
	return read(ctx, r, func(s *snapshot) (entries []store.LogEntry, err error) {
		tip := plumbing.NewHash(rev.Commit)
		if !s.disk.Has(tip) {
			return nil, fmt.Errorf("commit %s: %w", rev.Commit, store.ErrNotFound)
		}
		err = r.remote.withLog(r.branchRef(), func(log *branchLog) error {
			commits, err := log.beyond(s.disk, tip)
			if err == nil && len(commits) == 0 && !rev.State.IsPublished() {
				commits, err = sinceOurs(s.disk, tip, refName{dir: r.dir(rev.Package), suffix: rev.Workspace})
			}
			if err == nil {
				err = gatherPackage(s.disk, r.dir(rev.Package), withParents(commits)...)
			}
			entries = make([]store.LogEntry, len(commits))
			for i := 0; i < len(commits) && err == nil; i++ {
				entries[i], err = log.entry(s.disk, commits[i], r.dir(rev.Package), rev.Workspace)
			}
			return err
		})
		return entries, err
	})
}

func (r *repository) TreeID(files content.Files) (string, error) {
	c, err := objects.NewContent(files, r.remote.cache.limits)
	if err != nil {
		return "", invalid("%w", err)
	}
	return c.Root.String(), nil
}

func (r *repository) Apply(ctx context.Context, change store.Change) (store.Revision, error) {
	prepared, err := prepare(change, r.remote.cache.limits)
	if err != nil {
		return store.Revision{}, err
	}
	rev, err := r.submit(ctx, prepared.size, func(p *planner) error { return p.apply(prepared) })
	if err != nil || !rev.OnBranch {
		return rev, err
	}
	return read(ctx, r, func(*snapshot) (store.Revision, error) {
		revs := []store.Revision{rev}
		err := r.addPublications(revs)
		return revs[0], err
	})
}
