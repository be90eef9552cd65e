// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness/kpttest"
)

func TestAConflictClosesWhenAPersonChangesItsField(t *testing.T) {
	w := conflicted(t)
	w.draft("next", upgradeWith(""), nil)
	set := func(user, old, value string) {
		w.push("next", user, texts{"cm.yaml": kpttest.TextOf(kpttest.Edit(w.files("next"), "cm.yaml", old, value),
			"cm.yaml")})
	}
	set("ann", "b: one", "b: other")
	set(operator, "a: theirs", "a: injected")
	w.Expect(w.describe("next").Findings).To(ConsistOf(HaveField("Message",
		ContainSubstring(`you have "mine", and upstream has "theirs"; the draft has upstream's`))))

	set("ann", "a: injected", "a: mine")
	w = w.reopened("main")
	w.Expect(w.describe("next")).To(And(HaveField("Findings", BeEmpty()), HaveField("Merge.Total", 1)))
	w.Expect(w.approve("next")).To(Succeed())
}
