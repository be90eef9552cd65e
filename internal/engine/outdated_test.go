// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/kpttest"
)

func settings(a, b string) texts { return texts{"cm.yaml": kpttest.ConfigMap("cm", "a: "+a, "b: "+b)} }

func TestADraftThatNeverSawTheBranchIsOutdated(t *testing.T) {
	hotfix := func(w *world) {
		w.commit("main", "main", "Hotfix", texts{"app/newer.txt": "by hand"})
		w.sync()
	}
	second := func(w *world) { w.release("second", copyOf("v1"), texts{"newer.txt": "published"}) }
	for name, prepare := range map[string]func(*world){
		"another copy was published first": func(w *world) { w.draft("late", copyOf("v1"), nil); second(w) },
		"a hotfix came after the copy":     func(w *world) { w.draft("late", copyOf("v1"), nil); hotfix(w) },
		"a hotfix came before the copy":    func(w *world) { hotfix(w); w.draft("late", copyOf("v1"), nil) },
		"an old revision is copied over a hotfix": func(w *world) {
			w.release("second", copyOf("v1"), texts{"other.txt": "published"})
			hotfix(w)
			w.draft("late", copyOf("v1"), nil)
		},
		"the package is made anew":  func(w *world) { second(w); w.draft("late", fresh(), nil) },
		"another is cloned over it": func(w *world) { second(w); w.draft("late", cloneOf("base.v1"), nil) },
		"an old revision is upgraded": func(w *world) {
			second(w)
			w.release("base.v2", copyOf("base.v1"), texts{"upstream.txt": "new"})
			w.draft("late", &engine.Source{Upgrade: &engine.Upgrade{Current: "v1", New: "base.v2"}}, nil)
		},
		"the draft was made with git": func(w *world) {
			w.commit("main", "drafts/app/late", "By hand", texts{"app/own.txt": "mine"})
			hotfix(w)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("base.v1", fresh(), settings("one", "one"))
			w.release("v1", cloneOf("base.v1"), nil)
			prepare(w)
			w.push("late", "ann", texts{"own.txt": "mine"})
			head := w.bare.Git("rev-parse", "main")

			w = w.reopened("main")
			w.Expect(w.describe("late").Outdated).To(ContainElement("newer.txt"))
			w.Expect(w.approve("late")).To(refusedAs(rulebook.Outdated, "newer.txt"))
			w.Expect(w.bare.Git("rev-parse", "main")).To(Equal(head))

			w.Expect(w.ask("late", engine.Request{Rebase: engine.RebaseMerge, Editor: "carl"}).RebaseDone).To(BeTrue())
			w.Expect(w.describe("late")).
				To(And(HaveField("Outdated", BeEmpty()), HaveField("Authors", ContainElement("carl"))))
			w.acceptAll("late")
			w.Expect(w.approve("late")).To(Succeed())
			w.Expect(w.files("main")).To(And(HaveKey("newer.txt"), HaveKey("own.txt")))
		})
	}
}

func TestAHotfixThatTheSnapshotLacksStopsThePush(t *testing.T) {
	w := newWorld(t)
	w.release("v1", fresh(), nil)
	w.draft("late", copyOf("v1"), texts{"own.txt": "mine"})
	w.commit("main", "main", "Hotfix", texts{"app/newer.txt": "by hand"})

	late := w.get("late")
	_, err := w.engine.Advance(t.Context(), w.repo, engine.Request{Key: late.Key, Current: &late, To: store.Published})
	w.Expect(err).To(MatchError(store.ErrConflict))
	w.Expect(w.approve("late")).To(refusedAs(rulebook.Outdated, "newer.txt"))
}

func TestARebaseMergesByFieldAndReportsAConflict(t *testing.T) {
	w := newWorld(t)
	w.release("v1", fresh(), settings("one", "one"))
	w.draft("apart", copyOf("v1"), settings("one", "mine"))
	w.draft("clash", copyOf("v1"), settings("mine", "one"))
	w.release("v2", copyOf("v1"), settings("theirs", "one"))

	w.ask("apart", engine.Request{Rebase: engine.RebaseMerge})
	w.Expect(w.text("apart", "cm.yaml")).To(HaveSuffix("data:\n  a: theirs\n  b: mine\n"))
	w.Expect(w.describe("apart").Findings).To(BeEmpty())

	w.ask("clash", engine.Request{Rebase: engine.RebaseMerge})
	w.Expect(w.approve("clash")).To(refusedAs(rulebook.OpenFindings, "data.a", "mine", "theirs"))
}

func TestWhatIsDoneOnPurposeIsNotOutdated(t *testing.T) {
	w := newWorld(t)
	w.release("v1", fresh(), texts{"file.txt": "one"})
	w.draft("stale", copyOf("v1"), texts{"own.txt": "mine"})
	w.release("v2", copyOf("v1"), texts{"file.txt": "two"})
	w.release("back", copyOf("v1"), nil)
	w.Expect(w.text("main", "file.txt")).To(Equal("one"))

	w.release("v4", copyOf("back"), texts{"file.txt": "four"})
	w.Expect(w.engine.Delete(t.Context(), w.repo, w.get("v4"), engine.Deletion{Proposed: true})).To(Succeed())
	w.release("after-deletion", copyOf("back"), texts{"file.txt": "five"})

	w.commit("main", "main", "Hotfix", texts{"app/newer.txt": "by hand"})
	w.sync()
	w.release("from-branch", copyOf("main"), nil)

	tree := w.get("stale").Tree
	w.ask("stale", engine.Request{Rebase: engine.RebaseDiscard, Editor: "carl"})
	w.Expect(w.describe("stale").Authors).To(ConsistOf("ann", "carl"))
	w.Expect(w.approve("stale")).To(Succeed())
	w.Expect(w.get("main").Tree).To(Equal(tree))
}
