// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
)

func sized(data string) texts {
	return texts{"settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n" + data}
}

// fleet has two releases of the blueprint web, and an approved clone of the first, under a policy.
func fleet(t *testing.T) *world {
	w := newWorld(t)
	w.release("web.one", fresh(), sized("  size: small\n"))
	w.release("web.two", copyOf("web.one"), sized("  size: large\n"))
	w.release("first", cloneOf("web.one"), texts{"README.md": "the site's own\n"})
	w.repo.Policy.RequirePermission, w.repo.Policy.AutomaticFrom = true, []string{w.repo.ID.Name}
	return w
}

func (w *world) variantDraft(name string, upgrade engine.Upgrade) {
	w.ask(name, engine.Request{Source: &engine.Source{Upgrade: &upgrade}, Creator: operator})
}

func (w *world) rollOut(name, upstream string) *engine.Refusal {
	w.t.Helper()
	rev := w.get(name)
	request := engine.Request{Key: rev.Key, Current: &rev, Origins: w, To: store.Published, Approval: engine.Approval{
		By: rulebook.Actor{Name: operator, Rollout: "fleet"}, Tree: rev.Tree, Upstream: upstream,
	}}
	foreseen, err := w.engine.CheckApproval(w.t.Context(), w.repo, request)
	w.Expect(err).NotTo(HaveOccurred())
	refusal := w.ask(name, request).Refusal
	w.Expect(foreseen).To(Equal(refusal))
	return refusal
}

func TestARolloutPublishesTheUpstreamsMoveAndItsRollback(t *testing.T) {
	w := fleet(t)
	w.variantDraft("up", engine.Upgrade{New: "web.two", Current: "first"})
	w.Expect(w.rollOut("up", "web.two")).To(Succeed())
	w.Expect(w.reopened("main").get("up").PublishedBy).To(Equal("rollout:fleet"))
	w.Expect(w.bare.Git("log", "-1", "--format=%B", "app/v2")).
		To(And(ContainSubstring(`"rollout":"fleet"`), Not(ContainSubstring("approvedBy"))))

	w.variantDraft("back", engine.Upgrade{New: "web.one", Current: "up"})
	w.Expect(w.rollOut("back", "web.one")).To(Succeed())
	w.Expect(w.text("back", "settings.yaml")).To(ContainSubstring("small"))
	w.Expect(w.text("back", "README.md")).To(Equal("the site's own\n"))
}

func TestARolloutLeavesEverythingElseToAPerson(t *testing.T) {
	upgrade := engine.Upgrade{New: "web.two", Current: "first"}
	for why, prepare := range map[string]func(*world) (name, upstream string){
		"edits by ann": func(w *world) (string, string) {
			w.repo.Policy = engine.Policy{}
			w.variantDraft("up", upgrade)
			w.push("up", "ann", texts{"README.md": "edited\n"})
			return "up", "web.two"
		},
		"does not list": func(w *world) (string, string) {
			w.repo.Policy.AutomaticFrom = []string{"other"}
			w.variantDraft("up", upgrade)
			return "up", "web.two"
		},
		"such as one to the set's template": func(w *world) (string, string) {
			w.variantDraft("up", upgrade)
			w.push("up", operator, texts{"README.md": "from the template\n"})
			return "up", "web.two"
		},
		"other changes too": func(w *world) (string, string) {
			w.commit("main", "main", "Hotfix", texts{"app/README.md": "hotfix\n"})
			w.sync()
			w.variantDraft("up", engine.Upgrade{New: "web.two", Current: "main"})
			return "up", "web.two"
		},
		"no approved revision yet": func(w *world) (string, string) {
			w.ask("shop.first", engine.Request{Source: cloneOf("web.two"), Creator: operator})
			return "shop.first", "web.two"
		},
		"no published revision of the package": func(w *world) (string, string) {
			w.release("miner.one", fresh(), sized("  size: huge\n"))
			w.variantDraft("up", engine.Upgrade{New: "miner.one", Current: "first", Winner: engine.UpstreamWins})
			return "up", "miner.one"
		},
		"meets the site's own edits": func(w *world) (string, string) {
			w.draft("own", copyOf("first"), sized("  size: medium\n"))
			w.Expect(w.approve("own")).To(Succeed())
			w.variantDraft("up", engine.Upgrade{New: "web.two", Current: "own", Winner: engine.UpstreamWins})
			return "up", "web.two"
		},
	} {
		t.Run(why, func(t *testing.T) {
			w := fleet(t)
			name, upstream := prepare(w)
			w.Expect(w.rollOut(name, upstream)).To(refusedAs(rulebook.NotPermitted, why))
			w.Expect(w.approve(name)).To(Succeed())
		})
	}
}
