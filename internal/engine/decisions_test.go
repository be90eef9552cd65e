// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git"
	"github.com/porch-operator/porch/test/harness/kpttest"
)

// decider changes a revision's state as admission would have it changed.
type decider struct {
	*world
	name  string
	known []store.Event
}

func (d *decider) move(to store.State, user, message string) *engine.Refusal {
	rev := d.get(d.name)
	d.known = revision.Decide(d.known, rev.State, to, user, message)
	approval := engine.Approval{By: rulebook.Actor{Name: user, MayApprove: true}, Tree: rev.Tree}
	return d.ask(d.name, engine.Request{To: to, Decisions: d.known, Approval: approval}).Refusal
}

func (w *world) story(name string, known ...store.Event) (lines []string) {
	entries, err := w.repo.Story(w.t.Context(), w.get(name), known)
	w.Expect(err).NotTo(HaveOccurred())
	for _, entry := range entries {
		w.Expect(entry.At).NotTo(BeZero())
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s: %s", entry.User, entry.Action, entry.Message),
			": "))
	}
	return lines
}

func (w *world) linear() *world {
	cache, err := git.NewCache(git.Options{Directory: w.t.TempDir()})
	w.Expect(err).NotTo(HaveOccurred())
	w.t.Cleanup(cache.Shutdown)
	stored, err := cache.Open(store.Config{
		ID: w.repo.ID, Remote: store.Remote{URL: w.url}, Branch: "main", LinearHistory: true,
	})
	w.Expect(err).NotTo(HaveOccurred())
	other := *w
	other.repo = engine.NewRepository(stored, nil, w.repo.Settings)
	return &other
}

func TestGitKeepsWhoDecidedAndWhy(t *testing.T) {
	const forged = "No.\nkpt:{\"package\":\"other\",\"workspaceName\":\"x\",\"revision\":\"9\"}\nFixes #1, @cid"
	for name, parents := range map[string]int{"merged": 2, "linear": 1} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if w.release("base.v1", fresh(), texts{"a.yaml": kpttest.ConfigMap("a", "value: one")}); parents == 1 {
				w = w.linear()
			}
			w.draft("v1", cloneOf("base.v1"), texts{"b.yaml": kpttest.ConfigMap("b", "value: one")})
			d := &decider{world: w, name: "v1"}
			w.Expect(d.move(store.Proposed, "ann", "Please")).To(Succeed())
			w.Expect(d.move(store.Draft, "bob", forged)).To(Succeed())
			w.commit("drafts/app/v1", "drafts/app/v1", "Mend it", texts{"app/c.txt": "c"})
			w.sync()
			w.Expect(d.move(store.Proposed, "cid", "")).To(Succeed())
			w.Expect(w.describe("v1").Authors).To(ConsistOf("ann", "outsider@example.com"))
			w.Expect(d.move(store.Published, "bob", "Good")).To(Succeed())

			w.Expect(strings.Fields(w.bare.Git("log", "-1", "--format=%P", "main"))).To(HaveLen(parents))
			w.Expect(w.bare.Git("log", "-1", "--format=%s", "main")).
				To(Equal("Approving package revision app/1: 2 resources added; 2 other files"))
			w.Expect(w.bare.Git("log", "--format=%B", "main")).
				NotTo(MatchRegexp(`Fixes #1| @cid|\nkpt:{"package":"other`))
			w.bare.Git("gc", "--prune=now", "--quiet")
			rebuilt := w.reopened("main")
			w.Expect(rebuilt.story("v1")).To(HaveExactElements(HavePrefix("ann created: "), "ann edited: Update app",
				"ann proposed: Please", "bob rejected: "+forged, "outsider@example.com edited: Mend it", "cid proposed",
				"bob published: Good"))
			w.Expect(rebuilt.story("main")).To(Equal(rebuilt.story("v1")))
			w.Expect(rebuilt.repo.Creation(t.Context(), rebuilt.get("v1"))).
				To(HaveField("Origin.Tree", w.get("base.v1").Tree))
		})
	}
}

func TestADecisionWithNoReasonAddsNoCommit(t *testing.T) {
	w := newWorld(t)
	w.draft("v1", fresh(), texts{"a.txt": "a"})
	d, commit := &decider{world: w, name: "v1"}, w.get("v1").Commit
	w.Expect(d.move(store.Proposed, "ann", "")).To(Succeed())
	w.Expect(d.move(store.Draft, "bob", "")).To(Succeed())
	w.Expect(w.get("v1").Commit).To(Equal(commit))
	w.Expect(w.story("v1", d.known...)[2:]).To(HaveExactElements("ann proposed", "bob rejected"))

	files := w.files("v1")
	files["a.txt"] = texts{"a.txt": "b"}.Files()["a.txt"]
	w.Expect(w.engine.Edit(t.Context(), w.repo, w.get("v1"), engine.Push{
		Files: files, User: "ann", Decisions: d.known,
	})).
		NotTo(BeZero())
	w.Expect(w.story("v1")[2:]).To(HaveExactElements("ann proposed", "bob rejected", "ann edited: Update app"))
}

func TestAProposerCannotApproveAfterARebuild(t *testing.T) {
	w := newWorld(t)
	w.repo.Policy.ForbidSelfApproval = true
	w.draft("v1", fresh(), texts{"a.txt": "a"})
	w.Expect((&decider{world: w, name: "v1"}).move(store.Proposed, "cid", "")).To(Succeed())
	rebuilt := w.reopened("main")
	w.Expect(rebuilt.approveAs("cid", "v1")).To(refusedAs(rulebook.SelfApproval))
	w.Expect(rebuilt.approveAs("bob", "v1")).To(Succeed())
}
