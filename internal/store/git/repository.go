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
func read[T any](ctx context.Context, r *remote, query func(*snapshot) (T, error)) (T, error) {
	var none T
	s, err := r.snapshot(ctx)
	if err != nil {
		return none, err
	}
	result, err := query(s)
	if lost := errors.Is(err, store.ErrNotFound) && s.disk.Damaged(); !lost && !errors.Is(err, objects.ErrDamaged) {
		return result, err
	}
	if r.current.Load().disk == s.disk {
		if err := r.refresh(ctx); err != nil {
			return none, err
		}
	}
	return query(r.current.Load())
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
	return read(ctx, r.remote, func(s *snapshot) (found bool, err error) {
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
	s, err := r.remote.snapshot(ctx)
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
	return read(ctx, r.remote, func(s *snapshot) (store.Listing, error) {
		listing, err := r.list(s)
		if err != nil {
			return store.Listing{}, err
		}
		return listing, r.addPublications(listing.Revisions)
	})
}

func (r *repository) Revisions(ctx context.Context, pkg string) ([]store.Revision, error) {
	return read(ctx, r.remote, func(s *snapshot) ([]store.Revision, error) {
		found, err := r.revisions(s, pkg)
		if err != nil {
			return nil, err
		}
		revs := exported(found)
		return revs, r.addPublications(revs)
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
	return read(ctx, r.remote, func(s *snapshot) (store.BranchPackage, error) {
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

func (r *repository) Files(ctx context.Context, rev store.Revision) (content.Files, error) {
	return read(ctx, r.remote, func(s *snapshot) (content.Files, error) {
		tree, err := r.treeOf(s, rev)
		if err != nil {
			return nil, err
		}
		files, err := objects.ReadFiles(s.disk, tree, r.remote.cache.limits)
		if err != nil {
			return nil, fmt.Errorf("read package %q: %w", rev.Package, err)
		}
		return files, nil
	})
}

// treeOf falls back on the commit, so that a package can be read at a commit that no revision has any more.
func (r *repository) treeOf(s *snapshot, rev store.Revision) (hash, error) {
	if tree := plumbing.NewHash(rev.Tree); s.disk.Has(tree) {
		return tree, nil
	}
	if commit := plumbing.NewHash(rev.Commit); rev.Tree == "" && s.disk.Has(commit) {
		if tree, err := treeAt(s.disk, commit, r.dir(rev.Package)); err != nil || !tree.IsZero() {
			return tree, err
		}
	}
	return hash{}, fmt.Errorf("package %q at commit %s: %w", rev.Package, rev.Commit, store.ErrNotFound)
}

func (r *repository) History(ctx context.Context, rev store.Revision) ([]store.LogEntry, error) {
	return read(ctx, r.remote, func(s *snapshot) (entries []store.LogEntry, err error) {
		tip := plumbing.NewHash(rev.Commit)
		if !s.disk.Has(tip) {
			return nil, fmt.Errorf("commit %s: %w", rev.Commit, store.ErrNotFound)
		}
		err = r.remote.withLog(r.branchRef(), func(log *branchLog) error {
			commits, err := log.beyond(s.disk, tip)
			if err == nil && len(commits) == 0 && !rev.State.IsPublished() {
				commits, err = sinceOurs(s.disk, tip, refName{dir: r.dir(rev.Package), suffix: rev.Workspace})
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
	return read(ctx, r.remote, func(*snapshot) (store.Revision, error) {
		revs := []store.Revision{rev}
		err := r.addPublications(revs)
		return revs[0], err
	})
}
