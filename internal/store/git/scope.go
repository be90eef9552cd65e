// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// place is what a Repository has registered of a remote.
type place struct {
	branch, directory string
}

func (p place) branchRef() string {
	return headsPrefix + p.branch
}

func (p place) dir(pkg string) string {
	return join(p.directory, pkg)
}

// packageAt is the inverse of dir. The place's own directory gives the empty package.
func (p place) packageAt(dir string) (pkg string, inside bool) {
	if dir == p.directory {
		return "", true
	}
	return strings.CutPrefix(dir, p.dir(""))
}

// scope is the places that were ever opened on a remote. Only their refs are fetched; of others, the name is enough.
// It only grows, and by making a new one, since snapshots share it.
type scope struct {
	places []place
	// These find a ref's place among many.
	branchRefs, directories sets.Set[string]
}

func (s scope) covers(p place) bool {
	return slices.Contains(s.places, p)
}

func (s scope) widerThan(earlier scope) bool {
	return len(s.places) > len(earlier.places)
}

func (s scope) with(p place) scope {
	if s.covers(p) {
		return s
	}
	return scope{
		append(slices.Clip(s.places), p),
		s.branchRefs.Clone().Insert(p.branchRef()), s.directories.Clone().Insert(p.directory),
	}
}

// wants holds for the branches, and for the refs of revisions within the directories.
func (s scope) wants(name string) bool {
	parsed, ofPackage := parseRefName(name)
	if !ofPackage {
		return s.branchRefs.Has(name)
	}
	for dir := parsed.dir; !s.directories.Has(dir); dir = dir[:max(strings.LastIndex(dir, "/"), 0)] {
		if dir == "" {
			return false
		}
	}
	return true
}

// lacks returns the targets of some refs that the snapshot has no object for.
func (s *snapshot) lacks(refs map[string]hash, names []string) (targets []hash) {
	for _, name := range names {
		if target := refs[name]; !target.IsZero() && !s.disk.Has(target) {
			targets = append(targets, target)
		}
	}
	return targets
}

// lacksOthers is lacks for chosen refs outside the scope.
func (s *snapshot) lacksOthers(refs map[string]hash, chosen func(name string) bool) []hash {
	return s.lacks(refs, slices.DeleteFunc(slices.Collect(maps.Keys(refs)), func(name string) bool {
		return !chosen(name) || s.scope.wants(name)
	}))
}
