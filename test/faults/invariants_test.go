// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"fmt"
	"maps"
	"slices"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
)

type invariant string

const (
	nothingLost     invariant = "every acknowledged write is in Git, or was replaced by a later one"
	nothingRefused  invariant = "no refused write is in Git"
	readsAreCurrent invariant = "a read has every write that was acknowledged before it"
	oneTag          invariant = "one approval makes one tag"
	approvedContent invariant = "a tag holds the approved content, rendered"
	onlyApproved    invariant = "under a policy, every change to the branch or a tag was approved, " +
		"as that very tree, " +
		"by a permitted user who did not write it"
	nothingErased invariant = "a publish erases nothing that its draft never saw"
	tagsStay      invariant = "no tag moves"
	neverForced   invariant = "no push is forced"
	uniqueNumbers invariant = "no two revisions of a package ever have the same number"
	oneLatest     invariant = "exactly one revision of each package is latest"
	objectsMatch  invariant = "the objects match Git"
	gitIsSound    invariant = "git fsck is clean"
)

type violation struct {
	invariant invariant
	key
	detail string
}

func violate(broken invariant, k key, format string, args ...any) violation {
	return violation{broken, k, fmt.Sprintf(format, args...)}
}

// audit compares Git with the ledger.
type audit struct {
	*repository
	revisions map[key][]stored
	// tagged has every tag that was ever made, also those that were deleted since.
	tagged map[key][]stored
	// began has the update that made each revision's first ref.
	began map[key]int
	// retired are the deleted tags whose numbers must not come back.
	retired map[string]bool
	found   []violation
}

func (a *audit) report(broken invariant, k key, format string, args ...any) {
	a.found = append(a.found, violate(broken, k, format, args...))
}

// checkHistory finds the violations that no waiting can mend.
func (r *repository) checkHistory() []violation {
	a := &audit{
		repository: r, revisions: r.stored(r.git.Refs()), tagged: map[key][]stored{}, began: map[key]int{},
		retired: map[string]bool{}, found: slices.Clone(r.ledger.noticed),
	}
	updates := r.git.updates()
	for i, u := range updates {
		a.checkUpdate(i, u)
	}
	a.checkBranch(updates)
	for k, tags := range a.tagged {
		a.checkTags(k, tags)
	}
	for _, k := range r.keys() {
		a.checkRevision(k, r.ledger.history(k))
	}
	if out, err := runGit(r.git.Dir, "", "fsck", "--strict", "--no-dangling"); err != nil || out != "" {
		a.report(gitIsSound, key{}, "%s (%v)", out, err)
	}
	return a.found
}

func (a *audit) checkUpdate(index int, u update) {
	if u.to == noCommit {
		if tag, _ := a.git.revisionAt(u.ref, u.from); u.isTag() && a.owns(tag.key) {
			a.checkUntagged(tag)
		}
		return
	}
	rev, isRevision := a.git.revisionAt(u.ref, u.to)
	if _, known := a.began[rev.key]; isRevision && !known {
		a.began[rev.key] = index
	}
	switch {
	case isRevision && !a.owns(rev.key):
	case u.isTag() && u.creates():
		a.tagged[rev.key] = append(a.tagged[rev.key], rev)
		if a.retired[u.ref] {
			a.report(uniqueNumbers, rev.key, "%s was deleted, and made again", u.ref)
		}
	case u.isTag() && u.moves():
		a.report(tagsStay, rev.key, "%s went from %s to %s", u.ref, u.from, u.to)
	case u.moves() && a.git.ask("rev-list", "-1", u.from, "^"+u.to) != "":
		a.report(neverForced, rev.key, "%s went from %s to %s", u.ref, u.from, u.to)
	}
}

// checkUntagged also retires the number, if the package has another tag that lasts. One with none left may start anew.
func (a *audit) checkUntagged(tag stored) {
	if a.guarded {
		a.checkRemoval(tag.key, a.git.trees(tag.commit)[tag.pkg], "")
	}
	for k := range a.tagged {
		if k.pkg == tag.pkg && len(a.revisions[k]) > 0 {
			a.retired[tag.ref] = true
		}
	}
}

func (a *audit) checkTags(k key, tags []stored) {
	tag := tags[0]
	approvals := slices.DeleteFunc(a.ledger.history(k).possible(move), func(o operation) bool {
		return !o.isApproval() || o.user != tag.approvedBy
	})
	if len(tags) > 1 || len(approvals) == 0 {
		a.report(oneTag, k, "it has had the tags %v, and %q approved it %d times", tags, tag.approvedBy, len(approvals))
		return
	}
	if a.guarded {
		a.checkApproved(tag, approvals)
	}
	// Without a policy, whoever approves a revision that is still changing approves what it comes to.
	if !slices.ContainsFunc(approvals, func(o operation) bool {
		return o.seen == "" || maps.Equal(a.git.files(o.seen, k.pkg), a.git.files(tag.commit, k.pkg))
	}) {
		a.report(approvedContent, k, "%s is at %s, whose content no approver saw", tag.ref, tag.commit)
	}
	if out, _ := runGit(a.git.Dir, "", "grep", "-l", unrendered, tag.commit, "--", k.pkg); out != "" {
		a.report(approvedContent, k, "%s was not rendered", out)
	}
}

func (a *audit) checkRevision(k key, h history) {
	if len(a.revisions[k]) == 0 {
		a.checkAbsent(k, h)
		return
	}
	rev := a.revisions[k][0]
	if len(h.where(create, refused)) > 0 {
		a.report(nothingRefused, k, "%s exists", rev.ref)
	}
	files := a.git.files(rev.commit, k.pkg)
	for _, o := range h.where(write, acknowledged) {
		if files[o.file] == "" && !h.replaced(o.file) {
			a.report(nothingLost, k, "%s lacks %s", rev.ref, o.file)
		}
		// A rebase may bring the file back, from a revision that has published it since.
		if files[o.replaces] != "" && !h.rebased() {
			a.report(nothingLost, k, "%s still has %s", rev.ref, o.replaces)
		}
	}
	for _, o := range h.where(write, refused) {
		if files[o.file] != "" {
			a.report(nothingRefused, k, "%s has %s", rev.ref, o.file)
		}
	}
	// A revision that has changed since its deleter saw it is kept.
	if slices.ContainsFunc(h.where(remove, acknowledged), func(o operation) bool { return o.seen == rev.commit }) {
		a.report(nothingLost, k, "%s was deleted, and is still there", rev.ref)
	}
	// A variant takes its own proposals back, which the ledger does not see.
	free := k.workspace == a.branch || a.held[k] || k.pkg == variantPackage && !rev.state.IsPublished()
	if !free && len(h.possible(remove)) == 0 && !slices.Contains(h.finalStates(), rev.state) {
		a.report(nothingLost, k, "it is %s, and should be one of %v", rev.state, h.finalStates())
	}
}

func (a *audit) checkAbsent(k key, h history) {
	if len(h.possible(remove)) > 0 {
		return
	}
	for _, o := range h.where(create, acknowledged) {
		if len(a.ledger.history(o.source).possible(remove)) == 0 {
			a.report(nothingLost, k, "it is not in Git, and nobody deleted it or its source")
		}
	}
	if len(h.where(write, acknowledged)) > 0 {
		a.report(nothingLost, k, "it was written to, is not in Git, and nobody deleted it")
	}
}

// finalStates are the states that a revision may end in: that of any move which no acknowledged one came after.
func (h history) finalStates() []api.Lifecycle {
	done := h.where(move, acknowledged)
	var states []api.Lifecycle
	if len(done) == 0 {
		states = append(states, api.LifecycleDraft)
	}
	for _, o := range h.possible(move) {
		// It may be too late to withdraw an approval.
		stands := o.isApproval() && !slices.ContainsFunc(done, func(later operation) bool {
			return later.to == api.LifecycleDeletionProposed
		})
		if stands || !slices.ContainsFunc(done, func(later operation) bool { return later.began.After(o.ended) }) {
			states = append(states, o.to)
			if o.isApproval() && h.changedUnseen() {
				states = append(states, api.LifecycleProposed)
			}
		}
	}
	return states
}

// changedUnseen reports whether Git may have had content that the object did not show, which holds up an approval.
func (h history) changedUnseen() bool {
	return slices.ContainsFunc(h, func(o operation) bool {
		unseenWrite := o.verb == write && (o.answer == unanswered || h.approvedDuring(o))
		return o.answer != refused && (o.user == outsider || o.rebase || unseenWrite)
	})
}

// approvedDuring reports whether an approval came while a write was still under way, and so was not for its content.
func (h history) approvedDuring(written operation) bool {
	return slices.ContainsFunc(h.possible(move), func(o operation) bool {
		return o.isApproval() && o.began.Before(written.ended) && written.began.Before(o.ended)
	})
}
