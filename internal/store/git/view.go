// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/store"
)

// view is a branch and a directory, through which a snapshot's refs read as revisions.
type view struct {
	place
	createBranch  bool
	branchSeen    bool
	byPullRequest bool
	author        store.Identity
	committer     store.Identity
	linear        bool
	pushLimit     store.PushLimit
	// sign is set for the time of one write, if the repository has a key.
	sign store.Signer
	// source is the remote, for the history of the branch.
	source *remote
}

func newView(config store.Config) (view, error) {
	v := view{
		place: place{config.Branch, strings.Trim(config.Directory, "/")}, author: config.Author,
		createBranch: config.CreateBranch, branchSeen: config.BranchSeen, byPullRequest: config.ByPullRequest,
		committer: defaultCommitter, linear: config.LinearHistory, pushLimit: config.PushLimit,
	}
	if config.Committer.Email != "" {
		v.committer = config.Committer
	}
	if err := checkName("branch", v.branch); err != nil {
		return view{}, err
	}
	for _, prefix := range prefixes {
		if strings.HasPrefix(v.branchRef()+"/", prefix) {
			return view{}, invalid("the branch %q has a name that is kept for package revisions", v.branch)
		}
	}
	if v.directory == "" {
		return v, nil
	}
	return v, checkName("directory", v.directory)
}

// revision is a store.Revision with the refs behind it.
type revision struct {
	store.Revision
	// ref is nil for the branch's own revision.
	ref *packageRef
	// leftovers are the branches that a transition did not get to remove.
	leftovers []refName
	// kept is nil unless the revision was proposed for a pull request. It is ref if the proposal's branch has gone.
	kept *packageRef
}

// markOf names the branch that proposes a published revision for deletion.
func (v view) markOf(rev store.Revision) refName {
	suffix := rev.Workspace
	if rev.Number != store.Unnumbered {
		suffix = tagSuffix(rev.Number)
	}
	return refName{store.DeletionProposed, v.dir(rev.Package), suffix}
}

// revisions returns those of one package. It leaves the publication of the branch's own revision empty.
func (v view) revisions(s *snapshot, pkg string) ([]revision, error) {
	onBranch, err := v.branchTree(s, pkg)
	if err != nil {
		return nil, err
	}
	revs, _ := v.resolve(s, pkg, onBranch)
	return revs, nil
}

// find returns the revision of a key, or nil.
func (v view) find(s *snapshot, key store.Key) (*revision, error) {
	revs, err := v.revisions(s, key.Package)
	if i := slices.IndexFunc(revs, func(r revision) bool { return r.Key == key }); i >= 0 {
		return &revs[i], nil
	}
	return nil, err
}

func (v view) list(s *snapshot) (store.Listing, error) {
	packages, err := v.changedOnBranch(newSnapshot(s.disk), s)
	if err != nil {
		return store.Listing{}, err
	}
	for dir := range s.packages {
		if pkg, inside := v.packageAt(dir); inside && packages[pkg].after.IsZero() {
			packages[pkg] = treeChange{}
		}
	}
	var listing store.Listing
	for _, pkg := range slices.Sorted(maps.Keys(packages)) {
		revs, skipped := v.resolve(s, pkg, packages[pkg].after)
		listing.Revisions = append(listing.Revisions, exported(revs)...)
		listing.Skipped = append(listing.Skipped, skipped...)
	}
	return listing, nil
}

func exported(revs []revision) []store.Revision {
	out := make([]store.Revision, len(revs))
	for i, rev := range revs {
		out[i] = rev.Revision
	}
	return out
}

// resolve gives each workspace of a package to its strongest ref. onBranch is the package's tree on the branch.
func (v view) resolve(s *snapshot, pkg string, onBranch hash) (revs []revision, skipped []store.Skipped) {
	taken := map[string]int{}
	for _, ref := range slices.SortedFunc(slices.Values(s.packages[v.dir(pkg)]), byStrength) {
		if ref.state == store.Published && ref.tree.IsZero() && ref.problem == "" {
			// The tag belongs to something else in the repository.
			continue
		}
		if !v.owns(s, ref) {
			// It was made for another branch, under that Repository's policy.
			continue
		}
		ref = v.asPublished(ref)
		reason := v.objection(pkg, ref)
		i, contested := taken[ref.workspace]
		switch {
		case ref.state == kept && contested:
			revs[i].keep(ref)
			continue
		case ref.state == kept:
			if reason == "" && v.byPullRequest {
				revs = append(revs, ref.keptRevision(pkg))
			}
			continue
		case reason != "":
		case !contested:
			taken[ref.workspace] = len(revs)
			revs = append(revs, ref.revision(pkg))
		case ref.isLeftOverFrom(revs[i].ref):
			revs[i].Unfinished, revs[i].leftovers = true, append(revs[i].leftovers, ref.refName)
		default:
			reason = fmt.Sprintf("%s already has the workspace %q", revs[i].Ref, ref.workspace)
		}
		if reason != "" {
			skipped = append(skipped, store.Skipped{Ref: short(ref.String()), Reason: reason})
		}
	}
	if !onBranch.IsZero() {
		revs = append(revs, revision{Revision: store.Revision{
			Key: store.Key{Package: pkg, Workspace: v.branch}, State: store.Published, Number: store.Unnumbered,
			OnBranch: true, Ref: v.branch, Commit: s.refs[v.branchRef()].String(), Tree: onBranch.String(),
		}})
	}
	for i, rev := range revs {
		if rev.State == store.Published && !s.refs[v.markOf(rev.Revision).String()].IsZero() {
			revs[i].State = store.DeletionProposed
		}
	}
	return revs, skipped
}

// objection says why a ref cannot give a revision, whatever other refs there are.
func (v view) objection(pkg string, ref *packageRef) string {
	switch {
	case ref.problem != "":
		return ref.problem
	case pkg == "":
		return "its name has no package"
	case ref.tree.IsZero():
		return fmt.Sprintf("its commit has no %s", join(ref.dir, kptfile))
	case ref.workspace == v.branch:
		return fmt.Sprintf("its workspace %q is the name of the repository's branch", ref.workspace)
	}
	return ""
}

var strength = []store.State{store.Published, store.Proposed, store.Draft, kept}

// byStrength puts the lowest number first among tags, so that a later tag cannot displace a revision.
func byStrength(a, b *packageRef) int {
	return cmp.Or(
		cmp.Compare(slices.Index(strength, a.state), slices.Index(strength, b.state)),
		// As an unsigned number, Unnumbered comes last.
		cmp.Compare(uint(a.number), uint(b.number)),
		cmp.Compare(a.suffix, b.suffix),
	)
}

func (r *packageRef) isLeftOverFrom(winner *packageRef) bool {
	return r.state != store.Published &&
		(r.commit == winner.commit || r.commit == winner.source || r.source == winner.commit)
}

func (r *packageRef) revision(pkg string) revision {
	return revision{ref: r, Revision: store.Revision{
		Key:         store.Key{Package: pkg, Workspace: r.workspace},
		State:       r.state,
		Number:      r.number,
		Ref:         short(r.String()),
		Commit:      r.commit.String(),
		Tree:        r.tree.String(),
		Rendered:    r.rendered,
		MovedFrom:   treeID(r.movedFrom),
		PublishedBy: r.publication.by,
		PublishedAt: r.publication.at,
		Message:     r.publication.message,
	}}
}

// same is the comparison behind every compare-and-swap.
func same(a, b store.Revision) bool {
	if a.OnBranch || b.OnBranch {
		return a.OnBranch == b.OnBranch && a.State == b.State && a.Tree == b.Tree
	}
	return a.State == b.State && a.Commit == b.Commit
}

// changedKeys returns the revisions that differ between two snapshots, given the refs that do.
func (v view) changedKeys(before, after *snapshot, refs []string) []store.Key {
	packages, err := v.changedOnBranch(before, after)
	if err != nil && !after.disk.Damaged() {
		packages = v.perhapsChanged(before, after)
	}
	for _, name := range refs {
		parsed, ok := parseRefName(name)
		pkg, inside := v.packageAt(parsed.dir)
		if _, known := packages[pkg]; ok && inside && !known {
			// A package whose tree is unreadable has no revision on the branch to report.
			tree, _ := v.branchTree(after, pkg)
			packages[pkg] = treeChange{tree, tree}
		}
	}
	keys := make([]store.Key, 0, len(packages))
	for _, pkg := range slices.Sorted(maps.Keys(packages)) {
		old, _ := v.resolve(before, pkg, packages[pkg].before)
		current, _ := v.resolve(after, pkg, packages[pkg].after)
		keys = append(keys, differing(old, current)...)
		keys = append(keys, v.newlyApproved(before, after, pkg, current)...)
	}
	return keys
}

// perhapsChanged stands in for changedOnBranch when the old trees are lost. Any package on the branch
// may be new, and any other that has a ref may have left it.
func (v view) perhapsChanged(before, after *snapshot) map[string]treeChange {
	packages, _ := v.changedOnBranch(newSnapshot(after.disk), after)
	unknownTree := before.refs[v.branchRef()]
	for dir := range before.packages {
		if pkg, inside := v.packageAt(dir); inside && pkg != "" && packages[pkg].after.IsZero() {
			packages[pkg] = treeChange{before: unknownTree}
		}
	}
	return packages
}

func differing(before, after []revision) (keys []store.Key) {
	old, gone := map[store.Key]store.Revision{}, map[store.Key]bool{}
	for _, rev := range before {
		old[rev.Key], gone[rev.Key] = rev.Revision, rev.gone()
	}
	for _, rev := range after {
		if was := old[rev.Key]; !same(was, rev.Revision) || was.Ref != rev.Ref || was.Unfinished != rev.Unfinished ||
			gone[rev.Key] != rev.gone() {
			keys = append(keys, rev.Key)
		}
		delete(old, rev.Key)
	}
	for _, rev := range before {
		if _, left := old[rev.Key]; left {
			keys = append(keys, rev.Key)
		}
	}
	return keys
}
