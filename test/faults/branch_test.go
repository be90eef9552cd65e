// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// checkBranch judges each commit that reached the branch. It needs the tags and the drafts' beginnings.
func (a *audit) checkBranch(updates []update) {
	// arrived has, for each written file, the update that first brought it to the branch.
	arrived := map[string]int{}
	for i, u := range updates {
		if u.ref != "refs/heads/"+a.branch || !u.moves() {
			continue
		}
		for _, c := range a.git.commits(u) {
			for _, pkg := range a.git.changed(c) {
				a.checkChange(c, pkg, arrived)
				for file := range a.git.files(c.id, pkg) {
					if _, known := arrived[file]; !known && strings.HasPrefix(file, writtenPrefix) {
						arrived[file] = i
					}
				}
			}
		}
	}
}

func (a *audit) checkChange(c commit, pkg string, arrived map[string]int) {
	if c.byOutsider {
		return
	}
	if a.git.trees(c.id)[pkg] == "" {
		if a.guarded {
			a.checkRemoval(key{pkg, a.branch}, a.git.trees(c.parent)[pkg],
				cmp.Or(a.git.note(c.id).ApprovedBy, "nobody"))
		}
		return
	}
	tag, _ := a.git.revisionAt("refs/tags/"+pkg+"/v0", c.id)
	if !slices.ContainsFunc(a.tagged[tag.key], func(s stored) bool { return s.commit == c.id }) {
		a.report(onlyApproved, tag.key, "%s changed the branch, and is no publication of this Repository", c.id)
		return
	}
	published, h := a.git.files(c.id, pkg), a.ledger.history(tag.key)
	for _, file := range slices.Sorted(maps.Keys(a.git.files(c.parent, pkg))) {
		if at, written := arrived[file]; written && at > a.began[tag.key] && published[file] == "" &&
			!h.replaced(file) {
			a.report(nothingErased, tag.key, "%s erased %s, which reached the branch after the draft began", c.id, file)
		}
	}
}

// checkApproved holds a tag to the policy. The requests are the ledger's, so no stamp of the product's vouches for it.
func (a *audit) checkApproved(tag stored, approvals history) {
	h, tree := a.ledger.history(tag.key), a.git.trees(tag.commit)[tag.pkg]
	switch by := tag.approvedBy; {
	case !mayApprove(by):
		a.report(onlyApproved, tag.key, "%q published %s, and is no approver", by, tag.ref)
	case !slices.ContainsFunc(approvals, func(o operation) bool { return o.tree == tree }):
		a.report(onlyApproved, tag.key, "%s holds the tree %.8s, which %q never approved", tag.ref, tree, by)
	case h.knownProposer(by, api.LifecycleProposed):
		a.report(onlyApproved, tag.key, "%q both proposed and published %s", by, tag.ref)
	case a.wrote(by, tag):
		a.report(onlyApproved, tag.key, "%q both wrote and published %s", by, tag.ref)
	case tag.pkg == variantPackage && a.varied(by, tag):
		a.report(onlyApproved, tag.key, "%q both edited the variant and published %s", by, tag.ref)
	}
}

// wrote goes by what the tag holds, since an edit that was acknowledged may be displaced by another before it is made.
func (a *audit) wrote(user string, tag stored) bool {
	files := a.git.files(tag.commit, tag.pkg)
	return slices.ContainsFunc(a.ledger.history(tag.key), func(o operation) bool {
		return o.user == user && (o.verb == create || files[o.file] != "")
	})
}

// varied reports whether a tag is the first to hold one of the user's edits to the variant.
func (a *audit) varied(user string, tag stored) bool {
	// The first parent is the branch, which has what earlier revisions were published with.
	now, before := a.git.text(tag.commit, tag.pkg, contextFile), a.git.text(tag.commit+"^", tag.pkg, contextFile)
	return slices.ContainsFunc(a.ledger.history(variantKey), func(o operation) bool {
		return o.user == user && strings.Contains(now, o.file+":") && !strings.Contains(before, o.file+":")
	})
}

// checkRemoval holds the removal of a tag, or of a package from the branch, to the policy. A commit names its
// approver, and a tag leaves nothing behind that could.
func (a *audit) checkRemoval(k key, tree, named string) {
	h := a.ledger.history(k)
	if !slices.ContainsFunc(h.possible(remove), func(o operation) bool {
		return mayApprove(o.user) && o.tree == tree && !h.knownProposer(o.user, api.LifecycleDeletionProposed) &&
			cmp.Or(named, o.user) == o.user
	}) {
		a.report(onlyApproved, k, "the tree %.8s was removed, and no approver other than its proposer asked for that "+
			"(Git names %q)", tree, named)
	}
}

func mayApprove(user string) bool {
	return slices.ContainsFunc(team, func(p person) bool { return p.name == user && p.may(approverRole) })
}

// knownProposer reports whether nobody else proposed a state, and the product must know that. Only the object has the
// proposer, who is lost with a proposal that got no answer, or with an object that was deleted and found again in Git.
func (h history) knownProposer(user string, state api.Lifecycle) bool {
	return !slices.ContainsFunc(h, func(o operation) bool {
		doubt := o.verb == move && o.to == state && (o.user != user || o.answer == unanswered)
		return o.answer != refused && (doubt || o.verb == remove && o.user != user)
	})
}
