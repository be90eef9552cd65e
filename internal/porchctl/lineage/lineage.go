// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package lineage works out which revisions come from which.
package lineage

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/revision"
)

// Index holds the revisions of a namespace.
type Index struct {
	// Revisions are in the order that they were given.
	Revisions []*cluster.Revision

	byName    map[string]*cluster.Revision
	byPackage map[string][]*cluster.Revision
	byPlace   map[place][]*cluster.Revision
	moves     moves
}

// place narrows down the packages that a lock may mean.
type place struct{ url, lastSegment string }

func placeOf(lock porchv1alpha2.GitLock) place {
	return place{revision.NormalURL(lock.Repo), path.Base("/" + lock.Directory)}
}

// New indexes revisions.
func New(revisions []*cluster.Revision) *Index {
	x := &Index{
		Revisions: revisions,
		byName:    map[string]*cluster.Revision{},
		byPackage: map[string][]*cluster.Revision{},
		byPlace:   map[place][]*cluster.Revision{},
		moves:     newMoves(revisions),
	}
	for _, rev := range revisions {
		x.byName[rev.DerivedName()], x.byName[rev.Name] = rev, rev
		x.byPackage[rev.PackageKey()] = append(x.byPackage[rev.PackageKey()], rev)
		x.byPlace[placeOf(rev.SelfLock)] = append(x.byPlace[placeOf(rev.SelfLock)], rev)
	}
	return x
}

// Named returns the revision with that name or derived name, or nil.
func (x *Index) Named(name string) *cluster.Revision { return x.byName[name] }

// Package returns all revisions of rev's package.
func (x *Index) Package(rev *cluster.Revision) []*cluster.Revision {
	return slices.Clone(x.byPackage[rev.PackageKey()])
}

// Published returns the revisions of rev's package that have a version, oldest first.
func (x *Index) Published(rev *cluster.Revision) []*cluster.Revision {
	published := slices.DeleteFunc(x.Package(rev), func(r *cluster.Revision) bool { return r.Release() == "" })
	slices.SortStableFunc(published, byAge)
	return published
}

// byAge puts drafts first, then the branch and tags without a version, and then the versions in their order.
func byAge(a, b *cluster.Revision) int {
	return cmp.Or(a.Release().Compare(b.Release()),
		cmp.Compare(max(a.Number, 0), max(b.Number, 0)), cmp.Compare(b.Number, a.Number),
		a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
}

// Latest returns the last of Published, or nil.
func (x *Index) Latest(rev *cluster.Revision) *cluster.Revision {
	if published := x.Published(rev); len(published) > 0 {
		return published[len(published)-1]
	}
	return nil
}

// Origin is the upstream that a package was cloned from, or last upgraded to.
type Origin struct {
	*cluster.Revision
	// Moved says that Revision may not hold what was taken: that was a branch, a draft, or a revision since deleted.
	Moved bool
	// Taken is the version of what was taken, if it had one.
	Taken revision.Version
	// Version spells what was taken.
	Version string
}

// Updates returns the published revisions that are newer than what was taken. After a branch or a draft, all may be.
func (x *Index) Updates(origin Origin) []*cluster.Revision {
	return slices.DeleteFunc(x.Published(origin.Revision), func(r *cluster.Revision) bool {
		return r.Release().Compare(origin.Taken) <= 0
	})
}

// Origin goes by a revision's source, through any copies, and else by its lock.
func (x *Index) Origin(rev *cluster.Revision) (Origin, error) {
	source := rev
	// Names can be used again, so copies can form a ring.
	for range x.Revisions {
		copied := x.Named(source.CopyOf())
		if source.CopyOf() == "" || copied == nil {
			break
		}
		source = copied
	}
	if name := source.Follows(); name != "" {
		upstream := x.Named(name)
		if upstream == nil {
			// Its repository may have been registered again under another name.
			if origin, ok := x.Locked(rev.UpstreamLock); ok && !origin.Moved {
				return origin, nil
			}
			return Origin{}, fmt.Errorf("upstream package revision %s no longer exists", name)
		}
		return x.originAt(upstream, rev.UpstreamLock), nil
	}
	if origin, ok := x.Locked(rev.UpstreamLock); ok {
		return origin, nil
	}
	return Origin{}, fmt.Errorf("upstream source not found for package revision %q", rev.Name)
}

// Locked returns the revision that a Kptfile's upstreamLock points to.
func (x *Index) Locked(lock porchv1alpha2.GitLock) (Origin, bool) {
	if lock.Repo == "" {
		return Origin{}, false
	}
	at := placeOf(lock)
	for _, url := range append([]string{at.url}, x.moves.from(lock)...) {
		if origin, ok := x.lockedAt(place{url, at.lastSegment}, lock); ok {
			return origin, true
		}
	}
	return Origin{}, false
}

func (x *Index) lockedAt(at place, lock porchv1alpha2.GitLock) (Origin, bool) {
	directory := strings.Trim(lock.Directory, "/")
	var sameCommit, samePackage *cluster.Revision
	for _, rev := range x.byPlace[at] {
		// Porch leaves the Repository's directory out of a lock, and kpt has it in.
		if !strings.HasSuffix("/"+directory, "/"+rev.Package) {
			continue
		}
		switch drafted := strings.HasPrefix(lock.Ref, "drafts/") || strings.HasPrefix(lock.Ref, "proposed/"); {
		case drafted && path.Base(lock.Ref) == rev.Workspace:
			return Origin{Revision: rev, Moved: true, Version: fmt.Sprintf("(draft %q)", rev.Workspace)}, true
		case rev.SelfLock.Ref == lock.Ref, rev.SelfLock.Ref == path.Join(directory, lock.Ref):
			return x.originAt(rev, lock), true
		case rev.Release() != "" && rev.SelfLock.Commit == lock.Commit:
			sameCommit = rev
		case rev.Release() != "" && path.Dir(rev.SelfLock.Ref) == path.Dir(lock.Ref):
			samePackage = rev
		}
	}
	if sameCommit != nil {
		return x.originAt(sameCommit, lock), true
	}
	tag := path.Base(lock.Ref)
	origin := Origin{Revision: samePackage, Moved: true, Taken: revision.ParseVersion(tag), Version: tag}
	return origin, samePackage != nil
}

// originAt takes a clone of the branch for a clone of a version, if the commit is the same.
func (x *Index) originAt(upstream *cluster.Revision, lock porchv1alpha2.GitLock) Origin {
	if upstream.Number < 0 && upstream.Release() == "" {
		for _, published := range x.Published(upstream) {
			if published.SelfLock.Commit == lock.Commit {
				upstream = published
			}
		}
	}
	taken := upstream.Release()
	// A tag that is no version may still be where it was.
	moved := taken == "" && (upstream.Number == 0 || upstream.OnBranch() || upstream.SelfLock.Commit != lock.Commit)
	return Origin{Revision: upstream, Moved: moved, Taken: taken, Version: upstream.Version()}
}

// Dependencies returns the names of the revisions that cannot be deleted while rev exists. A copy has none.
func Dependencies(rev *cluster.Revision) []string {
	names := append([]string{rev.Follows()}, rev.SubpackagesFollow...)
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	return slices.Compact(names)
}

// Dependents returns the names of the revisions that keep rev from being deleted.
func (x *Index) Dependents(rev *cluster.Revision) []string {
	var names []string
	for _, other := range x.Revisions {
		dependencies := Dependencies(other)
		if other.Number >= 0 && other.Name != rev.Name && (slices.Contains(dependencies, rev.Name) ||
			slices.Contains(dependencies, rev.DerivedName())) {
			names = append(names, other.Name)
		}
	}
	return names
}
