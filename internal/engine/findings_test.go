// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/kpttest"
)

func (w *world) acceptance(name string) []finding.Acceptance {
	acceptance := finding.Acceptance{By: "carl"}
	for _, found := range w.describe(name).Findings {
		acceptance.IDs = append(acceptance.IDs, found.Key)
	}
	return []finding.Acceptance{acceptance}
}

func (w *world) acceptAll(name string) { w.ask(name, engine.Request{Acceptances: w.acceptance(name)}) }

// conflicted leaves app.v1 and base.v2, which have both changed the value a.
func conflicted(t *testing.T) *world {
	w := newWorld(t)
	w.release("base.v1", fresh(), settings("one", "one"))
	w.release("v1", cloneOf("base.v1"), settings("mine", "one"))
	w.release("base.v2", copyOf("base.v1"), settings("theirs", "one"))
	return w
}

func upgradeWith(winner engine.Winner) *engine.Source {
	return &engine.Source{Upgrade: &engine.Upgrade{Current: "v1", New: "base.v2", Winner: winner}}
}

func TestAConflictBlocksUntilItIsAccepted(t *testing.T) {
	w := conflicted(t)
	w.draft("next", upgradeWith(""), texts{"unrelated.txt": "x"})
	w.commit("drafts/app/next", "drafts/app/next", "By hand", texts{"app/more.txt": "x"})

	w = w.reopened("main")
	w.ask("next", engine.Request{})
	w.Expect(w.describe("next").Findings).To(ConsistOf(And(HaveField("File", "cm.yaml"), HaveField("Field", "data.a"))))
	w.Expect(w.ask("next", engine.Request{To: store.Proposed}).Refusal).
		To(refusedAs(rulebook.OpenFindings, "cm.yaml", "rpkg accept"))

	tree := w.get("next").Tree
	w.acceptAll("next")
	w = w.reopened("main")
	w.Expect(w.get("next")).To(And(HaveField("Tree", tree), HaveField("Rendered", true)))
	w.Expect(w.describe("next")).To(And(
		HaveField("OpenFindings", 0), HaveField("Findings", ConsistOf(HaveField("AcceptedBy", "carl"))),
		HaveField("Authors", Not(ContainElement("carl")))))
	w.Expect(w.approve("next")).To(Succeed())
	w.Expect(w.bare.Git("log", "-1", "--format=%B", "app/v2")).To(ContainSubstring(`"acceptedBy":"carl"`))
}

func TestAConflictThatIsSettledBeforehandIsNoFinding(t *testing.T) {
	w := conflicted(t)
	for winner, value := range map[engine.Winner]string{engine.LocalWins: "mine", engine.UpstreamWins: "theirs"} {
		w.draft(string(winner), upgradeWith(winner), nil)
		w.Expect(w.text(string(winner), "cm.yaml")).To(ContainSubstring("a: " + value))
		w.Expect(w.describe(string(winner))).To(And(HaveField("Findings", BeEmpty()), HaveField("Merge.Total", 1)))
	}
}

func TestAnAcceptanceCoversNoLaterFinding(t *testing.T) {
	w := conflicted(t)
	w.draft("next", upgradeWith(""), settings("theirs", "mine"))
	earlier := w.acceptance("next")
	w.release("v2", copyOf("v1"), settings("mine", "newer"))

	w.ask("next", engine.Request{Acceptances: earlier, Rebase: engine.RebaseMerge})
	w.Expect(w.describe("next").Findings).To(HaveExactElements(
		And(HaveField("Field", "data.b"), HaveField("AcceptedBy", "")),
		And(HaveField("Field", "data.a"), HaveField("AcceptedBy", "carl"))))
}

func TestManyConflictsAreAllAccountedFor(t *testing.T) {
	w := newWorld(t)
	values := func(value string) texts {
		data := make([]string, 80)
		for i := range data {
			data[i] = fmt.Sprintf("key%d: %s", i, value)
		}
		return texts{"cm.yaml": kpttest.ConfigMap("cm", data...)}
	}
	w.release("base.v1", fresh(), values("one"))
	w.release("v1", cloneOf("base.v1"), values("mine"))
	w.release("base.v2", copyOf("base.v1"), values("theirs"))
	w.draft("next", upgradeWith(""), nil)

	findings := w.describe("next").Findings
	w.Expect(findings).To(HaveLen(51))
	w.Expect(findings[50].Message).To(HavePrefix("30 more"))
}

func TestABlockingMergeOfFormat1StillBlocks(t *testing.T) {
	w := newWorld(t)
	w.release("v1", fresh(), nil)
	w.commit("main", "drafts/app/next", "Upgrade app\n\n"+`kpt:{"package":"app","workspaceName":"next","revision":"0",`+
		`"task":{"type":"edit"},"user":"ann","merge":{"conflicts":[{"file":"cm.yaml","field":"data.a","local":"mine",`+
		`"upstream":"theirs"}],"total":1,"blocking":true}}`, texts{"app/cm.yaml": kpttest.ConfigMap("cm", "a: theirs")})
	w.sync()
	w.ask("next", engine.Request{})
	w.Expect(w.describe("next").Authors).To(ConsistOf("ann"))
	w.Expect(w.approve("next")).To(refusedAs(rulebook.OpenFindings, "data.a"))
	w.acceptAll("next")
	w.Expect(w.approve("next")).To(Succeed())
}
