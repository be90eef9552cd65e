// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

var bob = rulebook.Actor{Name: "bob", MayApprove: true}

func TestAnApprovalPublishesNoEditThatCameAfterIt(t *testing.T) {
	w := newWorld(t)
	w.draft("v1", fresh(), nil)
	request := engine.Request{
		To: store.Published, Approval: engine.Approval{By: bob, Tree: w.get("v1").Tree},
		Operation: &engine.Operation{ID: "late", Dir: "sub", Clone: &engine.Upstream{Name: "base.v1"}},
	}
	w.Expect(w.ask("v1", request).Refusal).To(refusedAs(engine.Invalid, "base.v1"))

	w.release("base.v1", fresh(), nil)
	w.Expect(w.ask("v1", request).Refusal).To(refusedAs(rulebook.ContentChanged))
	w.Expect(w.bare.Git("tag", "--list", "app/*")).To(BeEmpty())
}

func TestAnApprovalRunsAheadOfEditsOnlyWithoutAPolicy(t *testing.T) {
	w := newWorld(t)
	request := engine.Request{
		Source: fresh(), Creator: "ann", Metadata: &kptfile.Metadata{Labels: map[string]string{"tier": "web"}},
		To: store.Published, Approval: engine.Approval{By: bob},
	}
	w.Expect(w.ask("v1", request).Revision.Number).To(Equal(1))

	w.repo.Policy.RequirePermission = true
	w.Expect(w.ask("other.v1", request).Refusal).To(refusedAs(rulebook.ContentChanged, "an edit is pending"))
}

func TestAllWhoCausedATreeAreItsAuthors(t *testing.T) {
	w := newWorld(t)
	w.repo.Policy.ForbidSelfApproval = true
	w.ask("v1", engine.Request{Source: fresh(), Creator: operator, OnBehalfOf: []string{"vera"}})
	w.Expect(w.describe("v1")).
		To(And(HaveField("Authors", ConsistOf(operator, "vera")), HaveField("Editors", BeEmpty())))

	w.push("v1", "ann", texts{"a.txt": "a"})
	w.ask("v1", engine.Request{
		Metadata: &kptfile.Metadata{Labels: map[string]string{"tier": "web"}},
		Editor:   "dora", EarlierEditors: []string{"carl"},
	})
	w.ask("v1", engine.Request{Metadata: &kptfile.Metadata{Gates: []string{}}, Editor: "idle"})
	w.commit("drafts/app/v1", "drafts/app/v1", "By hand", texts{"app/b.txt": "b"})

	w = w.reopened("main")
	w.ask("v1", engine.Request{})
	w.Expect(w.describe("v1").Editors).To(ConsistOf("ann", "carl", "dora", "outsider@example.com"))
	for _, author := range []string{"vera", "ann", "carl", "dora", "outsider@example.com", "Outsider"} {
		w.Expect(w.approveAs(author, "v1")).To(refusedAs(rulebook.SelfApproval), author)
	}
	w.Expect(w.approveAs("idle", "v1")).To(Succeed())
	w.Expect(w.bare.Git("log", "-1", "--format=%B", "app/v1")).To(ContainSubstring(`"vera"`))
}

func TestOnlyTheOperatorWritesOnBehalfOfOthers(t *testing.T) {
	w := newWorld(t)
	w.ask("v1", engine.Request{Source: fresh(), Creator: "ann", OnBehalfOf: []string{"bob"}})
	w.Expect(w.describe("v1").Authors).To(ConsistOf("ann"))
}

func TestARemovalNeedsAnApproverAndNamesBoth(t *testing.T) {
	w := newWorld(t)
	w.release("v1", fresh(), nil)
	w.repo.Policy.Policy = rulebook.Policy{RequirePermission: true, ForbidSelfApproval: true}
	remove := func(name string, deletion engine.Deletion) *engine.Refusal {
		return engine.AsRefusal(w.engine.Delete(t.Context(), w.repo, w.get(name), deletion))
	}
	by := func(who rulebook.Actor) engine.Deletion {
		return engine.Deletion{Proposed: true, Approval: engine.Approval{By: who, ProposedBy: "ann"}}
	}
	for _, name := range []string{"v1", "main"} {
		w.Expect(remove(name, engine.Deletion{Approval: engine.Approval{By: bob}})).
			To(refusedAs(rulebook.DeletionNotProposed))
		w.Expect(remove(name, by(rulebook.Actor{}))).To(refusedAs(rulebook.NotPermitted))
		w.Expect(remove(name, by(rulebook.Actor{Name: "ann", MayApprove: true}))).To(refusedAs(rulebook.SelfApproval))
		w.Expect(remove(name, by(bob))).To(Succeed())
	}
	w.Expect(w.repo.Revisions(t.Context(), "app")).To(BeEmpty())
	w.Expect(w.bare.Git("log", "-1", "--format=%an %B", "main")).
		To(And(HavePrefix("bob "), ContainSubstring(`"proposedBy":"ann","approvedBy":"bob"`)))
}

func TestARepositoryListsOnlyItsOwnBranchsRevisions(t *testing.T) {
	production := newWorld(t)
	production.release("v1", fresh(), nil)
	staging := production.reopened("staging")
	staging.release("try", fresh(), texts{"unreviewed.txt": "x"})
	staging.draft("open", copyOf("try"), nil)
	staging.commit("staging", "staging", "By hand", texts{"app/old.txt": "x"})
	staging.bare.Git("tag", "app/v3", "staging")

	production.sync()
	workspaces := func(w *world) (names []string) {
		listing, err := w.repo.List(t.Context())
		w.Expect(listing.Skipped, err).To(BeEmpty())
		for _, rev := range listing.Revisions {
			names = append(names, rev.Workspace)
		}
		return names
	}
	production.Expect(workspaces(production)).To(ConsistOf("v1", "main", "v3"))
	production.release("next", copyOf("v1"), texts{"reviewed.txt": "x"})
	production.Expect(production.get("next").Number).To(Equal(4))
	staging.sync()
	staging.Expect(workspaces(staging)).To(ConsistOf("try", "open", "staging", "v3"))
}
