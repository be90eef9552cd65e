// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"slices"

	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

// From a server that has filters we take every commit of the wanted refs, since numbers, approvers and merge bases
// follow from the history, and only those trees and files that belong to packages.

const (
	// A repository with no more commits than shortHistory, and commitsPerRef for each ref, holds little but packages.
	// One pack of it all is then quicker than asking for the parts.
	shortHistory  = 100
	commitsPerRef = 10
	// maxWants keeps a request well within what hosts take.
	maxWants = 20_000
)

var filters = map[objects.Reach]wire.Filter{
	objects.Alone: wire.NoTrees, objects.WithTrees: wire.NoFiles, objects.WithEverything: wire.NoFilter,
}

// fetchStep gets the objects that lie between one snapshot and the next.
type fetchStep struct {
	*remote
	from, next *snapshot
	// refs are the server's, and names those of them that are wanted and have changed.
	refs      map[string]hash
	names     []string
	mayFilter bool
}

// fetchRefs gets all that is needed to index the refs.
func (f fetchStep) fetchRefs(listing *wire.Session, haves []hash) error {
	disk := f.from.disk
	request := wire.FetchRequest{Want: f.from.lacks(f.refs, f.names), Have: haves}
	switch {
	case disk.Len() == 0 && len(request.Want) > 0 && f.mayFilter && listing.Filters():
		if err := f.fetchFirst(listing, request.Want); err != nil {
			return err
		}
		return f.fetchTrees()
	case disk.Partial() && f.next.scope.widerThan(f.from.scope):
		request.Filter = wire.NoTrees
	case disk.Partial():
		// New trees are few, and having them saves a request for each level.
		request.Filter = wire.NoFiles
	}
	if err := f.cache.download(f.ctx, f.cache.fetches, listing, request, disk); err != nil {
		return err
	}
	return f.fetchTrees()
}

// fetchFirst looks at the commits, and then either makes the store partial, or gets the rest.
func (f fetchStep) fetchFirst(listing *wire.Session, tips []hash) error {
	disk, request := f.from.disk, wire.FetchRequest{Want: tips, Filter: wire.NoTrees}
	if err := f.cache.download(f.ctx, f.cache.fetches, listing, request, disk); err != nil {
		return err
	}
	source := f.sourceFor(disk)
	atRoot := !slices.ContainsFunc(f.next.scope.places, func(p place) bool { return p.directory != "" })
	if atRoot && disk.Len() <= shortHistory+commitsPerRef*len(tips) {
		return source(tips, objects.WithEverything)
	}
	disk.SetSource(source)
	return nil
}

func (r *remote) sourceFor(disk *objects.Store) objects.Source {
	fetch := func(want []hash, reach objects.Reach) error {
		session, err := r.client.OpenForObjects(r.ctx, r.login())
		if err != nil {
			return err
		}
		defer session.Close()
		request := wire.FetchRequest{Want: want, Filter: filters[reach]}
		return r.cache.download(r.ctx, r.cache.fetches, session, request, disk)
	}
	return func(want []hash, reach objects.Reach) error {
		for part := range slices.Chunk(want, maxWants) {
			if err := fetch(part, reach); err != nil {
				return err
			}
		}
		return nil
	}
}

// fetchTrees gets the directories of the branches, and the way to each changed ref's package.
func (f fetchStep) fetchTrees() error {
	disk := f.from.disk
	if !disk.Partial() {
		return nil
	}
	err := objects.Gather(disk, f.next.scope.places, func(r objects.Reader, p place) error {
		_, err := p.top(r, f.refs)
		return err
	})
	if err != nil {
		return err
	}
	var tops []hash
	for _, p := range f.next.scope.places {
		// A branch that cannot be read is reported by its listing.
		if tree, _ := p.top(disk, f.refs); !disk.Has(tree) || !f.from.scope.covers(p) {
			tops = append(tops, tree)
		}
	}
	if err := disk.Fetch(objects.WithTrees, tops...); err != nil {
		return err
	}
	return objects.Gather(disk, f.names, func(r objects.Reader, name string) error {
		parsed, ofPackage := parseRefName(name)
		commit, err := objects.Peel(r, f.refs[name])
		if commit != nil && err == nil && ofPackage {
			_, err = packageTree(r, commit.TreeHash, parsed.dir)
		}
		return err
	})
}

// fetchFiles gets the content of the changed revisions, so that reading one needs no network.
func (f fetchStep) fetchFiles() error {
	if !f.next.disk.Partial() {
		return nil
	}
	var trees []hash
	changed := map[string]bool{}
	for _, name := range f.names {
		parsed, _ := parseRefName(name)
		changed[parsed.dir] = true
	}
	for dir := range changed {
		for _, ref := range f.next.packages[dir] {
			if f.from.refs[ref.String()] != f.refs[ref.String()] || f.next.scope.widerThan(f.from.scope) {
				trees = append(trees, ref.tree)
			}
		}
	}
	for _, p := range f.next.scope.places {
		before := f.from
		if !before.scope.covers(p) {
			before = newSnapshot(f.next.disk)
		}
		packages, err := view{place: p}.changedOnBranch(before, f.next)
		if isDamage(err) {
			return err
		}
		for _, change := range packages {
			trees = append(trees, change.after)
		}
	}
	return f.next.disk.Complete(trees...)
}

// gatherPackage saves the requests of reading one directory at each of several commits.
func gatherPackage(disk *objects.Store, dir string, commits ...hash) error {
	return objects.Gather(disk, commits, func(r objects.Reader, commit hash) error {
		_, err := treeAt(r, commit, dir)
		return err
	})
}

// fetchOthers gets the commits of refs outside the scope, for the few questions that are about them.
func (r *repository) fetchOthers(ctx context.Context, s *snapshot, chosen func(name string) bool) error {
	if r.paused != nil || len(s.lacksOthers(s.refs, chosen)) == 0 {
		return nil
	}
	session, err := r.remote.client.Open(ctx, wire.UploadPack, r.remote.login())
	if err == nil {
		defer session.Close()
		request := wire.FetchRequest{Want: s.lacksOthers(session.Refs, chosen), Have: s.haves(nil)}
		if s.disk.Partial() {
			request.Filter = wire.NoTrees
		}
		err = r.remote.cache.download(ctx, r.remote.cache.fetches, session, request, s.disk)
	}
	return remoteError("fetch", r.remote.key.url, err)
}

// hasCommit looks on the branch as it is by now, and then on the refs outside the scope.
func (r *repository) hasCommit(ctx context.Context, commit hash) (*snapshot, bool, error) {
	s := r.remote.current.Load()
	all := func(string) bool { return true }
	if commit.IsZero() || s.disk.Has(commit) || r.paused != nil || len(s.lacksOthers(s.refs, all)) == 0 {
		return s, s.disk.Has(commit), nil
	}
	if err := r.Refresh(ctx); err != nil {
		return s, false, err
	}
	var err error
	if s = r.remote.current.Load(); !s.disk.Has(commit) {
		err = r.fetchOthers(ctx, s, all)
	}
	return s, s.disk.Has(commit), err
}
